#include "platform/known.h"

extern const char ws_known_names[];

bool ws_name_is_known(const char *list, const char *name)
{
    g_autofree char *row = g_strconcat("\n", list, " ", name, "\n", NULL);
    return strstr(ws_known_names, row) != NULL;
}
