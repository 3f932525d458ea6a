#include "binary/elf/draft.h"

WsContent *ws_elf_draft_content(const WsElfDraft *draft)
{
    return ws_content_patch(draft->image->content, draft->patches, draft->size);
}

bool ws_elf_draft_write(WsElfDraft *draft, guint64 offset, const GByteArray *bytes, GError **error)
{
    g_autoptr(WsContent) current = ws_elf_draft_content(draft);
    g_autofree guint8 *old = ws_content_dup(current, offset, bytes->len, error);
    if (!old)
        return false;
    guint first = 0;
    guint end = bytes->len;
    while (first < end && old[first] == bytes->data[first])
        first++;
    while (first < end && old[end - 1] == bytes->data[end - 1])
        end--;
    if (first < end)
        ws_patches_add(draft->patches, offset + first, bytes->data + first, end - first);
    return true;
}

bool ws_elf_draft_write_records(WsElfDraft *draft, guint64 offset, WsElfRecord record,
                                const void *records, guint count, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    ws_elf_append_records(bytes, draft->image->format, record, records, count);
    return count == 0 || ws_elf_draft_write(draft, offset, bytes, error);
}

void ws_elf_draft_remove_tag(WsElfDraft *draft, gint64 tag)
{
    GArray *dynamic = draft->image->dynamic;
    for (guint i = dynamic->len; i-- > 0;)
        if (g_array_index(dynamic, Elf64_Dyn, i).d_tag == tag)
            g_array_remove_index(dynamic, i);
}
