#include "platform/minimum.h"

#include "binary/demangle.h"
#include "platform/exports.h"
#include "platform/macos.h"
#include "platform/policy.h"
#include "platform/target.h"

#define FIRST_WITH_HWCAPS 33
/* Before it, a versioned symbol that its library lacks is fatal, even if it is weak. */
#define FIRST_TO_SEARCH_ON 30

typedef struct {
    const WsWheel *wheel;
    WsPlatform platform;
    WsSystemLibraries loaded; /* by any of its files */
    GHashTable *libraries;    /* the names that its files may be needed by */
    GHashTable *exports;      /* of all its files; NULL until a symbol is in doubt */
} Survey;

static void G_GNUC_PRINTF(3, 4)
    raise_minimum(WsMinimum *minimum, guint level, const char *format, ...)
{
    if (level <= minimum->level)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_free(minimum->reason);
    minimum->level = level;
    minimum->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

static const char *symbol_at_version(const WsBinary *binary, const char *version)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
        if (g_strcmp0(symbol->version, version) == 0)
            return symbol->name;
    return NULL;
}

/* The version of a library that comes with the wheel asks nothing of the system. */
static bool is_from_system(WsPlatform platform, const char *soname)
{
    return ws_policy_library_level(platform.libc, soname) != WS_LEVEL_NONE &&
           !ws_policy_is_loader(soname);
}

static void weigh_versions(WsMinimum *minimum, const WsBinary *binary, WsPlatform platform)
{
    if (platform.libc != WS_LIBC_GLIBC)
        return;
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs) {
        guint level = ws_policy_version_level(platform.arch, need->version);
        if (level <= minimum->level || need->is_weak != minimum->is_weak ||
            !is_from_system(platform, need->file))
            continue;
        const char *mangled = symbol_at_version(binary, need->version);
        g_autofree char *symbol = mangled ? ws_demangle(mangled) : NULL;
        raise_minimum(minimum, level, "%s %s%s%s from %s", need->is_weak ? "would use" : "needs",
                      symbol ? symbol : "", symbol ? "@" : "", need->version, need->file);
    }
}

static void weigh_libraries(WsMinimum *minimum, const WsBinary *binary, WsPlatform platform)
{
    g_autoptr(GPtrArray) allowed = ws_strings_new();
    WS_EACH (const char, soname, binary->needed)
        if (is_from_system(platform, soname))
            ws_strings_add_once(allowed, soname);
    WS_EACH (const char, soname, allowed) {
        raise_minimum(minimum, ws_policy_library_level(platform.libc, soname), "needs %s", soname);
        WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports)
            if (!symbol->is_weak)
                raise_minimum(minimum, ws_policy_symbol_level(platform.libc, soname, symbol->name),
                              "needs %s from %s", symbol->name, soname);
    }
}

static bool is_exported(Survey *survey, const char *name)
{
    if (!survey->exports) {
        survey->exports = g_hash_table_new(ws_hash_text, g_str_equal);
        WS_EACH (const WsMember, member, survey->wheel->members)
            if (ws_platform_runs(survey->platform, member->binary) &&
                member->binary->kind == WS_BINARY_LIBRARY)
                WS_EACH_IN_ARRAY (const WsSymbol, symbol, member->binary->exports)
                    g_hash_table_add(survey->exports, (char *)symbol->name);
    }
    return g_hash_table_contains(survey->exports, name);
}

/* Only a table tells the age of such a symbol. One that no later system would provide either, or
 * that a library from elsewhere might, is left to the rules, which know what is loaded with what.
 */
static void weigh_unversioned(WsMinimum *minimum, const WsBinary *binary, Survey *survey)
{
    WS_EACH (const char, name, binary->needed)
        if (!ws_system_loads(survey->platform.libc, name) &&
            !g_hash_table_contains(survey->libraries, name))
            return;
    WsSystemLibraries loaded =
        survey->loaded | ws_system_at_start(binary->kind == WS_BINARY_PROGRAM);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports) {
        if (symbol->is_weak || symbol->is_unused || symbol->version)
            continue;
        WsSystemSymbol found = ws_system_find(survey->platform, loaded, symbol->name, NULL);
        if (found.level <= minimum->level || found.level == WS_LEVEL_NONE ||
            is_exported(survey, symbol->name))
            continue;
        g_autofree char *name = ws_demangle(symbol->name);
        raise_minimum(minimum, found.level, "needs %s %s %s", name,
                      found.unloaded ? "without linking" : "from",
                      found.unloaded ? found.unloaded : found.library);
    }
}

