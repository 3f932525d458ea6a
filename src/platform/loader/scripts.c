#include "platform/loader/scripts.h"

#include "platform/loader/imports.h"
#include "wheel/scheme.h"

#define MOST_SCRIPTS 256

typedef struct {
    const char *name; /* of the member */
    char *folder;     /* below site-packages */
    bool adds_folders;
    GHashTable *words; /* what stands between its quotes and slashes, in lower case */
} Script;

typedef struct {
    const WsWheel *wheel;
    GPtrArray *members; /* the Python files, those nearest the top first */
    guint read_count;
    guint64 budget;     /* of bytes to read */
    bool runs_at_start; /* it has a .pth file */
    WsImports *imports;
    GArray *scripts; /* Script: among those that were read */
} WheelScripts;

struct WsScripts {
    GHashTable *by_wheel; /* from a wheel */
};

static void clear_script(void *pointer)
{
    Script *script = pointer;
    g_free(script->folder);
    g_hash_table_unref(script->words);
}

static void free_wheel_scripts(void *pointer)
{
    WheelScripts *files = pointer;
    g_ptr_array_unref(files->members);
    g_array_unref(files->scripts);
    ws_imports_free(files->imports);
    g_free(files);
}

WsScripts *ws_scripts_new(void)
{
    WsScripts scripts = {g_hash_table_new_full(NULL, NULL, NULL, free_wheel_scripts)};
    return g_memdup2(&scripts, sizeof scripts);
}

void ws_scripts_free(WsScripts *scripts)
{
    g_hash_table_unref(scripts->by_wheel);
    g_free(scripts);
}

static const char *site_name(const char *member_name)
{
    const char *rest = NULL;
    ws_scheme_of(member_name, &rest);
    return rest;
}

static guint count_folders(const char *name)
{
    guint count = 0;
    for (const char *at = site_name(name); *at; at++)
        count += *at == '/';
    return count;
}

/* A package's own start, such as __init__.py or _distributor_init.py, is the likeliest place. */
static guint rank(const void *place)
{
    const char *name = (*(const WsMember *const *)place)->name;
    return 2 * count_folders(name) + !strstr(ws_path_base(name), "init");
}

static int compare_ranks(const void *a, const void *b)
{
    return WS_COMPARE(rank(a), rank(b));
}

static WheelScripts *scripts_of(WsScripts *scripts, const WsWheel *wheel)
{
    WheelScripts *files = g_hash_table_lookup(scripts->by_wheel, wheel);
    if (files)
        return files;
    files = g_new(WheelScripts, 1);
    *files = (WheelScripts){wheel, g_ptr_array_new(), .budget = WS_MAX_METADATA_BYTES,
                            .scripts = ws_array_new(sizeof(Script), clear_script)};
    files->imports = ws_imports_new(wheel, NULL);
    WS_EACH (WsMember, member, wheel->members) {
        bool is_pth = g_str_has_suffix(member->name, ".pth") && count_folders(member->name) == 0;
        files->runs_at_start |= is_pth;
        if (is_pth || g_str_has_suffix(member->name, ".py"))
            g_ptr_array_add(files->members, member);
    }
    g_ptr_array_sort(files->members, compare_ranks);
    g_hash_table_insert(scripts->by_wheel, (WsWheel *)wheel, files);
    return files;
}

/* Blanks comments, and quotes the name in "import a", since a package is a folder. */
static void prepare_lines(char *text)
{
    for (char *line = text; *line; line += *line != '\0') {
        gsize length = strcspn(line, "\n");
        char *code = line + strspn(line, " \t");
        if (*code == '#')
            memset(line, ' ', length);
        if (g_str_has_prefix(code, "import "))
            code[strlen("import")] = '"';
        line += length;
    }
}

