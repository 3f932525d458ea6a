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
