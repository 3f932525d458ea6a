/* Rules about files that the loader finds and then refuses, or that do harm once loaded. */
#include "base/cursor.h"
#include "check/audit.h"
#include "platform/library.h"
#include "platform/loader/imports.h"
#include "platform/policy.h"

/* The most that dlopen grants under each of glibc 2.17, 2.28 and 2.36, in a fresh process. */
#define STATIC_TLS_BYTES 1696
#define STATIC_TLS_ALIGNMENT 64
#define MOST_TLS_USERS 64 /* whose needs are added up, each with all the others */

#define GLIBC_WITH_RELR 36

static bool is_dlopened(const WsLinkMap *map)
{
    return !ws_object_is_program(map->entry_point);
}

/* A library that nothing loads may be optional, or meant for LD_PRELOAD. */
static WsSeverity severity_of(const WsAudit *audit, const WsLinkMap *map)
{
    return ws_audit_is_essential(audit, map) ? WS_SEVERITY_ERROR : WS_SEVERITY_WARNING;
}

/* A static program relocates itself, and one for Android has that system's loader. */
static bool is_loaded_by_libc(const WsLinkMap *map)
{
    const char *interpreter = map->entry_point->binary->interpreter;
    return is_dlopened(map) || (interpreter && g_str_has_prefix(ws_path_base(interpreter), "ld"));
}

/* Says whether it has reported the file. */
typedef bool JudgeFunc(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry);

/* Judges the wheel's files in each process that loads them, until one finds a fault. */
static void judge_loaded_files(WsAudit *audit, JudgeFunc *judge)
{
    g_autoptr(GHashTable) reported = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH (const WsMapEntry, entry, map->entries)
            if (entry->object->wheel == audit->in.wheel && is_loaded_by_libc(map) &&
                !g_hash_table_contains(reported, entry->object) && judge(audit, map, entry))
                g_hash_table_add(reported, entry->object);
}

static int compare_tls_bytes(const void *a, const void *b)
{
    return WS_COMPARE((*(const WsObject *const *)b)->binary->tls_bytes,
                      (*(const WsObject *const *)a)->binary->tls_bytes);
}

/* One initial-exec reference, from any file, puts all of a library's variables in static TLS. Lends
 * those libraries. `imports` remembers the references of each file. */
static GPtrArray *list_static_tls(const WsLinkMap *map, GHashTable *imports)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsMapEntry, entry, map->entries) {
        const WsBinary *binary = entry->object->binary;
        GPtrArray *references = g_hash_table_lookup(imports, binary);
        if (!references) {
            g_hash_table_insert(imports, (WsBinary *)binary, references = g_ptr_array_new());
            WS_EACH_IN_ARRAY (WsSymbol, symbol, binary->imports)
                if (symbol->is_initial_exec)
                    g_ptr_array_add(references, symbol);
        }
        if (binary->features & WS_FEATURE_INITIAL_EXEC)
            g_hash_table_add(owners, entry->object);
        WS_EACH (const WsSymbol, symbol, references)
            g_hash_table_add(owners, (WsObject *)ws_link_map_bind(map, entry, symbol));
    }
    GPtrArray *objects = g_ptr_array_new();
    WS_EACH (const WsMapEntry, entry, map->entries)
        if (g_hash_table_contains(owners, entry->object))
            g_ptr_array_add(objects, entry->object);
    return objects;
}

/* Why the loader has no room for these libraries' variables, or NULL. */
static char *find_tls_fault(WsLibc libc, const GPtrArray *objects)
{
    if (libc == WS_LIBC_MUSL)
        return g_strdup("the library has initial-exec TLS, which musl's dlopen refuses");
    guint64 total = 0;
    WS_EACH (const WsObject, object, objects) {
        if (object->binary->tls_alignment > STATIC_TLS_ALIGNMENT)
            return g_strdup_printf("static TLS is aligned to over the %d bytes that glibc allows",
                                   STATIC_TLS_ALIGNMENT);
        total +=
            ws_round_up(MIN(object->binary->tls_bytes, G_MAXUINT32), object->binary->tls_alignment);
    }
    return total <= STATIC_TLS_BYTES ? NULL
                                     : g_strdup_printf("dlopen needs %" G_GUINT64_FORMAT
                                                       " bytes of static TLS, and glibc has %d",
                                                       total, STATIC_TLS_BYTES);
}

