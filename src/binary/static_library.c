/* Adds up the debug sections of the objects in an `ar` archive. */
#include "base/cursor.h"
#include "binary/read.h"

#include <ar.h>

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

static bool count_object(WsContent *object, WsStaticLibrary *library, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(WsBinary) binary = ws_binary_read(object, NULL, &failure);
    if (!binary)
        return failure->code != WS_ERROR_SYSTEM || ws_fail_with(error, &failure);
    if (library->debug_bytes == 0)
        library->arch = binary->arch;
    if (library->arch == binary->arch)
        library->debug_bytes += binary->debug_bytes;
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
        gsize mark = strlen(BSD_LONG_NAME);
        guint64 name = memcmp(header.ar_name, BSD_LONG_NAME, mark) == 0
                           ? parse_number(header.ar_name + mark, sizeof header.ar_name - mark)
                           : 0;
        if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0 || name > size ||
            !ws_range_fits(at, size, ws_content_size(content)))
            break;

        g_autoptr(WsContent) object = ws_content_slice(content, at + name, size - name);
        if (!ws_require_count("it", ++objects, WS_MAX_ARCHIVED_OBJECTS, "objects", error) ||
            !count_object(object, library, error))
            return false;
        at += ws_round_up(size, 2);
    }
    return true;
}
