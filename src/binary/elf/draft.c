#include "binary/elf/draft.h"

WsContent *ws_elf_draft_content(const WsElfDraft *draft)
{
    return ws_content_patch(draft->image->content, draft->patches, draft->size);
}

bool ws_elf_draft_write(WsElfDraft *draft, guint64 offset, const guint8 *bytes, gsize size,
                        GError **error)
{
    g_autoptr(WsContent) current = ws_elf_draft_content(draft);
    g_autofree guint8 *old = ws_content_dup(current, offset, size, error);
    if (!old)
        return false;
    gsize first = 0;
    gsize end = size;
    while (first < end && old[first] == bytes[first])
        first++;
    while (first < end && old[end - 1] == bytes[end - 1])
        end--;
    if (first < end)
        ws_patches_add(draft->patches, offset + first, bytes + first, end - first);
    return true;
}

bool ws_elf_draft_write_records(WsElfDraft *draft, guint64 offset, WsElfRecord record,
                                const void *records, guint count, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    ws_elf_append_records(bytes, draft->image->format, record, records, count);
    return count == 0 || ws_elf_draft_write(draft, offset, bytes->data, bytes->len, error);
}

void ws_elf_draft_remove_tag(WsElfDraft *draft, gint64 tag)
{
    GArray *dynamic = draft->image->dynamic;
    for (guint i = dynamic->len; i-- > 0;)
        if (g_array_index(dynamic, Elf64_Dyn, i).d_tag == tag)
            g_array_remove_index(dynamic, i);
}

guint32 ws_elf_strings_intern(WsElfDraft *draft, const char *text)
{
    GByteArray *strings = draft->strings;
    guint size = (guint)strlen(text) + 1;
    const guint8 *existing = memmem(strings->data, strings->len, text, size);
    if (existing)
        return (guint32)(existing - strings->data);
    if (size > draft->spare.size) {
        g_byte_array_append(strings, (const guint8 *)text, size);
        return strings->len - size;
    }
    memcpy(strings->data + draft->spare.offset, text, size);
    draft->spare.offset += size;
    draft->spare.size -= size;
    return (guint32)(draft->spare.offset - size);
}

void ws_elf_strings_release(WsElfDraft *draft, guint64 offset)
{
    const WsElfImage *image = draft->image;
    guint64 start = offset; /* of the string that it may be the tail of */
    while (start > 0 && image->strings[start - 1] != '\0')
        start--;
    WsExtent unused = {offset, strlen(image->strings + offset)};
    g_autoptr(GArray) references = ws_elf_string_references(image);
    WS_EACH_IN_ARRAY (const guint64, reference, references)
        if (*reference >= start && *reference < offset + unused.size)
            unused.size = MAX(*reference, offset) - offset;
    memset(draft->strings->data + offset, 0, unused.size);

    /* A new string may end on the old one's NUL. */
    unused.size += unused.size > 0 && offset + unused.size < draft->strings->len &&
                   draft->strings->data[offset + unused.size] == '\0';
    if (unused.size > draft->spare.size)
        draft->spare = unused;
}