static void report_static_tls(WsAudit *audit, const WsLinkMap *map, GPtrArray *objects,
                              GHashTable *blamed)
{
    g_ptr_array_sort(objects, compare_tls_bytes);
    g_autofree char *fault = find_tls_fault(audit->platform.libc, objects);
    WsObject *largest = objects->pdata[0];
    if (!fault || !g_hash_table_add(blamed, largest))
        return;
    const WsObject *own = largest->wheel == audit->in.wheel ? largest : map->entry_point;
    WsFinding *finding =
        ws_report_as(audit, severity_of(audit, map), own->member_name, "%s", fault);
    WS_EACH (const WsObject, object, objects)
        if (objects->len > 1 || object != own)
            ws_finding_explain(finding, "%" G_GUINT64_FORMAT " bytes in %s",
                               object->binary->tls_bytes, ws_path_base(object->path));
}

/* A module shares the room with those that its package imports before it. The largest user takes
 * the blame, once, however many modules load it. */
static void check_static_tls(WsAudit *audit)
{
    g_autoptr(GHashTable) blamed = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) imports =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GPtrArray) users = g_ptr_array_new();
    WS_EACH (WsLinkMap, map, audit->maps) {
        g_autoptr(GPtrArray) objects = list_static_tls(map, imports);
        if (!is_dlopened(map) || objects->len == 0)
            continue;
        report_static_tls(audit, map, objects, blamed);
        if (users->len < MOST_TLS_USERS)
            g_ptr_array_add(users, map);
    }
    if (g_hash_table_size(blamed) > 0)
        return;
    g_autoptr(WsImports) order = ws_imports_new(audit->in.wheel, users);
    WS_EACH (const WsLinkMap, map, users) {
        g_autoptr(GPtrArray) objects = list_static_tls(map, imports);
        g_autoptr(GPtrArray) before = ws_imports_before(order, map->entry_point);
        WS_EACH (const WsLinkMap, earlier, before) {
            g_autoptr(GPtrArray) more = list_static_tls(earlier, imports);
            WS_EACH (WsObject, object, more)
                if (!g_ptr_array_find(objects, object, NULL))
                    g_ptr_array_add(objects, object);
        }
        report_static_tls(audit, map, objects, blamed);
    }
}

const WsRule ws_rule_static_tls = {
    "static-tls",
    WS_SEVERITY_ERROR,
    "An import needs more static TLS than the loader has",
    "Thread-local variables of the initial-exec model need room that is set aside when the process "
    "starts. For all that dlopen loads, musl sets none aside, and glibc about 1,700 bytes. The "
    "rule adds up what one import loads, with the modules that __init__.py imports first. "
    "Allocators such as jemalloc and mimalloc are the usual cause. "
    "Programs are exempt, and a library that no module loads gets a warning.",
    "compile with -ftls-model=global-dynamic, and turn off the allocator's initial-exec option",
    check_static_tls,
};

/* The first level of each C library's tags that has it. */
static const struct {
    WsFeature feature;
    guint glibc, musl;
    const char *what;
} features[] = {
    {WS_FEATURE_IFUNC, 0, WS_LEVEL_NONE, "indirect functions (IFUNC)"},
    {WS_FEATURE_SIZE_RELOCATION, 18, WS_LEVEL_NONE, "relocations of a symbol's size"},
    {WS_FEATURE_FOREIGN_PACKING, WS_LEVEL_NONE, WS_LEVEL_NONE, "Android or CREL relocations"},
    {WS_FEATURE_REL, WS_LEVEL_NONE, 0, "relocations without addends (-z rel)"},
};

static bool needs_version(const WsBinary *binary, const char *version)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        if (g_str_equal(need->version, version))
            return true;
    return false;
}

/* With the version that marks it, tag-floor reports it. Without, old loaders skip the relocations,
 * and new ones refuse a file that could have had the version. */
static const char *find_relr_fault(WsPlatform platform, const WsBinary *binary)
{
    if (!(binary->features & WS_FEATURE_RELR) || needs_version(binary, "GLIBC_ABI_DT_RELR"))
        return NULL;
    if (platform.libc == WS_LIBC_MUSL)
        return platform.level < 2 ? "the binary has DT_RELR, and crashes before musl 1.2.4" : NULL;
    if (platform.level < GLIBC_WITH_RELR)
        return "the binary has DT_RELR, and crashes before glibc 2.36";
    return binary->version_needs->len > 0 && ws_strings_contain(binary->needed, "libc.so.6")
               ? "the binary has DT_RELR without GLIBC_ABI_DT_RELR, which glibc refuses"
               : NULL;
}