static bool is_needed_weakly(const WsBinary *binary, const WsSymbol *symbol)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        if (need->version == symbol->version && need->file == symbol->file)
            return need->is_weak;
    return false;
}

/* A library may have a version, and not have this symbol in it. */
static void weigh_versioned(WsMinimum *minimum, const WsBinary *binary, const Survey *survey)
{
    WsPlatform platform = survey->platform;
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports) {
        WsSystemLibraries own = symbol->file ? ws_system_loads(platform.libc, symbol->file) : 0;
        if (!own || symbol->is_unused || minimum->level > WS_NEWEST_TABLE)
            continue;
        own |= ws_system_at_start(binary->kind == WS_BINARY_PROGRAM);
        guint level = ws_system_find(platform, own, symbol->name, symbol->version).level;
        if (level > FIRST_TO_SEARCH_ON) {
            guint later =
                ws_system_find(platform, own | survey->loaded, symbol->name, symbol->version).level;
            level = MAX(FIRST_TO_SEARCH_ON, symbol->is_weak ? 0 : later);
        }
        /* What the loader itself exports is no policy's business. */
        if (level <= minimum->level || ws_policy_is_loader(symbol->file) ||
            is_needed_weakly(binary, symbol))
            continue;
        g_autofree char *name = ws_demangle(symbol->name);
        raise_minimum(minimum, level, "needs %s@%s from %s", name, symbol->version, symbol->file);
    }
}

/* The "x86-64-v3" of lib/glibc-hwcaps/x86-64-v3/liba.so, if there is also a lib/liba.so for the
 * processors and loaders that do not look there; else NULL. */
static char *hwcaps_of(const Survey *survey, const WsMember *member)
{
    static const char folder[] = "/glibc-hwcaps/";
    const char *at = g_strrstr(member->name, folder);
    const char *slash = at ? strchr(at + strlen(folder), '/') : NULL;
    if (!slash || survey->platform.libc != WS_LIBC_GLIBC)
        return NULL;
    g_autofree char *name =
        g_strdup_printf("%.*s%s", (int)(at - member->name), member->name, slash);
    const WsMember *baseline = ws_wheel_find(survey->wheel, name);
    at += strlen(folder);
    return baseline && ws_platform_runs(survey->platform, baseline->binary)
               ? g_strndup(at, (gsize)(slash - at))
               : NULL;
}

static void weigh_python(WsMinimum *minimum, const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports) {
        if (minimum->level != WS_LEVEL_NONE && (g_str_has_prefix(symbol->name, "PyFPE_") ||
                                                g_str_has_prefix(symbol->name, "PyUnicodeUCS2_"))) {
            raise_minimum(minimum, WS_LEVEL_NONE,
                          "needs %s, which is missing from most Python builds", symbol->name);
            minimum->python_symbol = symbol->name;
        }
    }
}

static void clear_minimum(void *minimum)
{
    g_free(((WsMinimum *)minimum)->reason);
}

static int compare_minimums(const void *a, const void *b)
{
    return WS_COMPARE(((const WsMinimum *)b)->level, ((const WsMinimum *)a)->level);
}

