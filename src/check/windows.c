/* The rule about Microsoft's runtimes. */
#include "platform/windows.h"
#include "check/audit.h"

#define FIRST_WITH_SECOND_RUNTIME 9
#define FIRST_WITH_CONSTANT_MUTEX WS_VERSION_LEVEL(14, 40)

static bool comes_with_python(const WsTree *tree, const char *name)
{
    bool has_second = !tree->python_minor || tree->python_minor >= FIRST_WITH_SECOND_RUNTIME;
    return g_str_equal(name, "vcruntime140.dll") ||
           (has_second && g_str_equal(name, "vcruntime140_1.dll"));
}

/* Since Visual C++ 14.40 nothing sets a std::mutex up at run time, and older runtimes crash on it.
 */
static bool is_too_old(const WsBinary *runtime, const WsBinary *user)
{
    return runtime->sdk < FIRST_WITH_CONSTANT_MUTEX && user->sdk >= FIRST_WITH_CONSTANT_MUTEX &&
           ws_binary_imports(user, "_Mtx_lock") && !ws_binary_imports(user, "_Mtx_init_in_situ");
}

static void check_runtime(WsAudit *audit, const WsObject *user, const WsDependency *dependency,
                          bool is_program)
{
    const char *name = dependency->name;
    const WsObject *copy = ws_dependency_found(dependency);
    if (copy && g_str_has_prefix(name, "msvcp140") && !g_str_has_prefix(name, "msvcp140_") &&
        is_too_old(copy->binary, user->binary))
        ws_report(audit, user->member_name, "its std::mutex needs a newer runtime than %s",
                  copy->member_name);
    if (!ws_windows_is_redistributable(name) ||
        (!is_program && comes_with_python(audit->tree, name)))
        return;
    if (!copy)
        ws_report(audit, user->member_name,
                  "the binary needs %s, which a fresh Windows installation lacks", name);
    else if (!is_program && copy->wheel == audit->in.wheel)
        ws_report(audit, user->member_name, "the binary loads %s, which other wheels then use too",
                  copy->member_name);
}

static void check_runtimes(WsAudit *audit)
{
    if (ws_audit_os(audit) != WS_OS_WINDOWS)
        return;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsLinkMap, map, audit->maps)
        WS_EACH (const WsMapEntry, entry, map->entries)
            if (entry->object->wheel == audit->in.wheel && g_hash_table_add(seen, entry->object))
                WS_EACH_IN_ARRAY (const WsDependency, dependency, entry->dependencies)
                    if (!dependency->is_optional)
                        check_runtime(audit, entry->object, dependency,
                                      ws_object_is_program(map->entry_point));
}

const WsRule ws_rule_msvc_runtime = {
    "msvc-runtime",
    WS_SEVERITY_WARNING,
    "A Visual C++ runtime is not bundled, not renamed, or too old",
    "CPython brings vcruntime140.dll for its own process, but not msvcp140.dll, vcomp140.dll or "
    "concrt140.dll. Most machines have them from the Visual C++ Redistributable, and on the others "
    "the import fails. A process has one DLL of each name, so a copy that keeps its name serves "
    "every wheel that is imported later, however old it is. One from before 14.40 crashes on the "
    "std::mutex of a later compiler.",
    "bundle the compiler's own runtime, under a new name, with `delvewheel repair`",
    check_runtimes,
    WS_RULE_MERGES,
};
