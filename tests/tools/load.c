/* usage: load WHEEL...
 *
 * Prints a line for each wheel: the members that the model loads for its first entry point, in
 * order, or "missing NAME" for the first library that it does not find.
 */
#include "loader/load.h"
#include "base/list.h"
#include "platform/target.h"
#include "wheel/open.h"
#include "wheel/scan.h"

#include <stdio.h>

static void print_load(const WsLoad *load)
{
    WS_EACH_LINK (user, link, load) {
        if (link->kind == WS_LINK_MISSING) {
            printf("missing %s\n", link->name);
            return;
        }
    }
    WS_EACH (const WsLoaded, loaded, load->loaded)
        printf("%s ", loaded->object->member_name);
    putchar('\n');
}

static bool model(const char *path, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_open(path, error);
    WsWork work = {.jobs = 1, .temp_dir = g_get_tmp_dir()};
    if (!wheel || !ws_wheel_scan(wheel, &(WsScanOptions){.examine_binaries = true}, &work, error))
        return false;
    g_autoptr(GPtrArray) none = g_ptr_array_new();
    g_autoptr(WsSite) site = ws_site_new(wheel, none, ws_wheel_platform(wheel));
    g_autoptr(GPtrArray) loads = ws_load_all(&(WsLoader){site, none, none}, error);
    if (loads)
        print_load(loads->pdata[0]);
    return loads != NULL;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        g_autoptr(GError) error = NULL;
        if (!model(argv[i], &error)) {
            fprintf(stderr, "%s: %s\n", argv[i], error->message);
            return 1;
        }
    }
    return 0;
}