/* A library of the system that this file would be the first to ask for. Every Python has two. */
static const char *find_unloaded_system_library(const WsLinkMap *map, const WsMapEntry *entry)
{
    WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies) {
        const char *name = dependency->name;
        bool is_loaded = ws_policy_is_loader(name) ||
                         (is_dlopened(map) &&
                          (g_str_equal(name, "libc.so.6") || g_str_equal(name, "libm.so.6")));
        for (guint i = 0; !is_loaded && map->entries->pdata[i] != entry; i++)
            is_loaded = ws_map_entry_find(map->entries->pdata[i], name) != NULL;
        if (dependency->kind == WS_DEPENDENCY_SYSTEM && !is_loaded)
            return name;
    }
    return NULL;
}

static char *find_feature_fault(WsPlatform platform, const WsLinkMap *map, const WsMapEntry *entry)
{
    const WsBinary *binary = entry->object->binary;
    bool is_musl = platform.libc == WS_LIBC_MUSL;
    for (guint i = 0; i < G_N_ELEMENTS(features); i++) {
        guint first = is_musl ? features[i].musl : features[i].glibc;
        if ((binary->features & features[i].feature) && platform.level < first)
            return g_strdup_printf("the binary has %s, which %s%s lacks", features[i].what,
                                   first == WS_LEVEL_NONE ? "" : "the tag's ",
                                   ws_libc_name(platform.libc));
    }
    if (!is_musl && (binary->features & WS_FEATURE_NO_DLOPEN) && is_dlopened(map))
        return g_strdup("the library was linked with -z nodlopen, so dlopen refuses it");
    const char *name = !is_musl && (binary->features & WS_FEATURE_NO_DEFAULT_FOLDERS)
                           ? find_unloaded_system_library(map, entry)
                           : NULL;
    return name ? g_strdup_printf("-z nodefaultlib keeps the loader from finding %s", name)
                : g_strdup(find_relr_fault(platform, binary));
}

static bool judge_features(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry)
{
    g_autofree char *fault = find_feature_fault(audit->platform, map, entry);
    const char *member = entry->object->member_name;
    if (fault)
        ws_report_as(audit, severity_of(audit, map), member, "%s", fault);
    else if (audit->platform.libc == WS_LIBC_MUSL &&
             (entry->object->binary->features & WS_FEATURE_RELR))
        /* The libraries of the musllinux_1_2 image have it, even libgcc_s. */
        ws_report_as(audit, ws_library_is_hashed(member) ? WS_SEVERITY_NOTE : WS_SEVERITY_WARNING,
                     member, "the binary has DT_RELR, and crashes before musl 1.2.4 (Alpine 3.18)");
    else
        return false;
    return true;
}

static void check_features(WsAudit *audit)
{
    if (ws_audit_os(audit) == WS_OS_MACOS)
        ws_check_dyld_repeats(audit);
    else
        judge_loaded_files(audit, judge_features);
}

const WsRule ws_rule_loader_feature = {
    "loader-feature",
    WS_SEVERITY_ERROR,
    "A binary has relocations or flags that the loader refuses",
    "musl has no indirect functions, which target_clones also makes. Packed relocations need glibc "
    "2.36 or musl 1.2.4; an older loader skips them, and the process crashes. Under musllinux_1_2 "
    "that is a warning, since no tag can ask for 1.2.4, and a note for a bundled library, since "
    "those of the build image have them. glibc obeys -z nodlopen and -z nodefaultlib. A library "
    "that no module or program loads gets a warning. dyld refuses a repeated search path or "
    "dependency in a file built with SDK 26 or later; in an older one, which macOS 15.4 refused "
    "too, that is a warning.",
    "build without that feature; for DT_RELR, link with -Wl,-z,nopack-relative-relocs; on macOS, "
    "remove a repeat with `install_name_tool -delete_rpath`",
    check_features,
};

static bool judge_float_mode(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry)
{
    const char *change = entry->object->binary->float_mode_change;
    return is_dlopened(map) && change &&
           ws_report_as(audit, severity_of(audit, map), entry->object->member_name,
                        "loading the library makes the process %s", change);
}

static void check_float_mode(WsAudit *audit)
{
    judge_loaded_files(audit, judge_float_mode);
}

