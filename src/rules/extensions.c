#include "rules/extensions.h"

#include "base/path.h"

#include <string.h>

typedef bool (*FitsFunc)(const WsMember *member, const void *data);

typedef struct {
    const char *python;
    const char *abi;
    const WsArch *arch;
} Interpreter;

static const char *suffix_of(const WsMember *member)
{
    return strchr(ws_path_base(member->name), '.');
}

static char *module_of(const WsMember *member)
{
    const char *file_name = ws_path_base(member->name);
    return g_strndup(file_name, strcspn(file_name, "."));
}

/* The first build of each module that has none that fits. */
static GPtrArray *find_misfits(const WsWheel *wheel, FitsFunc fits, const void *data)
{
    g_autoptr(GHashTable) settled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) doubtful = g_ptr_array_new();
    WS_EACH (WsMember, member, wheel->members) {
        if (!member->binary || !ws_binary_is_extension(member->binary, member->name))
            continue;
        if (fits(member, data))
            g_hash_table_add(settled, module_of(member));
        else
            g_ptr_array_add(doubtful, member);
    }
    GPtrArray *misfits = g_ptr_array_new();
    WS_EACH (WsMember, member, doubtful)
        if (g_hash_table_add(settled, module_of(member)))
            g_ptr_array_add(misfits, member);
    return misfits;
}

static bool fits_platform(const WsMember *member, const void *platform)
{
    return ws_platform_runs(*(const WsPlatform *)platform, member->binary);
}

const WsMember *ws_find_stranded_extension(const WsWheel *wheel, WsPlatform platform)
{
    g_autoptr(GPtrArray) misfits = find_misfits(wheel, fits_platform, &platform);
    return misfits->len ? misfits->pdata[0] : NULL;
}

/* Python names the machine as a GNU triplet does: ".cpython-311-x86_64-linux-gnu.so". */
static bool names_machine(const char *suffix, const WsArch *arch)
{
    g_autofree char *machine =
        g_strdup_printf("-%.*s-", (int)strcspn(arch->triplet, "-"), arch->triplet);
    return !strstr(suffix, "-linux-") || strstr(suffix, machine);
}

static bool fits_interpreter(const WsMember *member, const void *data)
{
    const Interpreter *interpreter = data;
    const char *suffix = suffix_of(member);
    if (g_str_has_prefix(suffix, ".abi3."))
        return !g_str_has_prefix(interpreter->abi, "pypy") &&
               !g_str_has_suffix(interpreter->abi, "t");
    if (!g_str_has_prefix(suffix, ".cpython-"))
        return true;
    bool has_abi = !g_str_equal(interpreter->abi, "none");
    const char *wanted = has_abi ? interpreter->abi : interpreter->python;
    const char *version = suffix + strlen(".cpython-");
    g_autofree char *found =
        g_strdup_printf("cp%.*s", (int)strcspn(version, has_abi ? "-." : "-.m"), version);
    return g_str_equal(found, wanted) && names_machine(suffix, interpreter->arch);
}

static bool check_interpreter(WsAudit *audit, const Interpreter *interpreter)
{
    /* Such a wheel names no Python, and its code may well choose among builds or do without. */
    bool is_lenient = g_str_equal(interpreter->abi, "none") &&
                      !ws_tag_cpython_minor(interpreter->python) &&
                      audit->in.occasion != WS_OCCASION_RETAG;
    g_autoptr(GPtrArray) misfits = find_misfits(audit->in.wheel, fits_interpreter, interpreter);
    WS_EACH (const WsMember, member, misfits)
        ws_report_as(audit, is_lenient ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR, member->name,
                     "not every Python that takes %s-%s on %s imports a module that ends in %s",
                     interpreter->python, interpreter->abi, interpreter->arch->name,
                     suffix_of(member));
    return misfits->len == 0;
}

void ws_check_extension_suffixes(WsAudit *audit)
{
    const WsWheelName *name = audit->in.wheel->name;
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON])
        WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
            if (audit->platform.arch &&
                !check_interpreter(audit, &(Interpreter){python, abi, audit->platform.arch}))
                return;
}