static void weigh(GArray *minimums, const WsMember *member, Survey *survey, guint allowed_isa_level)
{
    const WsBinary *binary = member->binary;
    WsPlatform platform = survey->platform;
    g_autofree char *hwcaps = hwcaps_of(survey, member);
    WsMinimum minimum = {member, hwcaps ? FIRST_WITH_HWCAPS : 0};
    weigh_versions(&minimum, binary, platform);
    weigh_libraries(&minimum, binary, platform);
    if (platform.libc == WS_LIBC_GLIBC)
        weigh_versioned(&minimum, binary, survey);
    weigh_unversioned(&minimum, binary, survey);
    weigh_python(&minimum, binary);
    guint assured = hwcaps && ws_glob_matches("x86-64-v[2-4]", hwcaps)
                        ? (guint)g_ascii_digit_value(hwcaps[strlen("x86-64-v")])
                        : 0;
    if (binary->x86_isa_level > MAX(assured, allowed_isa_level))
        raise_minimum(&minimum, WS_LEVEL_NONE, "needs an x86-64-v%u processor",
                      binary->x86_isa_level);
    WsMinimum weak = {member, minimum.level, .is_weak = true};
    weigh_versions(&weak, binary, platform);
    if (minimum.reason)
        g_array_append_val(minimums, minimum);
    if (weak.reason)
        g_array_append_val(minimums, weak);
}

static void weigh_for_macos(GArray *minimums, const WsMember *member, WsPlatform platform)
{
    const WsBinary *binary = ws_binary_slice(member->binary, platform.arch);
    if (!ws_platform_runs(platform, binary))
        return;
    WsMinimum minimum = {member};
    guint stated = binary->minimum_system;
    raise_minimum(&minimum, stated, "is built for macOS %u.%u", stated / 100, stated % 100);
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, binary->imports) {
        guint level = symbol->is_weak ? 0 : ws_macos_symbol_level(symbol->file, symbol->name);
        g_autofree char *name = level > minimum.level ? ws_demangle(symbol->name) : NULL;
        raise_minimum(&minimum, level, "needs %s from the libc++ of macOS %u.%u", name, level / 100,
                      level % 100);
    }
    if (minimum.reason)
        g_array_append_val(minimums, minimum);
}

GArray *ws_wheel_minimums(const WsWheel *wheel, WsPlatform platform, guint allowed_isa_level)
{
    g_autoptr(GHashTable) libraries = g_hash_table_new(ws_hash_text, g_str_equal);
    Survey survey = {wheel, platform, 0, libraries};
    WS_EACH (const WsMember, member, wheel->members) {
        if (!ws_platform_runs(platform, member->binary))
            continue;
        g_hash_table_add(libraries, (char *)ws_path_base(member->name));
        WS_EACH (const char, name, member->binary->needed)
            survey.loaded |= ws_system_loads(platform.libc, name);
    }
    GArray *minimums = ws_array_new(sizeof(WsMinimum), clear_minimum);
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_platform_os(platform) == WS_OS_MACOS)
            weigh_for_macos(minimums, member, platform);
        else if (ws_platform_os(platform) == WS_OS_LINUX &&
                 ws_platform_runs(platform, member->binary))
            weigh(minimums, member, &survey, allowed_isa_level);
    g_clear_pointer(&survey.exports, g_hash_table_unref);
    g_array_sort(minimums, compare_minimums);
    return minimums;
}

char *ws_minimum_describe(const WsMinimum *minimum, WsPlatform platform)
{
    const char *family = platform.libc == WS_LIBC_MUSL ? "musllinux" : "manylinux";
    if (minimum->python_symbol)
        return g_strdup_printf("%s is missing from most Python builds, so no %s tag allows it",
                               minimum->python_symbol, family);
    if (minimum->level == WS_LEVEL_NONE)
        return g_strdup_printf("the binary %s, which no %s tag allows", minimum->reason, family);
    g_autofree char *tag = ws_platform_format(platform);
    if (platform.arch->os == WS_OS_MACOS)
        return g_strdup_printf("the binary %s, and the tag allows %u.%u", minimum->reason,
                               platform.level / 100, platform.level % 100);
    platform.level = minimum->level;
    g_autofree char *first = ws_platform_format(ws_platform_round_up(platform));
    return g_strdup_printf("the binary %s, which %s allows and %s does not", minimum->reason, first,
                           tag);
}

WsPlatform ws_platform_best(WsPlatform platform, const GArray *minimums)
{
    platform.level = minimums->len ? g_array_index(minimums, WsMinimum, 0).level : 0;
    return ws_platform_round_up(platform);
}