static void read_script(WheelScripts *files, const WsMember *member)
{
    g_autofree char *text = ws_wheel_read_text(files->wheel, member, files->budget, NULL);
    if (!text)
        return;
    files->budget -= member->size;
    prepare_lines(text);
    bool adds_folders = strstr(text, "add_dll_directory") || strstr(text, "DllDirectory");
    if (!adds_folders && !strstr(text, "DLL(") && !strstr(text, "LoadLibrary") &&
        !strstr(text, "dlopen("))
        return;
    Script script = {member->name, ws_path_parent(site_name(member->name)), adds_folders,
                     ws_table_new(NULL)};
    g_autoptr(GPtrArray) words = ws_strings_split(text, "\"'/\\\r\n");
    WS_EACH (const char, word, words)
        if (*word)
            g_hash_table_add(script.words, g_ascii_strdown(word, -1));
    g_array_append_val(files->scripts, script);
}

/* NULL after the last. It is lent until the next call. */
static const Script *script_at(WheelScripts *files, guint index)
{
    while (index == files->scripts->len && index < MOST_SCRIPTS &&
           files->read_count < files->members->len)
        read_script(files, files->members->pdata[files->read_count++]);
    return index < files->scripts->len ? &g_array_index(files->scripts, Script, index) : NULL;
}

static bool has_word(const Script *script, const char *path)
{
    g_autofree char *word = g_ascii_strdown(ws_path_base(path), -1);
    return g_hash_table_contains(script->words, word);
}

static bool names(const Script *script, const WsObject *library)
{
    g_autofree char *folder = ws_path_parent(site_name(library->member_name));
    return has_word(script, library->path) || has_word(script, library->origin) ||
           (script->adds_folders && g_str_equal(script->folder, folder));
}

/* Importing a module runs the code of its own package, of those that this imports, and perhaps of a
 * requirement. */
static bool runs_before(const WheelScripts *files, const Script *script,
                        const WsObject *entry_point)
{
    g_autofree char *package = ws_path_top(script->folder);
    g_autofree char *own = ws_path_top(site_name(entry_point->member_name));
    return files->runs_at_start || files->wheel != entry_point->wheel ||
           !entry_point->is_extension || !*package || g_str_equal(own, package) ||
           ws_imports_include(files->imports, own, package);
}

static const char *find_among(WheelScripts *files, WsLinkMap *map, const WsObject *library)
{
    bool is_dll = library->binary->os == WS_OS_WINDOWS;
    const Script *script = NULL;
    for (guint i = 0; (script = script_at(files, i)); i++, map->steps++)
        if ((is_dll || !script->adds_folders || has_word(script, library->path)) &&
            names(script, library) && runs_before(files, script, map->entry_point))
            return script->name;
    return NULL;
}

const char *ws_scripts_find_naming(WsScripts *scripts, const WsWheel *wheel,
                                   const WsObject *library)
{
    WheelScripts *files = scripts_of(scripts, wheel);
    const Script *script = NULL;
    for (guint i = 0; (script = script_at(files, i)); i++)
        if (has_word(script, library->path))
            return script->name;
    return NULL;
}

const char *ws_scripts_find(WsScripts *scripts, WsLinkMap *map, const WsObject *library)
{
    if (ws_object_is_program(map->entry_point))
        return NULL;
    const WsWheel *own = map->entry_point->wheel;
    const char *name = find_among(scripts_of(scripts, library->wheel), map, library);
    return name || own == library->wheel ? name
                                         : find_among(scripts_of(scripts, own), map, library);
}

/* Deeper in a package, ctypes is used for other ends. */
const char *ws_scripts_find_any(WsScripts *scripts, const WsWheel *wheel, bool is_for_dll)
{
    WheelScripts *files = scripts_of(scripts, wheel);
    const Script *script = NULL;
    for (guint i = 0; (script = script_at(files, i)); i++)
        if ((is_for_dll && script->adds_folders) || count_folders(script->name) <= 1)
            return script->name;
    return NULL;
}
