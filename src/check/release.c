#include "check/release.h"

#include "wheel/requirement.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

WsReleaseFile *ws_release_file_from_name(const char *file_name)
{
    WsWheelName *name = ws_file_name_parse(file_name);
    if (!name)
        return NULL;
    char *version = ws_version_normalize(name->version);
    WsReleaseFile file = {
        .file_name = g_strdup(file_name),
        .name = name,
        .is_sdist = ws_is_sdist_name(file_name),
        .version = version ? version : g_strdup(name->version),
        .systems = ws_name_systems(name),
        .requirements = ws_strings_new(),
        .open_keys = g_ptr_array_new(),
        .packages = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free,
                                          (GDestroyNotify)g_ptr_array_unref),
        .sources = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL),
    };
    file.public_version = g_strndup(file.version, strcspn(file.version, "+"));
    return g_memdup2(&file, sizeof file);
}

/* Before version 2.2 of the metadata, PKG-INFO promised nothing about Requires-Dist (PEP 643). */
static bool is_left_to_build(const WsHeaders *metadata, const char *key)
{
    g_autoptr(GPtrArray) dynamic = ws_headers_get_all(metadata, "Dynamic");
    WS_EACH (const char, field, dynamic)
        if (g_ascii_strcasecmp(field, key) == 0)
            return true;
    const char *version = ws_headers_get(metadata, "Metadata-Version");
    return (!version || ws_text_compare_versions(version, "2.2") < 0) &&
           (g_str_equal(key, "Requires-Dist") || !ws_headers_get(metadata, key));
}

static void add_requirements(WsReleaseFile *file, const WsHeaders *metadata, char *key)
{
    if (file->is_sdist && is_left_to_build(metadata, key)) {
        g_ptr_array_add(file->open_keys, key);
        return;
    }
    g_autoptr(GPtrArray) values = ws_headers_get_all(metadata, key);
    WS_EACH (char, value, values) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
        g_autofree char *text =
            requirement ? ws_requirement_normalize(requirement) : ws_specifiers_normalize(value);
        ws_strings_add(file->requirements, "%s: %s", key, text);
    }
}

/* Takes `path`. */
static GPtrArray *add_package(WsReleaseFile *file, char *path)
{
    GPtrArray *modules = g_hash_table_lookup(file->packages, path);
    modules = modules ? g_ptr_array_ref(modules) : ws_strings_new();
    g_hash_table_insert(file->packages, path, modules);
    return modules;
}

static void add_module(WsReleaseFile *file, const char *member_name)
{
    const char *path = NULL;
    if (!ws_scheme_is_site(ws_scheme_of(member_name, &path)) || !g_str_has_suffix(path, ".py"))
        return;
    char *top = ws_path_top(path);
    char *package = strchr(path, '/') ? ws_path_parent(path) : g_strdup(path);
    g_ptr_array_add(add_package(file, package), g_strdup(ws_path_base(path)));
    add_package(file, top);
}

static void add_source(WsReleaseFile *file, const char *member_name)
{
    g_autofree char **parts = g_strsplit(strchrnul(member_name, '/'), "/", -1);
    for (char **part = parts; *part; part++)
        g_hash_table_add(file->sources, *part);
}

WsReleaseFile *ws_release_file_new(const WsWheel *wheel)
{
    WsReleaseFile *file = ws_release_file_from_name(wheel->file_name);
    const char *python = ws_headers_get(wheel->metadata, "Requires-Python");
    file->requires_python = g_strdup(python && ws_specifiers_are_valid(python) ? python : "");
    add_requirements(file, wheel->metadata, "Requires-Dist");
    add_requirements(file, wheel->metadata, "Requires-Python");
    ws_strings_remove_repeats(file->requirements);
    ws_strings_sort(file->requirements);
    WS_EACH (const WsMember, member, wheel->members)
        (file->is_sdist ? add_source : add_module)(file, member->name);
    return file;
}

void ws_release_file_free(WsReleaseFile *file)
{
    if (!file)
        return;
    g_free(file->file_name);
    ws_wheel_name_free(file->name);
    g_free(file->version);
    g_free(file->public_version);
    g_array_unref(file->systems);
    g_free(file->requires_python);
    g_ptr_array_unref(file->requirements);
    g_ptr_array_unref(file->open_keys);
    g_hash_table_unref(file->packages);
    g_hash_table_unref(file->sources);
    g_free(file);
}

