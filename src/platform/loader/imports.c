#include "platform/loader/imports.h"

#define DEEPEST_PACKAGE 16

struct WsImports {
    const WsWheel *wheel;
    GHashTable *lines;   /* from a package to a table from each word that it imports to the line */
    GHashTable *modules; /* from a package to the WsLinkMap of the modules that it imports */
    guint64 budget;      /* of bytes to read */
};

static void index_lines(GHashTable *lines, const char *text)
{
    g_autoptr(GPtrArray) all = ws_strings_split(text, "\n");
    bool is_open = false;
    WS_EACH (char, line, all) {
        line[strcspn(line, "#")] = '\0';
        if (!is_open && !g_str_has_prefix(g_strchug(line), "import ") &&
            !(g_str_has_prefix(line, "from ") && strstr(line, " import")))
            continue;
        is_open = (is_open || strchr(line, '(')) && !strchr(line, ')');
        g_autoptr(GPtrArray) words = ws_strings_split(line, " \t\r.,;()");
        WS_EACH (const char, word, words)
            if (!g_hash_table_contains(lines, word))
                g_hash_table_insert(lines, g_strdup(word), GUINT_TO_POINTER(line_index + 1));
    }
}

/* The first line of the package's __init__.py that imports the module which `path` starts with. */
static guint find_import(WsImports *imports, const char *package, const char *path)
{
    GHashTable *lines = g_hash_table_lookup(imports->lines, package);
    if (!lines) {
        lines = ws_table_new(NULL);
        g_hash_table_insert(imports->lines, g_strdup(package), lines);
        g_autofree char *name = g_strconcat(package, "/__init__.py", NULL);
        const WsMember *member = ws_wheel_find(imports->wheel, name);
        g_autofree char *text =
            member ? ws_wheel_read_text(imports->wheel, member, imports->budget, NULL) : NULL;
        imports->budget -= text ? member->size : 0;
        index_lines(lines, text ? text : "");
    }
    g_autofree char *word = g_strndup(path, strcspn(path, "./"));
    guint line = GPOINTER_TO_UINT(g_hash_table_lookup(lines, word));
    return line ? line : G_MAXUINT;
}

bool ws_imports_include(WsImports *imports, const char *package, const char *name)
{
    return find_import(imports, package, name) != G_MAXUINT;
}

static GPtrArray *list_packages(const WsObject *object)
{
    GPtrArray *packages = ws_strings_new();
    const char *name = object->member_name;
    for (const char *slash = strchr(name, '/'); slash && packages->len < DEEPEST_PACKAGE;
         slash = strchr(slash + 1, '/'))
        g_ptr_array_add(packages, g_strndup(name, (gsize)(slash - name)));
    return packages;
}

static guint find_module(WsImports *imports, const char *package, const WsLinkMap *map)
{
    return find_import(imports, package, ws_path_base(map->entry_point->member_name));
}

WsImports *ws_imports_new(const WsWheel *wheel, const GPtrArray *maps)
{
    WsImports *imports = g_new(WsImports, 1);
    *imports = (WsImports){
        wheel,
        ws_table_new((GDestroyNotify)g_hash_table_unref),
        ws_index_new(),
        WS_MAX_METADATA_BYTES,
    };
    WS_EACH (WsLinkMap, map, maps) {
        if (!map->entry_point->is_extension || ws_link_map_lacks_library(map, 0))
            continue;
        g_autoptr(GPtrArray) packages = list_packages(map->entry_point);
        WS_EACH (const char, package, packages)
            if (find_module(imports, package, map) != G_MAXUINT)
                ws_index_add(imports->modules, package, map);
    }
    return imports;
}

void ws_imports_free(WsImports *imports)
{
    g_hash_table_unref(imports->lines);
    g_hash_table_unref(imports->modules);
    g_free(imports);
}

GPtrArray *ws_imports_before(WsImports *imports, const WsObject *object)
{
    GPtrArray *earlier = g_ptr_array_new();
    g_autoptr(GPtrArray) packages = list_packages(object);
    WS_EACH (const char, package, packages) {
        const GPtrArray *maps = g_hash_table_lookup(imports->modules, package);
        if (!maps)
            continue;
        /* An import of its subpackage may import it too. */
        guint own = find_import(imports, package, ws_path_below(object->member_name, package));
        WS_EACH (WsLinkMap, map, maps)
            if (find_module(imports, package, map) < own)
                g_ptr_array_add(earlier, map);
    }
    return earlier;
}
