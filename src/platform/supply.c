#include "platform/supply.h"

#include "wheel/scheme.h"
#include "wheel/version.h"

#define MOST_FOLLOWED 1000 /* requirements on companions and providers, which bring more */
#define LONGEST_PROJECT 64
#define MOST_NAME_BYTES 8192

typedef struct {
    WsSupply *supply;
    WsEnvironment environment;
    WsDemand demand;
    GHashTable *followed; /* a set of requirements, each with its extras and versions */
} Walk;

static void follow_all(Walk *walk, const GPtrArray *texts, const GPtrArray *extras, bool is_sure);

/* PyQt6-Qt6 installs into PyQt6, and apache-tvm-ffi into tvm_ffi. */
static void index_unknown(WsSupply *supply, const WsRequirement *requirement)
{
    const char *project = requirement->project;
    if (!requirement->is_url && !strstr(requirement->versions, "=="))
        g_hash_table_add(supply->unpinned, g_strdup(project));
    for (gsize i = 0; i < LONGEST_PROJECT && (i == 0 || project[i - 1]); i++) {
        if (project[i] && project[i] != '_')
            continue;
        char *start = g_strndup(project, i);
        if (!project[i] || !g_hash_table_contains(supply->unknown, start))
            g_hash_table_insert(supply->unknown, start, g_strdup(project));
        else
            g_free(start);
        if (project[i] && strchr(project + i + 1, '_'))
            g_hash_table_insert(supply->unknown, g_strdup(project + i + 1), g_strdup(project));
    }
}

/* Of the requirements that only some Pythons have, it is enough that one admits the companion. */
static void judge(const Walk *walk, WsCompanion *companion, const WsRequirement *requirement,
                  bool is_sure)
{
    if (walk->demand == WS_DEMAND_NONE)
        return;
    bool is_admitted = ws_requirement_admits(requirement, companion->wheel->name->version);
    if (is_admitted && companion->demand == WS_DEMAND_NONE)
        g_clear_pointer(&companion->conflict, g_free);
    if (!is_admitted && !companion->conflict && (is_sure || companion->demand == WS_DEMAND_NONE))
        companion->conflict = ws_specifiers_normalize(requirement->versions);
    if (is_admitted || is_sure)
        companion->demand = MAX(companion->demand, walk->demand);
}

static void follow(Walk *walk, const WsRequirement *requirement, bool is_sure)
{
    WsSupply *supply = walk->supply;
    bool is_optional = walk->demand == WS_DEMAND_EXTRA;
    supply->has_preloader |= !is_optional && ws_provider_preloads(requirement->project);
    g_autoptr(GPtrArray) texts = NULL;
    WS_EACH_IN_ARRAY (WsCompanion, companion, supply->companions) {
        if (!g_str_equal(companion->project, requirement->project))
            continue;
        judge(walk, companion, requirement, is_sure);
        if (!texts)
            texts = ws_headers_get_all(companion->wheel->metadata, "Requires-Dist");
    }
    if (!texts) {
        texts = ws_strings_new();
        if (!is_optional && supply->names->len < MOST_NAME_BYTES)
            g_string_append_printf(supply->names, "%.*s ", LONGEST_PROJECT, requirement->project);
        if (!ws_provider_look_up(requirement, is_optional, supply->providers, texts) &&
            !is_optional)
            index_unknown(supply, requirement);
    }
    if (texts->len > 0 && g_hash_table_size(walk->followed) < MOST_FOLLOWED &&
        g_hash_table_add(walk->followed, ws_requirement_normalize(requirement)))
        follow_all(walk, texts, requirement->extras, is_sure);
}

static void follow_all(Walk *walk, const GPtrArray *texts, const GPtrArray *extras, bool is_sure)
{
    WsEnvironment environment = walk->environment;
    environment.extras = extras;
    WS_EACH (const char, text, texts) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(text);
        if (requirement && ws_requirement_applies(requirement, environment, true))
            follow(walk, requirement,
                   is_sure && ws_requirement_applies(requirement, environment, false));
    }
}

static void follow_wheel(Walk *walk, const WsWheel *wheel, WsDemand demand)
{
    g_autoptr(GPtrArray) texts = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    g_autoptr(GPtrArray) none = ws_strings_new();
    walk->demand = demand;
    follow_all(walk, texts, demand == WS_DEMAND_EXTRA ? NULL : none, demand == WS_DEMAND_ALWAYS);
}

