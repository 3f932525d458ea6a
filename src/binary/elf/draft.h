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
bool ws_elf_draft_write(WsElfDraft *draft, guint64 offset, const GByteArray *bytes, GError **error);

bool ws_elf_draft_write_records(WsElfDraft *draft, guint64 offset, WsElfRecord record,
                                const void *records, guint count, GError **error);

/* The file with the patches so far. */
WsContent *ws_elf_draft_content(const WsElfDraft *draft);

void ws_elf_draft_remove_tag(WsElfDraft *draft, gint64 tag);
