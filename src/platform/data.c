#include "platform/data.h"

extern const char ws_known_names[];

const char *ws_data_seek(const char *table, gsize size, const char *prefix)
{
    const char *low = table;
    gsize length = strlen(prefix);
    for (const char *high = table + size; low < high;) {
        const char *end = memrchr(low, '\n', (gsize)(high - low) / 2);
        const char *line = end ? end + 1 : low;
        if (strncmp(line, prefix, length) < 0)
            low = strchr(line, '\n') + 1;
        else
            high = line;
    }
    return low;
}

bool ws_data_has_line(const char *table, const char *line)
{
    g_autofree char *whole = g_strconcat("\n", line, "\n", NULL);
    return !strchr(line, '\n') && strstr(table, whole);
}

bool ws_name_is_known(const char *list, const char *name)
{
    g_autofree char *line = g_strconcat(list, " ", name, NULL);
    return ws_data_has_line(ws_known_names, line);
}
