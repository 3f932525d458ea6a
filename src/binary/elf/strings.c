#include "binary/elf/strings.h"

#include "base/list.h"

#include <string.h>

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

/* Shrinks `unused` to end before `reference`, if that points into it or into the string that it is
 * the tail of, which starts at `start`. */
static void spare_reference(WsExtent *unused, guint64 start, guint64 reference)
{
    if (reference >= start && reference < unused->offset + unused->size)
        unused->size = reference > unused->offset ? reference - unused->offset : 0;
}

void ws_elf_strings_release(WsElfDraft *draft, guint64 offset)
{
    const WsElfImage *image = draft->image;
    guint64 start = offset;
    while (start > 0 && image->strings[start - 1] != '\0')
        start--;
    WsExtent unused = {offset, strlen(image->strings + offset)};
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic)
        if (ws_elf_tag_is_string(entry->d_tag))
            spare_reference(&unused, start, entry->d_un.d_val);
    WS_EACH_IN_ARRAY (const Elf64_Sym, symbol, image->symbols)
        spare_reference(&unused, start, symbol->st_name);
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_definitions)
        spare_reference(&unused, start, version->name);
    WS_EACH_IN_ARRAY (const WsElfVersion, version, image->version_needs) {
        spare_reference(&unused, start, version->name);
        spare_reference(&unused, start, version->file);
    }
    memset(draft->strings->data + offset, 0, unused.size);

    /* A new string may end on the old one's NUL. */
    unused.size += unused.size > 0 && offset + unused.size < draft->strings->len &&
                   draft->strings->data[offset + unused.size] == '\0';
    if (unused.size > draft->spare.size)
        draft->spare = unused;
}
