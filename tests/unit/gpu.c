#include "unit/gpu.h"

#include "base/list.h"
#include "unit/bytes.h"

GArray *read_gpu_section(const char *name, const void *bytes, gsize size, GError **error)
{
    g_autoptr(WsContent) content = content_of(bytes, size);
    g_autoptr(GArray) sections = ws_array_new(sizeof(WsSection), NULL);
    WsSection section = {.name = name, .size = size};
    g_array_append_val(sections, section);
    return ws_gpu_read_targets(content, sections, true, error);
}
