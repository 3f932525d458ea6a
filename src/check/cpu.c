/* The rule about instructions that the user's processor may lack. */
#include "binary/demangle.h"
#include "check/audit.h"

#define MOST_PRODUCTS 4
#define LONGEST_NAME 64

static WsSeverity judge(const WsStartup *startup, const WsCpuUse *use)
{
    WsStartKind kind = ws_startup_kind(startup, use);
    if (kind == WS_START_VARIANT)
        return WS_SEVERITY_NOTE;
    bool is_doubtful = startup->family->doubtful & WS_BIT(use->extension);
    return use->is_certain && kind == WS_START_ALWAYS && !is_doubtful ? WS_SEVERITY_ERROR
                                                                      : WS_SEVERITY_WARNING;
}

static char *name_function(const WsCpuFunction *function)
{
    if (!function->name)
        return g_strdup_printf("%#" G_GINT64_MODIFIER "x", function->address);
    g_autofree char *name = ws_demangle(function->name);
    return g_strdup_printf("%.*s%s", LONGEST_NAME, name, strlen(name) > LONGEST_NAME ? "..." : "");
}

/* "start -> init -> count in libb.so": a file is named where it is not that of the call before. */
static void explain_calls(WsFinding *finding, const WsCpuUse *use)
{
    g_autoptr(GPtrArray) calls = ws_strings_new();
    const char *file = use->file;
    WS_EACH_IN_ARRAY (const WsCpuFunction, function, use->calls) {
        g_autofree char *name = name_function(function);
        bool is_elsewhere = !g_str_equal(function->file, file);
        file = function->file;
        ws_strings_add(calls, "%s%s%s", name, is_elsewhere ? " in " : "", is_elsewhere ? file : "");
    }
    g_autofree char *last =
        name_function(&g_array_index(use->calls, WsCpuFunction, use->calls->len - 1));
    g_autofree char *chain = ws_strings_join(calls, " -> ");
    ws_finding_explain(finding,
                       "the instruction is at %#" G_GINT64_MODIFIER "x, in the function %s",
                       use->address, last);
    ws_finding_explain(finding, "calls from %s: %s", use->start, chain);
}

/* `use` stands for all of `features`. */
static void report(WsAudit *audit, const WsCpuUse *use, WsCpuFeatures features)
{
    const WsStartup *startup = audit->startup;
    const WsCpuFamily *family = startup->family;
    g_autoptr(GPtrArray) titles = g_ptr_array_new();
    for (guint i = 0; i < family->extension_count; i++)
        if (features & WS_BIT(i))
            g_ptr_array_add(titles, (char *)family->extensions[i].title);
    g_autofree char *used = ws_strings_summarize(titles, 3);
    g_autofree char *processor = ws_cpu_describe(family, features);
    WsFinding *finding =
        ws_report_as(audit, judge(startup, use), use->file, "loading it %s %s, which needs %s",
                     use->is_certain ? "runs" : "may run", used, processor);

    explain_calls(finding, use);
    g_autoptr(GPtrArray) products = ws_cpu_products_lacking(family, features);
    g_autofree char *lacking = ws_strings_summarize(products, MOST_PRODUCTS);
    ws_finding_explain(finding, "processors that lack it: %s", lacking);
    ws_finding_explain(finding, "look in its build for -march=%s or later, or for -m%s=native",
                       processor, family == &ws_cpu_aarch64 ? "cpu" : "arch");
    if (ws_startup_kind(startup, use) == WS_START_PERHAPS)
        ws_finding_explain(finding,
                           "no module links to it, so the package may test the processor first");
    if (ws_startup_kind(startup, use) == WS_START_VARIANT)
        ws_finding_explain(
            finding, "the file's name suggests that the package loads it only on such a processor");
}

static void check_member(WsAudit *audit, const GPtrArray *uses, WsCpuFeatures allowed)
{
    const WsCpuFamily *family = audit->startup->family;
    for (guint milder = 0; milder <= WS_SEVERITY_ERROR; milder++) {
        WsSeverity severity = WS_SEVERITY_ERROR - milder;
        const WsCpuUse *first = NULL;
        WsCpuFeatures features = 0;
        WS_EACH (const WsCpuUse, use, uses) {
            WsCpuFeatures passed =
                allowed | (use->is_certain ? 0 : family->doubtful | family->deliberate);
            if (judge(audit->startup, use) != severity || passed & WS_BIT(use->extension))
                continue;
            first = first && first->is_certain >= use->is_certain ? first : use;
            features |= WS_BIT(use->extension);
        }
        if (first)
            report(audit, first, features);
        allowed |= features;
    }
}

static void check_features(WsAudit *audit)
{
    const WsCheckOptions *options = audit->in.options;
    const WsStartup *startup = audit->startup;
    if (!startup || (options->disable_isa_ext_check && startup->family == &ws_cpu_x86_64))
        return;
    WsCpuFeatures baseline = ws_cpu_baseline(startup->family, options->cpu_baseline);
    WS_EACH_NATIVE (member, audit)
        if (ws_startup_uses(startup, member->name))
            check_member(audit, ws_startup_uses(startup, member->name), baseline);
    if (startup->walk->is_cut_short)
        ws_report_as(audit, WS_SEVERITY_NOTE, NULL,
                     "too much code runs while loading for all of it to be analysed");
}

const WsRule ws_rule_cpu_feature = {
    "cpu-feature",
    WS_SEVERITY_ERROR,
    "Loading runs an instruction that some processors lack",
    "An aarch64 wheel must run on Armv8.0, which is all that a Raspberry Pi 4 has, and an x86_64 "
    "wheel must run without AVX. On such a processor the import dies of an illegal instruction, "
    "while the newer one that ran the tests shows nothing. The rule follows the code of "
    "constructors, init functions and the start of programs through the wheel's libraries. It is "
    "an error if no path avoids the extension, and a warning if only some paths use it and no CPU "
    "feature check comes before them. Code that first runs after the import is not seen.",
    "build that file without the flag, or choose its code at run time; if the wheel is meant for "
    "newer processors, say so with --cpu-baseline",
    check_features,
    WS_RULE_AFTER_WALK,
};
