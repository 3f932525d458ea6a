#include "check/release.h"

#include "platform/interpreter.h"
#include "wheel/requirement.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

WsReleaseFile *ws_release_file_from_name(const char *file_name)
{
    WsWheelName *name = ws_file_name_parse(file_name);
    if (!name)
        return NULL;
    WsReleaseFile file = {
        .file_name = g_strdup(file_name),
        .name = name,
        .is_sdist = ws_is_sdist_name(file_name),
        .version = ws_version_shorten(name->version),
        .systems = ws_name_systems(name),
        .requirements = ws_strings_new(),
        .open_keys = g_ptr_array_new(),
        .packages = ws_table_new((GDestroyNotify)g_ptr_array_unref),
        .sources = ws_table_new(NULL),
        .folders = ws_table_new((GDestroyNotify)g_ptr_array_unref),
    };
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

/* ">=1.0" means ">=1", but "~=1.0" does not mean "~=1". */
static char *shorten_specifiers(const char *specifiers)
{
    g_autofree char *dense = ws_specifiers_normalize(specifiers);
    g_autoptr(GPtrArray) items = ws_strings_split(dense, ",");
    g_autoptr(GPtrArray) shortened = ws_strings_new();
    WS_EACH (const char, item, items) {
        g_auto(GStrv) group = ws_text_capture("([<>]=?|[=!]=)(\\w.*)", item);
        g_autofree char *version = group ? ws_version_shorten(group[2]) : NULL;
        g_ptr_array_add(shortened, g_strconcat(group ? group[1] : item, version, NULL));
    }
    return ws_strings_join(shortened, ",");
}

/* Build tools differ in these too: idle brackets, and how an extra is spelled (PEP 685). */
static char *spell_requirement(WsRequirement *requirement)
{
    g_autofree char *versions = requirement->versions;
    requirement->versions = shorten_specifiers(versions);
    if (requirement->marker && !ws_text_matches(".*\\bor\\b.*", requirement->marker))
        g_strdelimit(requirement->marker, "()", ' ');
    char *text = ws_requirement_normalize(requirement);
    for (char *at = text; (at = strstr(at, "extra==\""));)
        for (at = strchr(at, '"') + 1; *at && *at != '"'; at++)
            *at = (char)(strchr("_.", *at) ? '-' : g_ascii_tolower(*at));
    return text;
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
            requirement ? spell_requirement(requirement) : shorten_specifiers(value);
        ws_strings_add(file->requirements, "%s: %s", key, text);
    }
}

/* Lends the list under `key`, which it takes. */
static GPtrArray *find_list(GHashTable *lists, char *key)
{
    GPtrArray *list = g_hash_table_lookup(lists, key);
    list = list ? g_ptr_array_ref(list) : ws_strings_new();
    g_hash_table_insert(lists, key, list);
    return list;
}

/* mypyc names its shared part after a hash of what it compiled. */
static bool is_extension(const WsMember *member)
{
    const char *suffix = ws_module_suffix(member->name);
    return !strstr(member->name, "__mypyc.") &&
           (ws_suffix_is_tagged(suffix) || g_str_has_suffix(suffix, ".pyd") ||
            g_str_has_suffix(suffix, ".fwork") ||
            (member->binary && ws_binary_is_extension(member->binary, member->name)));
}

static void add_module(WsReleaseFile *file, const WsMember *member)
{
    const char *path = NULL;
    bool is_source = g_str_has_suffix(member->name, ".py");
    if (!ws_scheme_is_site(ws_scheme_of(member->name, &path)) ||
        !(is_source || is_extension(member)))
        return;
    file->has_extensions |= !is_source;
    char *top = strchr(path, '/') ? ws_path_top(path) : g_strndup(path, strcspn(path, "."));
    GPtrArray *modules = find_list(file->packages, top);
    if (strchr(path, '/'))
        modules = find_list(file->packages, ws_path_parent(path));
    if (is_source)
        g_ptr_array_add(modules, g_strdup(ws_path_base(path)));
}

/* A template or Cython's source counts too. */
static void add_source(WsReleaseFile *file, const WsMember *member)
{
    const char *name = ws_path_base(member->name);
    if (!strstr(name, ".py"))
        return;
    char *folder = ws_path_parent(member->name);
    g_hash_table_add(file->sources, g_strdup(member->name));
    find_list(file->folders, g_strdup(ws_path_base(folder)));
    g_ptr_array_add(find_list(file->folders, g_strdup(name)), folder);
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
        (file->is_sdist ? add_source : add_module)(file, member);
    return file;
}

void ws_release_file_free(WsReleaseFile *file)
{
    if (!file)
        return;
    g_free(file->file_name);
    ws_wheel_name_free(file->name);
    g_free(file->version);
    g_array_unref(file->systems);
    g_free(file->requires_python);
    g_ptr_array_unref(file->requirements);
    g_ptr_array_unref(file->open_keys);
    g_hash_table_unref(file->packages);
    g_hash_table_unref(file->sources);
    g_hash_table_unref(file->folders);
    g_free(file);
}

static const WsReleaseFile *find_usual_requirements(const GPtrArray *wheels)
{
    g_autoptr(GHashTable) by_text = ws_index_new();
    const GPtrArray *most = NULL;
    WS_EACH (WsReleaseFile, wheel, wheels) {
        g_autofree char *text = ws_strings_join(wheel->requirements, "\n");
        ws_index_add(by_text, text, wheel);
        const GPtrArray *alike = g_hash_table_lookup(by_text, text);
        if (!most || alike->len > most->len)
            most = alike;
    }
    return most ? most->pdata[0] : NULL;
}

/* A job that lacks the tag computes a development version, or something that is no version at all.
 * Neither must outrank the release. */
static guint rank_version(const char *version)
{
    g_autofree char *normal = ws_version_normalize(version);
    return !normal ? 0 : strstr(normal, ".dev") ? 1 : 2;
}

static bool outranks(const char *version, const char *other)
{
    int order = WS_COMPARE(rank_version(version), rank_version(other));
    return order ? order > 0 : !ws_version_satisfies(other, ">=", version);
}

/* Builds such as +cpu and +cu128 belong to one release. */
static GPtrArray *list_newest(const GPtrArray *files)
{
    g_autoptr(GHashTable) by_version = ws_index_new();
    g_autofree char *newest = NULL;
    WS_EACH (WsReleaseFile, file, files) {
        g_autofree char *version = g_strndup(file->version, strcspn(file->version, "+"));
        bool is_new = !g_hash_table_contains(by_version, version);
        ws_index_add(by_version, version, file);
        if (!newest || (is_new && outranks(version, newest))) {
            g_free(newest);
            newest = g_steal_pointer(&version);
        }
    }
    return g_ptr_array_ref(g_hash_table_lookup(by_version, newest));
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
    WsSiblings siblings = {g_ptr_array_ref(wheels), find_usual_requirements(wheels),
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
    WsRelease release = {baseline, list_newest(files),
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
    g_ptr_array_unref(release->files);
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
