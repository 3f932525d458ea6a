#include "check/extensions.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"

#include <string.h>

typedef bool (*FitsFunc)(const WsMember *member, const void *data);

typedef struct {
    const char *python;
    const char *abi;
    WsPlatform platform;
} Interpreter;

static const char *suffix_of(const WsMember *member)
{
    return strchr(ws_path_base(member->name), '.');
}

/* "demo/_core" */
static char *module_of(const WsMember *member)
{
    return g_strndup(member->name, (gsize)(suffix_of(member) - member->name));
}

/* A file that only Python's build would name so counts, whatever is in it. */
static bool is_module(const WsAudit *audit, const WsMember *member)
{
    if (member->binary && member->binary->kind == WS_BINARY_LIBRARY)
        return ws_binary_is_extension(member->binary, member->name);
    bool was_examined = audit->platform.arch && audit->in.mode != WS_AUDIT_RESEAL &&
                        !member->damage && !member->elf_fault;
    return was_examined && g_str_has_suffix(member->name, ".so") &&
           ws_text_matches("\\.(abi3t?|(cpython-|pypy)\\d[^.]*)\\.so", suffix_of(member));
}

/* The first build of each module that has none that fits. */
static GArray *find_misfits(const WsAudit *audit, FitsFunc fits, const void *data)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) names = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    WS_EACH (WsMember, member, audit->in.wheel->members) {
        if (!is_module(audit, member))
            continue;
        if (fits(member, data)) {
            char *module = module_of(member);
            g_hash_table_add(names, g_strdup(ws_path_base(module)));
            g_hash_table_add(settled, module);
        } else {
            g_ptr_array_add(doubtful, member);
        }
    }
    GArray *misfits = ws_array_new(sizeof(WsMisfit), NULL);
    WS_EACH (WsMember, member, doubtful) {
        char *module = module_of(member);
        WsMisfit misfit = {member, g_hash_table_contains(names, ws_path_base(module))};
        if (g_hash_table_add(settled, module))
            g_array_append_val(misfits, misfit);
    }
    return misfits;
}

static bool fits_platform(const WsMember *member, const void *platform)
{
    return ws_platform_runs(*(const WsPlatform *)platform, member->binary);
}

WsMisfit ws_find_foreign_extension(const WsAudit *audit, WsPlatform platform)
{
    g_autoptr(GArray) misfits = find_misfits(audit, fits_platform, &platform);
    WsMisfit worst = {0};
    WS_EACH_IN_ARRAY (const WsMisfit, misfit, misfits)
        if (!worst.member || (worst.has_namesake && !misfit->has_namesake))
            worst = *misfit;
    return worst;
}

/* `system` is what follows the version, as "-x86_64-linux-gnu.so". Python long said gnu on musl
 * too. */
static bool names_platform(const char *system, WsPlatform platform)
{
    const char *triplet = platform.arch->triplet;
    g_autofree char *start = g_strdup_printf("-%.*s-linux-", (int)strcspn(triplet, "-"), triplet);
    return *system != '-' || (g_str_has_prefix(system, start) &&
                              (platform.libc == WS_LIBC_MUSL || !strstr(system, "musl")));
}

static bool fits_interpreter(const WsMember *member, const void *data)
{
    const Interpreter *interpreter = data;
    const char *suffix = suffix_of(member);
    if (g_str_has_prefix(suffix, ".abi3."))
        return !g_str_has_prefix(interpreter->abi, "pypy") &&
               !g_str_has_suffix(interpreter->abi, "t");
    if (g_str_has_prefix(suffix, ".pypy"))
        return g_str_has_prefix(interpreter->python, "pp");
    if (!g_str_has_prefix(suffix, ".cpython-"))
        return true;
    bool has_abi = !g_str_equal(interpreter->abi, "none");
    const char *wanted = has_abi ? interpreter->abi : interpreter->python;
    const char *version = suffix + strlen(".cpython-");
    g_autofree char *found =
        g_strdup_printf("cp%.*s", (int)strcspn(version, has_abi ? "-." : "-.m"), version);
    return g_str_equal(found, wanted) &&
           names_platform(version + strcspn(version, "-."), interpreter->platform);
}

static bool check_interpreter(WsAudit *audit, const Interpreter *interpreter)
{
    /* Such a wheel names no Python, and its code may well choose among builds or do without. */
    bool is_lenient = g_str_equal(interpreter->abi, "none") &&
                      !ws_tag_cpython_minor(interpreter->python) &&
                      audit->in.mode != WS_AUDIT_RETAG;
    g_autoptr(GArray) misfits = find_misfits(audit, fits_interpreter, interpreter);
    WS_EACH_IN_ARRAY (const WsMisfit, misfit, misfits)
        ws_report_as(audit,
                     is_lenient || misfit->has_namesake ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR,
                     misfit->member->name,
                     "not every Python that accepts %s-%s on %s imports a module that ends in %s",
                     interpreter->python, interpreter->abi, interpreter->platform.arch->name,
                     suffix_of(misfit->member));
    return misfits->len == 0;
}

void ws_check_extension_suffixes(WsAudit *audit)
{
    const WsWheelName *name = audit->in.wheel->name;
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (audit->platform.arch &&
                !check_interpreter(audit, &(Interpreter){python, abi, audit->platform}))
                return;
}
