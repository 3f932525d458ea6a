/* What is kept of a wheel or an sdist, to compare it with the other files of its project. */
#pragma once

#include "platform/audience.h"
#include "wheel/wheel.h"

typedef struct {
    char *file_name;
    WsWheelName *name;
    bool is_sdist;
    char *version;   /* normalised, and without trailing zeros */
    GArray *systems; /* WsSystem */

    /* The rest is empty for a file of which only the name is known. */
    char *requires_python;   /* valid; empty if there is none */
    GPtrArray *requirements; /* sorted strings, each with its key */
    GPtrArray *open_keys;    /* of an sdist: the keys whose values only its build knows */

    /* Of a wheel: the path of each package and of each module at the top, to its .py files. */
    GHashTable *packages;
    bool has_extensions;
    /* Of an sdist: the paths of its Python files; and the name of each, to the folders that have
     * it. The names of those folders are keys too. */
    GHashTable *sources;
    GHashTable *folders;
} WsReleaseFile;

/* The wheels of one version, and what they have in common. */
typedef struct {
    GPtrArray *wheels;                       /* WsReleaseFile */
    const WsReleaseFile *usual_requirements; /* the first with the most common ones */
    GPtrArray *packages;                     /* lends the paths of all, sorted */
    GHashTable *owners;                      /* each path, to the wheels that have it */
} WsSiblings;

/* The files of one project. It borrows them. */
typedef struct {
    const GPtrArray *baseline; /* WsReleaseFile, of the last release; NULL without --baseline */
    GPtrArray *files;          /* those of the newest version; others are taken for stale */
    GHashTable *by_version;    /* to WsSiblings */
} WsRelease;

WsRelease ws_release_gather(const GPtrArray *files, const GPtrArray *baseline);
void ws_release_clear(WsRelease *release);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsRelease, ws_release_clear)

WsReleaseFile *ws_release_file_new(const WsWheel *wheel);

/* NULL unless that is the name of a wheel or an sdist. */
WsReleaseFile *ws_release_file_from_name(const char *file_name);

void ws_release_file_free(WsReleaseFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsReleaseFile, ws_release_file_free)

/* Of the `baseline` (WsReleaseFile), the one that a file's size is held against; or NULL. */
const WsReleaseFile *ws_baseline_counterpart(const GPtrArray *baseline, const WsReleaseFile *file);
