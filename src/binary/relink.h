/* Changes what a binary asks of the loader. All changes are made at once, and no code or data
 * moves. docs/elf-editing.md describes the method. */
#pragma once

#include "binary/binary.h"

/* It owns its strings. */
typedef struct {
    char *soname;      /* NULL to leave it */
    char *search_path; /* NULL to leave it, "" to remove it */
    bool as_runpath;   /* instead of RPATH */
    bool clears_executable_stack;
    GHashTable *dependencies; /* old name to new name, or to NULL to drop it; optional ones too */
} WsRelink;

WsRelink *ws_relink_new(void);
WsRelink *ws_relink_ref(WsRelink *relink);
void ws_relink_unref(WsRelink *relink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRelink, ws_relink_unref)

bool ws_relink_is_empty(const WsRelink *relink);

/* "SONAME x; dependency a -> b; no longer needs c; RPATH $ORIGIN, without /build". A brief one
 * leaves out the dependencies that are renamed. */
char *ws_relink_describe(const WsRelink *relink, const WsBinary *before, bool is_brief);

/* What becomes of a dependency: the same pointer, another name, or NULL if it is dropped. */
static inline const char *ws_relink_dependency(const WsRelink *relink, const char *name)
{
    void *other = NULL;
    return g_hash_table_lookup_extended(relink->dependencies, name, NULL, &other) ? other : name;
}

typedef struct {
    WsContent *content;  /* the old one under patches */
    WsBinary *binary;    /* read back from `content`, and checked against the request */
    const char *warning; /* what had to be given up, or NULL */
} WsRelinked;

void ws_relinked_clear(WsRelinked *relinked);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsRelinked, ws_relinked_clear)

/* `binary` describes `content`. A change that cannot be made safely is WS_ERROR_REFUSED. */
bool ws_binary_relink(const WsBinary *binary, WsContent *content, const WsRelink *relink,
                      WsRelinked *result, GError **error);

/* The last step of that: says how `after` differs from `before` with the requested changes, or
 * returns NULL. */
const char *ws_relink_find_fault(const WsRelink *relink, const WsBinary *before,
                                 const WsBinary *after);
