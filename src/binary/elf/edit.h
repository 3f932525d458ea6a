/* Changes what an ELF file asks of the loader. All changes are made at once, as patches and an
 * appended segment: no code or data moves. docs/elf-editing.md describes the method. */
#pragma once

#include "binary/elf/facts.h"

typedef struct {
    const char *soname;      /* NULL to leave it */
    const char *search_path; /* NULL to leave it, "" to remove it */
    bool as_runpath;         /* instead of RPATH */
    bool clear_executable_stack;
    GHashTable *needs; /* old name to new name, or to NULL to drop it; may be NULL */
    guint64 page_size; /* the largest page of the target; a power of two */
} WsElfEdit;

typedef struct {
    WsContent *content;
    WsElf *elf;         /* read back from `content`, and checked against the request */
    const char *caveat; /* what had to be given up, or NULL */
} WsElfEdited;

/* An edit that cannot be made safely is WS_ERROR_REFUSED. */
bool ws_elf_edit(WsContent *content, const WsElfEdit *edit, WsElfEdited *result, GError **error);

void ws_elf_edited_clear(WsElfEdited *edited);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsElfEdited, ws_elf_edited_clear)