/* The first of the files whose key is the most common one. */
static const WsReleaseFile *find_usual(const GPtrArray *files,
                                       char *(*key_of)(const WsReleaseFile *))
{
    g_autoptr(GHashTable) by_key = ws_index_new();
    const GPtrArray *most = NULL;
    WS_EACH (WsReleaseFile, file, files) {
        g_autofree char *key = key_of(file);
        ws_index_add(by_key, key, file);
        const GPtrArray *alike = g_hash_table_lookup(by_key, key);
        if (!most || alike->len > most->len)
            most = alike;
    }
    return most ? most->pdata[0] : NULL;
}

static char *copy_version(const WsReleaseFile *file)
{
    return g_strdup(file->public_version);
}

static char *join_requirements(const WsReleaseFile *file)
{
    return ws_strings_join(file->requirements, "\n");
}

static void free_siblings(void *pointer)
{
    WsSiblings *siblings = pointer;
    g_ptr_array_unref(siblings->wheels);
    g_ptr_array_unref(siblings->packages);
    g_hash_table_unref(siblings->owners);
    g_free(siblings);
}

static WsSiblings *gather_siblings(GPtrArray *wheels)
{
    WsSiblings siblings = {g_ptr_array_ref(wheels), find_usual(wheels, join_requirements),
                           g_ptr_array_new(), ws_index_new()};
    WS_EACH (WsReleaseFile, wheel, wheels) {
        g_autofree char **packages = (char **)g_hash_table_get_keys_as_array(wheel->packages, NULL);
        for (char **package = packages; *package; package++) {
            if (!g_hash_table_contains(siblings.owners, *package))
                g_ptr_array_add(siblings.packages, *package);
            ws_index_add(siblings.owners, *package, wheel);
        }
    }
    ws_strings_sort(siblings.packages);
    return g_memdup2(&siblings, sizeof siblings);
}

WsRelease ws_release_gather(const GPtrArray *files, const GPtrArray *baseline)
{
    WsRelease release = {files, baseline, find_usual(files, copy_version),
                         g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, free_siblings)};
    g_autoptr(GHashTable) wheels = ws_index_new();
    WS_EACH (WsReleaseFile, file, files)
        if (!file->is_sdist)
            ws_index_add(wheels, file->version, file);
    WS_EACH (const WsReleaseFile, file, files)
        if (!file->is_sdist && !g_hash_table_contains(release.by_version, file->version))
            g_hash_table_insert(release.by_version, file->version,
                                gather_siblings(g_hash_table_lookup(wheels, file->version)));
    return release;
}

void ws_release_clear(WsRelease *release)
{
    g_hash_table_unref(release->by_version);
}

/* 0 if the two cannot be compared. */
static guint rate_likeness(const WsReleaseFile *old, const WsReleaseFile *file)
{
    if (old->is_sdist || file->is_sdist)
        return old->is_sdist == file->is_sdist;
    const WsSystem *a = &g_array_index(old->systems, WsSystem, 0);
    const WsSystem *b = &g_array_index(file->systems, WsSystem, 0);
    if (old->systems->len != file->systems->len || !g_str_equal(a->system, b->system))
        return 0;
    return 1U + 4U * ws_strings_equal(old->name->tags[WS_TAG_ABI], file->name->tags[WS_TAG_ABI]) +
           2U * (bool)g_str_equal(a->tag, b->tag) +
           ws_strings_equal(old->name->tags[WS_TAG_PYTHON], file->name->tags[WS_TAG_PYTHON]);
}

const WsReleaseFile *ws_baseline_counterpart(const GPtrArray *baseline, const WsReleaseFile *file)
{
    const WsReleaseFile *best = NULL;
    guint most = 0;
    WS_EACH (const WsReleaseFile, old, baseline) {
        guint likeness = rate_likeness(old, file);
        if (likeness > most && ws_projects_equal(old->name->project, file->name->project)) {
            best = old;
            most = likeness;
        }
    }
    return best;
}
