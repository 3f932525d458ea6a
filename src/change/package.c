#include "change/package.h"

#include "base/work.h"

#define DPKG_LISTS "/var/lib/dpkg/info"

/* The databases of dpkg and apk are text, so they can be read for a root of any distribution. This
 * lends a file's text with a newline in front, so that every line has one. */
static const char *read_text(WsPackages *packages, const char *path)
{
    char *known = g_hash_table_lookup(packages->texts, path);
    if (known)
        return known;
    g_autofree char *within = ws_sysroot_path(packages->root, path);
    g_autofree char *resolved = ws_sysroot_resolve(packages->root, within);
    g_autofree char *text = NULL;
    if (resolved)
        g_file_get_contents(resolved, &text, NULL, NULL);
    known = g_strconcat("\n", text, NULL);
    g_hash_table_insert(packages->texts, g_strdup(path), known);
    return known;
}

/* The rest of the first line from `text` on that starts with `key`, which begins with a newline. */
static char *read_field(const char *text, const char *key)
{
    const char *line = text ? strstr(text, key) : NULL;
    return line ? g_strndup(line + strlen(key), strcspn(line + strlen(key), "\n")) : NULL;
}

static json_t *make_package(WsPackages *packages, const char *type, const char *name,
                            const char *version)
{
    if (!name || !version)
        return NULL;
    g_autofree char *id = read_field(read_text(packages, "/etc/os-release"), "\nID=");
    g_autofree char *vendor = id ? g_shell_unquote(id, NULL) : NULL;
    g_autofree char *safe_name = g_uri_escape_string(name, NULL, false);
    g_autofree char *safe_version = g_uri_escape_string(version, ":", false);
    g_autofree char *url = g_strdup_printf("pkg:%s/%s/%s@%s", type, vendor ? vendor : "unknown",
                                           safe_name, safe_version);
    return json_pack("{ss ss}", "version", version, "purl", url);
}

/* A package from before /usr was merged lists /lib/x for what is now /usr/lib/x. */
static bool lists_file(const char *list, const char *path)
{
    g_autofree char *line = g_strconcat("\n", path, "\n", NULL);
    return strstr(list, line) ||
           (g_str_has_prefix(path, "/usr/") && lists_file(list, path + strlen("/usr")));
}

static json_t *ask_dpkg(WsPackages *packages, const char *path)
{
    g_autofree char *folder = ws_sysroot_path(packages->root, DPKG_LISTS);
    /* Nearly every library is in a package of this first kind, which are few and small. */
    g_autoptr(GPtrArray) lists = ws_sysroot_list(packages->root, folder, "lib*:*.list");
    g_ptr_array_extend_and_steal(lists, ws_sysroot_list(packages->root, folder, "*.list"));
    WS_EACH (const char, list, lists) {
        g_autofree char *list_path = g_build_filename(DPKG_LISTS, list, NULL);
        if (!lists_file(read_text(packages, list_path), path))
            continue;
        g_autofree char *name =
            g_strndup(list, MIN(strcspn(list, ":"), strlen(list) - strlen(".list")));
        g_autofree char *heading = g_strconcat("\nPackage: ", name, "\n", NULL);
        g_autofree char *version =
            read_field(strstr(read_text(packages, "/var/lib/dpkg/status"), heading), "\nVersion: ");
        return make_package(packages, "deb", name, version);
    }
    return NULL;
}

static json_t *ask_apk(WsPackages *packages, const char *path)
{
    g_autoptr(GPtrArray) lines =
        ws_strings_split(read_text(packages, "/lib/apk/db/installed"), "\n");
    const char *fields[G_MAXUINT8 + 1] = {0}; /* P is the package, V its version, F a folder */
    WS_EACH (const char, line, lines) {
        if (!*line || line[1] != ':')
            continue;
        fields[(guint8)*line] = line + 2;
        g_autofree char *file = *line == 'R' && fields['F']
                                    ? g_build_path("/", "/", fields['F'], line + 2, NULL)
                                    : NULL;
        if (g_strcmp0(file, path) == 0)
            return make_package(packages, "apk", fields['P'], fields['V']);
    }
    return NULL;
}

static json_t *ask_rpm(WsPackages *packages, const char *path)
{
    g_autofree char *database = ws_sysroot_path(packages->root, "/var/lib/rpm");
    g_autofree char *top = ws_sysroot_path(packages->root, "/");
    const char *form = "\nN:%{NAME}\nV:%{VERSION}-%{RELEASE}\n";
    const char *arguments[] = {"rpm", "--root", top, "--query", "--qf", form, "--file", path, NULL};
    g_autofree char *answer = NULL;
    if (g_file_test(database, G_FILE_TEST_IS_DIR))
        g_spawn_sync(NULL, (char **)arguments, NULL, WS_SPAWN_FLAGS | G_SPAWN_STDERR_TO_DEV_NULL,
                     NULL, NULL, &answer, NULL, NULL, NULL);
    g_autofree char *name = read_field(answer, "\nN:");
    g_autofree char *version = read_field(answer, "\nV:");
    return make_package(packages, "rpm", name, version);
}

json_t *ws_packages_find_owner(WsPackages *packages, const char *path)
{
    static json_t *(*const managers[])(WsPackages *, const char *) = {ask_dpkg, ask_apk, ask_rpm};
    const char *within = ws_sysroot_within(packages->root, path);
    /* A build tree is no package's, and to learn that dpkg would have all its lists read. */
    bool may_be_owned = within && ws_text_matches("/(usr|opt|lib[^/]*)/.*", within);
    json_t *package = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(managers) && may_be_owned && !package; i++)
        package = managers[i](packages, within);
    return package;
}
