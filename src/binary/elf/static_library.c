#include "binary/elf/static_library.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "base/size.h"
#include "binary/elf/facts.h"

#include <ar.h>
#include <string.h>

#define BSD_LONG_NAME "#1/" /* and the length of the name, which comes before the file's bytes */

bool ws_static_library_has_magic(const void *bytes, gsize size)
{
    return size >= SARMAG && memcmp(bytes, ARMAG, SARMAG) == 0;
}

static guint64 parse_number(const char *field, gsize width)
{
    g_autofree char *text = g_strndup(field, width);
    return g_ascii_strtoull(text, NULL, 10);
}

static guint64 name_bytes(const struct ar_hdr *header)
{
    gsize skipped = strlen(BSD_LONG_NAME);
    return memcmp(header->ar_name, BSD_LONG_NAME, skipped) == 0
               ? parse_number(header->ar_name + skipped, sizeof header->ar_name - skipped)
               : 0;
}

static bool count_object(WsContent *object, WsStaticLibrary *library, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(WsElf) elf = ws_elf_read(object, &failure);
    if (elf) {
        if (library->debug_bytes == 0)
            library->machine = elf->machine;
        if (library->machine == elf->machine)
            library->debug_bytes += ws_elf_debug_bytes(elf);
    } else if (failure->code == WS_ERROR_SYSTEM) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return false;
    }
    return true;
}

bool ws_static_library_read(WsContent *content, WsStaticLibrary *library, GError **error)
{
    *library = (WsStaticLibrary){0};
    guint objects = 0;
    struct ar_hdr header;
    for (guint64 at = SARMAG; ws_range_fits(at, sizeof header, ws_content_size(content));) {
        if (!ws_content_read(content, at, &header, sizeof header, error))
            return false;
        at += sizeof header;
        guint64 size = parse_number(header.ar_size, sizeof header.ar_size);
        guint64 name = name_bytes(&header);
        if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 || name > size ||
            !ws_range_fits(at, size, ws_content_size(content)))
            break;
        if (++objects > WS_MAX_ARCHIVED_OBJECTS)
            return ws_fail(error, WS_ERROR_LIMIT, "it has more than %s objects, which is the limit",
                           ws_count_text(WS_MAX_ARCHIVED_OBJECTS).text);
        g_autoptr(WsContent) object = ws_content_slice(content, at + name, size - name);
        if (!count_object(object, library, error))
            return false;
        at += ws_round_up(size, 2);
    }
    return true;
}
