/* A library or program, as the loader comes upon it. */
#pragma once

#include "base/digest.h"
#include "wheel/wheel.h"

typedef struct {
    char *path;           /* installed, for a member; else the host's, without links */
    char *origin;         /* what $ORIGIN stands for: through a link, the link's folder */
    char *inode;          /* of a file of the sysroot, which may have several paths; else NULL */
    const WsWheel *wheel; /* NULL for a file of the sysroot */
    char *member_name;    /* likewise */
    WsBinary *binary;
    bool is_extension;
    WsContent *content; /* NULL for a member that the scan did not keep */
    bool has_sha256;
    WsSha256 sha256;
    GPtrArray *entries; /* remembers those of a member's search path */
    GPtrArray *folders; /* and where each of them leads in the tree */
    GPtrArray *parts;   /* remembers ws_object_parts() */
    GArray *answers;    /* remembers its WsDependency in the last link map, for the next to share */
} WsObject;

void ws_object_free(WsObject *object);

/* What a message should call it: the member's name or the host's path. */
const char *ws_object_label(const WsObject *object);

/* Its SONAME, or else its file name. */
const char *ws_object_soname(const WsObject *object);

/* Is its file named as its dependents name it? */
bool ws_object_has_own_name(const WsObject *object);

/* Lends the patterns of ws_library_dlopen_targets(). */
const GPtrArray *ws_object_parts(WsObject *object);

bool ws_object_is_program(const WsObject *object);

/* An extension module or a program, as opposed to a library. */
bool ws_object_is_entry_point(const WsObject *object);

/* Sets its SHA-256, unless that is known. */
bool ws_object_hash(WsObject *object, GError **error);

/* The first of the LIB patterns that matches it, or NULL. */
const char *ws_object_match(const GPtrArray *globs, const WsObject *object);

/* Does a --preload pattern match this member, by its path or as a LIB? */
bool ws_object_is_preloaded(const GPtrArray *globs, const WsObject *object);
