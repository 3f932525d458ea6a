#include "unit/unit.h"

#include "base/list.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void check_failure(GError **error, WsErrorCode code, const char *fragment, const char *file,
                   int line)
{
    const char *message = *error ? (*error)->message : "no error";
    if (!g_error_matches(*error, WS_ERROR, (int)code) || !strstr(message, fragment))
        fail_msg("%s:%d: expected error %d with \"%s\", and got: %s", file, line, code, fragment,
                 message);
    g_clear_error(error);
}

int enter_folder(void **state)
{
    *state = g_dir_make_tmp("wheelseal-test-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int kind, G_GNUC_UNUSED struct FTW *position)
{
    return remove(path);
}

int leave_folder(void **state)
{
    g_autofree char *folder = *state;
    return chdir("/") || nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *list_folder(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    assert_non_null(folder);
    g_autoptr(GPtrArray) names = ws_strings_new();
    for (const char *name = NULL; (name = g_dir_read_name(folder));)
        g_ptr_array_add(names, g_strdup(name));
    ws_strings_sort(names);
    return ws_strings_join(names, " ");
}
