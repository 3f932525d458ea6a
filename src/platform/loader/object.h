/* A library or program, as the loader would come upon it. */
#pragma once

#include "base/digest.h"
#include "wheel/wheel.h"

typedef struct {
    char *path;           /* installed, for a member; else on the host and without links */
    char *origin;         /* what $ORIGIN stands for */
    const WsWheel *wheel; /* NULL for a file of the root */
    char *member_name;    /* likewise */
    WsBinary *binary;
    bool is_extension;

    /* Only for a file of the root. */
    WsContent *content;
    bool has_sha256;
    WsSha256 sha256;
} WsObject;

void ws_object_free(WsObject *object);

/* What a message should call it: the member's name or the host's path. */
const char *ws_object_label(const WsObject *object);

/* Its SONAME, or else its file name. */
const char *ws_object_soname(const WsObject *object);

/* An extension module or a program, as opposed to a library. */
bool ws_object_is_entry_point(const WsObject *object);

/* Have these two files of a site the same bytes? */
bool ws_members_are_twins(const WsObject *a, const WsObject *b);

/* The first of the LIB patterns that matches it, or NULL. */
const char *ws_object_match(const GPtrArray *globs, const WsObject *object);

/* Does a --preload pattern match this member, by its path or as a LIB? */
bool ws_object_is_preloaded(const GPtrArray *globs, const WsObject *object);
