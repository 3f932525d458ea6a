/* A wheel as a list of members, which `repair` and `reseal` edit in memory before they seal it. */
#pragma once

#include "wheel/headers.h"
#include "wheel/member.h"
#include "wheel/name.h"
#include "wheel/record.h"

/* See sdist.h. */
typedef struct {
    guint64 size;        /* of the file */
    GPtrArray *tops;     /* strings: what is at the top of the archive */
    GPtrArray *binaries; /* lends the names of the members that start like compiled code */
} WsSdist;

typedef struct {
    WsWheelName *name;
    char *file_name;     /* as it is on disk, or will be */
    char *dist_info;     /* "demo-1.0.dist-info"; for an sdist, the folder of PKG-INFO */
    WsZip *zip;          /* NULL for an unpacked folder, and for an sdist */
    WsSdist *sdist;      /* NULL unless it is one */
    GPtrArray *members;  /* WsMember; no folders */
    WsHeaders *metadata; /* NULL if it is absent or damaged; so for the next three */
    WsHeaders *wheel_file;
    WsRecord *record;
    char *entry_points;
    GHashTable *index; /* private */
} WsWheel;

WsWheel *ws_wheel_new(void);
void ws_wheel_free(WsWheel *wheel);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsWheel, ws_wheel_free)

WsMember *ws_wheel_find(const WsWheel *wheel, const char *name);
WsMember *ws_wheel_find_info(const WsWheel *wheel, const char *name_in_dist_info);

/* Takes `member`. */
void ws_wheel_append(WsWheel *wheel, WsMember *member);

/* Adds a member, or replaces the bytes of the one that has this name. */
WsMember *ws_wheel_put(WsWheel *wheel, const char *name, WsContent *content, WsBinary *binary);

/* The same for a small text, which it takes. A member that has these bytes is left alone. */
void ws_wheel_put_text(WsWheel *wheel, const char *name, GString *text);

void ws_wheel_remove_all(WsWheel *wheel, GHashTable *set_of_members);

/* By name, but with .dist-info last and RECORD at its end. */
void ws_wheel_sort(WsWheel *wheel);

/* No other member may have that name. */
void ws_wheel_rename(WsWheel *wheel, WsMember *member, const char *name);

/* All of a member that is small enough to be parsed, with a NUL after it. */
char *ws_wheel_read_text(const WsWheel *wheel, const WsMember *member, guint64 limit,
                         GError **error);

/* All of any member, unpacked again if need be. */
WsContent *ws_wheel_member_bytes(const WsWheel *wheel, const WsMember *member, const char *temp_dir,
                                 GError **error);

/* RECORD.jws and RECORD.p7s, which RECORD does not list. */
bool ws_wheel_is_signature(const WsWheel *wheel, const WsMember *member);

/* The project that .dist-info is named after, and its version or NULL. */
char *ws_wheel_split_dist_info(const WsWheel *wheel, char **version);

/* The name of METADATA or PKG-INFO, even if it is absent. */
char *ws_wheel_metadata_name(const WsWheel *wheel);

guint64 ws_wheel_file_size(const WsWheel *wheel);
guint64 ws_wheel_unpacked_size(const WsWheel *wheel);

/* Lends the members, largest first. */
GPtrArray *ws_wheel_members_by_size(const WsWheel *wheel, bool packed);