static void clear_companion(void *pointer)
{
    WsCompanion *companion = pointer;
    g_free(companion->project);
    g_free(companion->conflict);
}

/* As platform.machine() spells it. */
static const char *name_machine(const WsArch *arch)
{
    return arch == &ws_windows_amd64   ? "AMD64"
           : arch == &ws_windows_arm64 ? "ARM64"
           : arch == &ws_windows_x86   ? "x86"
                                       : arch->name;
}

WsSupply *ws_supply_new(const WsWheel *wheel, const GPtrArray *companions, const WsArch *arch)
{
    WsSupply *supply = g_new(WsSupply, 1);
    *supply = (WsSupply){
        .companions = ws_array_new(sizeof(WsCompanion), clear_companion),
        .providers = g_ptr_array_new_with_free_func((GDestroyNotify)ws_provider_free),
        .unknown = ws_table_new(g_free),
        .unpinned = ws_table_new(NULL),
        .names = g_string_new(NULL),
    };
    if (!arch)
        return supply;
    WS_EACH (const WsWheel, other, companions)
        g_array_append_vals(supply->companions,
                            &(WsCompanion){other, ws_project_normalize(other->name->project)}, 1);
    g_autoptr(GHashTable) followed = ws_table_new(NULL);
    Walk walk = {supply,
                 {name_machine(arch), ws_wheel_python_minor(wheel), .os = arch->os},
                 .followed = followed};
    follow_wheel(&walk, wheel, WS_DEMAND_ALWAYS);
    /* That a companion is not required is one fault, and what it requires is not another. */
    WS_EACH_IN_ARRAY (const WsCompanion, companion, supply->companions)
        if (companion->demand == WS_DEMAND_NONE)
            follow_wheel(&walk, companion->wheel, WS_DEMAND_NONE);
    g_hash_table_remove_all(followed);
    follow_wheel(&walk, wheel, WS_DEMAND_EXTRA);
    return supply;
}

void ws_supply_free(WsSupply *supply)
{
    g_array_unref(supply->companions);
    g_ptr_array_unref(supply->providers);
    g_hash_table_unref(supply->unknown);
    g_hash_table_unref(supply->unpinned);
    g_string_free(supply->names, true);
    g_free(supply);
}

const WsProvider *ws_supply_provider(const WsSupply *supply, const char *soname, bool with_extras)
{
    WS_EACH (const WsProvider, provider, supply->providers)
        if ((with_extras || !provider->is_optional) && ws_globs_match(provider->libraries, soname))
            return provider;
    return NULL;
}

const char *ws_supply_guess(const WsSupply *supply, const char *soname, const char *folder)
{
    const char *text = folder ? folder : soname + (g_str_has_prefix(soname, "lib") ? 3 : 0);
    g_autofree char *start = g_strndup(text, strcspn(text, "./"));
    g_autofree char *name = ws_project_normalize(start);
    const char *project = g_hash_table_lookup(supply->unknown, name);
    /* Only one project has a given .libs folder, and it may be the wheel's own. */
    if (project && g_str_has_prefix(text + strlen(start), ".libs") && !g_str_equal(project, name))
        return NULL;
    /* libmkl_rt is mkl's, libcudf is libcudf-cu12's, and libarrow is pyarrow's. */
    static const char *const prefixes[] = {"", "lib", "py"};
    for (guint i = 0; !folder && !project && i < G_N_ELEMENTS(prefixes); i++) {
        g_autofree char *word =
            g_strdup_printf("%s%.*s", prefixes[i], (int)strcspn(name, "_"), name);
        project = g_hash_table_lookup(supply->unknown, word);
    }
    return project && !ws_provider_is_known(soname) ? project : NULL;
}

bool ws_supply_may_define(const WsSupply *supply, const char *symbol)
{
    g_auto(GStrv) start =
        ws_text_capture("(?:_Z[A-Z]*\\d+)?_*([A-Za-z][a-z]{2,}|[A-Z]{3}).*", symbol);
    WS_EACH (const WsProvider, provider, supply->providers)
        if (!provider->is_optional && ws_provider_preloads(provider->project))
            return true;
    if (!start)
        return false;
    g_autofree char *word = g_ascii_strdown(start[1], -1);
    return strstr(supply->names->str, word) != NULL;
}
