/* An edit in progress, shared by the editor's parts. */
#pragma once

#include "binary/elf/image.h"
#include "binary/relink.h"

typedef struct {
    const WsRelink *relink;
    WsElfImage *image;   /* its headers and dynamic entries are changed in place */
    GByteArray *strings; /* the dynamic strings as they will be; old offsets stay valid */
    WsExtent spare;      /* the part of them that is free for new ones */
    GArray *patches;     /* WsPatch */
    guint64 size;        /* of the file */
    guint64 page_size;   /* the largest of its machine */
    const char *warning;
} WsElfDraft;

/* Patches as little of the range as differs, so that the least has to be compressed again. */
bool ws_elf_draft_write(WsElfDraft *draft, guint64 offset, const guint8 *bytes, gsize size,
                        GError **error);

bool ws_elf_draft_write_records(WsElfDraft *draft, guint64 offset, WsElfRecord record,
                                const void *records, guint count, GError **error);

/* The file with the patches so far. */
WsContent *ws_elf_draft_content(const WsElfDraft *draft);

void ws_elf_draft_remove_tag(WsElfDraft *draft, gint64 tag);

/* Returns the offset of `text`, which is stored if the table does not have it. */
guint32 ws_elf_strings_intern(WsElfDraft *draft, const char *text);

/* Erases as much of the string at `offset` as nothing refers to, and frees it for new strings. An
 * old search path is mostly a path on the build machine, which has no business in a wheel.
 * Linkers store a name as the tail of any string that ends with it, so each reference counts. */
void ws_elf_strings_release(WsElfDraft *draft, guint64 offset);

/* versions.c: renames and drops version needs along with the needed libraries. */
bool ws_elf_edit_version_needs(WsElfDraft *draft, GError **error);

/* grow.c: appends a segment, and moves the strings there, and the dynamic section if
 * `move_dynamic`. Also leaves room for `extra_headers` more program headers, which the caller
 * appends. */
bool ws_elf_grow(WsElfDraft *draft, bool move_dynamic, guint extra_headers, GError **error);

/* verify.c: checks that `after`, whose content is that of `before` under patches, can still be
 * mapped and has the same code and data. A failure is WS_ERROR_REFUSED. */
bool ws_elf_verify_layout(const WsElfImage *before, const WsElfImage *after, GError **error);
