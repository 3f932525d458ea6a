/* One library or program of the repaired wheel. Each step of the plan fills in some of it. */
#pragma once

#include "platform/loader/load.h"

typedef struct {
    WsObject *object;         /* a member, or a file of the root that is to be bundled */
    const WsMapEntry *loaded; /* where it was first met */
    GPtrArray
        *dependencies; /* WsDependency: one for each name, from whichever load came furthest */

    GHashTable *disputed; /* a set: the names for which its loads found differing members */
    GHashTable *off_path; /* and those to which no search path led in some load */

    /* Where it goes. */
    char *member_name;
    char *folder;       /* as installed */
    GPtrArray *aliases; /* strings: the names of further copies */
    bool is_added;      /* by --add-lib */

    /* How it changes. */
    char *soname; /* NULL to leave it; so for the next */
    char *search_path;
    GHashTable *needs; /* as in WsRelink */
    bool clears_stack;
    GPtrArray *changes; /* strings: the above in words; empty if it is not edited */
} WsPart;

WsPart *ws_part_new(const WsMapEntry *loaded);
void ws_part_free(WsPart *part);

/* Takes in what one more load made of its needs. */
void ws_part_merge_links(WsPart *part, const WsMapEntry *loaded);

/* If each of a member's users leads it to a copy of their own, a path to one would end that. */
void ws_part_leave_disputed_links(WsPart *part);

/* Sets the hash of a file of the root, unless it is known. */
bool ws_hash_source(WsObject *source, GError **error);

static inline bool ws_part_is_bundled(const WsPart *part)
{
    return !part->object->wheel;
}
