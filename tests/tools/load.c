/* usage: load WHEEL...
 *
 * Prints a line for each wheel: the members that the model loads for its first entry point, in
 * order, or "missing NAME" for the first library that it does not find.
 */
#include "platform/loader/load.h"
#include "base/list.h"
#include "platform/target.h"
#include "wheel/open.h"
#include "wheel/scan.h"

#include <stdio.h>

static void print_load(const WsLinkMap *map)
{
    WS_EACH_DEPENDENCY (dependent, dependency, map) {
        if (dependency->kind == WS_DEPENDENCY_MISSING) {
            printf("missing %s\n", dependency->name);
            return;
        }
    }
    WS_EACH (const WsMapEntry, loaded, map->entries)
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
    g_autoptr(WsTree) tree = ws_tree_new(wheel, none, ws_wheel_platform(wheel));
    g_autoptr(GPtrArray) maps = ws_load_all(&(WsLoader){tree, none, none}, error);
    if (maps)
        print_load(maps->pdata[0]);
    return maps != NULL;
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