const WsRule ws_rule_float_mode = {
    "float-mode",
    WS_SEVERITY_ERROR,
    "An import changes the floating-point mode",
    "Given -ffast-math or -Ofast, GCC before 13 and Clang before 19 link crtfastmath.o into a "
    "library. Its constructor turns on flush-to-zero, which changes the results of all other code "
    "in that thread and in those that it starts. The rule recognises that constructor on x86-64 "
    "and aarch64, and those of -mpc32 and -mpc64. Programs are exempt, and a library that no "
    "module loads gets a warning.",
    "leave -ffast-math, -Ofast and -funsafe-math-optimizations out of the command that links",
    check_float_mode,
};

static bool judge_driver(WsAudit *audit, const WsLinkMap *map, const WsMapEntry *entry)
{
    const WsObject *object = entry->object;
    return entry->parent && ws_library_is_gpu_driver(ws_object_soname(object)) &&
           ws_report_as(audit, severity_of(audit, map), object->member_name,
                        "the library is part of the GPU driver, and works with only one release");
}

static void check_drivers(WsAudit *audit)
{
    bool has_any = false;
    WS_EACH (const WsObject, object, audit->tree->objects)
        has_any |= ws_library_is_gpu_driver(ws_object_soname(object));
    if (has_any)
        judge_loaded_files(audit, judge_driver);
}

const WsRule ws_rule_driver_bundled = {
    "driver-bundled",
    WS_SEVERITY_ERROR,
    "The wheel loads its own copy of a driver's library",
    "libcuda and its like must match the kernel module on the user's machine. A bundled copy, "
    "under a hash or not, is the build machine's or a stub, so the GPU cannot be used. A copy that "
    "no file of the wheel loads is exempt.",
    "repair the original wheel with `wheelseal repair`, which leaves the driver to the system",
    check_drivers,
};

/* Libraries of one SONAME are loaded once, so that is the key. The value describes it. */
static void add_runtimes(const WsLinkMap *map, GHashTable *runtimes)
{
    WS_EACH (const WsMapEntry, loaded, map->entries) {
        const WsObject *object = loaded->object;
        const char *maker = ws_library_openmp_runtime(object->binary, object->path);
        if (maker && (object != map->entry_point || ws_object_is_entry_point(object)))
            g_hash_table_insert(runtimes, (char *)ws_object_soname(object),
                                g_strdup_printf("%s is %s's", ws_object_label(object), maker));
    }
    WS_EACH_DEPENDENCY (dependent, dependency, map)
        if (dependency->kind != WS_DEPENDENCY_FOUND &&
            (dependency->kind != WS_DEPENDENCY_SYSTEM ||
             dependent->object->binary->os == WS_OS_WINDOWS) &&
            ws_library_is_openmp(dependency->name) &&
            !g_hash_table_contains(runtimes, dependency->name))
            g_hash_table_insert(runtimes, dependency->name,
                                g_strdup_printf("%s comes from outside the wheel, for %s",
                                                dependency->name,
                                                ws_object_label(dependent->object)));
}

static void report_runtimes(WsAudit *audit, const char *program, GHashTable *runtimes)
{
    if (g_hash_table_size(runtimes) < 2)
        return;
    WsFinding *finding = ws_report(audit, program, "%u OpenMP runtimes would share one process",
                                   g_hash_table_size(runtimes));
    GHashTableIter each;
    g_hash_table_iter_init(&each, runtimes);
    for (void *description = NULL; g_hash_table_iter_next(&each, NULL, &description);)
        ws_finding_explain(finding, "%s", (const char *)description);
    ws_strings_sort(finding->details);
}

static void find_openmp_conflicts(WsAudit *audit)
{
    g_autoptr(GHashTable) in_python =
        g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, g_free);
    g_autoptr(GHashTable) in_program =
        g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, g_free);
    WS_EACH (const WsLinkMap, map, audit->maps) {
        add_runtimes(map, ws_object_is_program(map->entry_point) ? in_program : in_python);
        report_runtimes(audit, map->entry_point->member_name, in_program);
        g_hash_table_remove_all(in_program);
    }
    report_runtimes(audit, NULL, in_python);
}

const WsRule ws_rule_openmp_conflict = {
    "openmp-conflict",
    WS_SEVERITY_WARNING,
    "More than one OpenMP runtime would be loaded",
    "Each runtime starts its own threads and keeps its own settings, so the process runs too many "
    "threads or only one, and Intel's may abort. Runtimes in the wheel and in --with wheels are "
    "known by their symbols. Copies that have one SONAME are loaded once, and count as one.",
    "link everything against one runtime; `wheelseal repair --keep-name libgomp` lets wheels share "
    "it",
    find_openmp_conflicts,
};
