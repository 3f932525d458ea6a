#include "change/shrink/offers.h"

#include "binary/gpu/code.h"
#include "change/shrink/steps.h"
#include "platform/library.h"
#include "platform/target.h"
#include "wheel/scheme.h"

#define MOST_PATTERNS_TRIED 64
#define PLAIN_NAME "[\\w.+/-]+"

static void free_offer(void *pointer)
{
    WsOffer *offer = pointer;
    g_ptr_array_unref(offer->options);
    g_free(offer->cost);
    g_free(offer);
}

/* Lends its options, which start as `words`. */
static GPtrArray *offer(GPtrArray *offers, WsStep step, const char *words, const char *cost)
{
    WsOffer new = {step, *words ? ws_strings_split(words, " ") : ws_strings_new(), g_strdup(cost)};
    g_ptr_array_add(offers, g_memdup2(&new, sizeof new));
    return new.options;
}

/* Patterns that a test program's name suggests, the widest first: its folder, the programs that are
 * named like it, and itself. Empty for any other member. */
static GPtrArray *suggest_patterns(const WsMember *member)
{
    GPtrArray *patterns = ws_strings_new();
    if (!member->binary || member->binary->kind != WS_BINARY_PROGRAM ||
        !ws_scheme_is_site(ws_scheme_of(member->name, NULL)) ||
        !ws_text_matches(PLAIN_NAME, member->name))
        return patterns;
    g_auto(GStrv) folder = ws_text_capture("((?:.*?/)??g?tests?)/.*", member->name);
    g_auto(GStrv) starts = ws_text_capture("((?:.*/)?test_)[^/]*", member->name);
    g_auto(GStrv) ends = ws_text_capture("(.*/)?[^/]*((?:_t|T)ests?)", member->name);
    if (folder)
        ws_strings_add(patterns, "%s", folder[1]);
    if (starts)
        ws_strings_add(patterns, "%s*", starts[1]);
    if (ends)
        ws_strings_add(patterns, "%s*%s", ends[1], ends[2]);
    if (patterns->len > 0)
        ws_strings_add(patterns, "%s", member->name);
    return patterns;
}

/* As --remove has it: a pattern takes what lies below a matching folder too. */
static bool removes(const char *pattern, const char *name)
{
    g_autofree char *below = g_strconcat(pattern, "/*", NULL);
    return ws_glob_matches(pattern, name) || ws_glob_matches(below, name);
}

static bool removes_only_programs(const WsWheel *wheel, const char *pattern)
{
    WS_EACH (const WsMember, member, wheel->members)
        if (!(member->binary && member->binary->kind == WS_BINARY_PROGRAM) &&
            removes(pattern, member->name))
            return false;
    return true;
}

static void offer_removal(GPtrArray *offers, const WsWheel *wheel)
{
    g_autoptr(GPtrArray) taken = ws_strings_new();
    g_autoptr(GPtrArray) tried = ws_strings_new();
    g_autoptr(GPtrArray) members = ws_wheel_members_by_size(wheel, true);
    WS_EACH (const WsMember, member, members) {
        g_autoptr(GPtrArray) patterns = suggest_patterns(member);
        WS_EACH (const char, pattern, patterns) {
            if (!ws_strings_contain(tried, pattern) && tried->len < MOST_PATTERNS_TRIED) {
                ws_strings_add(tried, "%s", pattern);
                if (removes_only_programs(wheel, pattern))
                    ws_strings_add(taken, "%s", pattern);
            }
            if (ws_strings_contain(taken, pattern))
                break;
        }
    }
    if (taken->len == 0)
        return;
    ws_strings_sort(taken);
    GPtrArray *options = offer(offers, WS_STEP_REMOVE, "",
                               "Programs named like tests go; see that nothing runs them");
    WS_EACH (const char, pattern, taken)
        ws_strings_add(options, "remove=%s", pattern);
}

static int compare_numbers(const void *a, const void *b)
{
    return WS_COMPARE(*(const guint *)a, *(const guint *)b);
}

/* Those of `targets`, in order and each once. Says whether some PTX serves later ones. */
static bool list_generations(const GArray *targets, GArray *generations)
{
    bool has_ptx = false;
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets) {
        g_auto(GStrv) group = ws_text_capture("(sm|compute)_([1-9]\\d\\d?)([af]?)", target->name);
        guint generation = group ? (guint)g_ascii_strtoull(group[2], NULL, 10) : 0;
        if (group && !g_array_binary_search(generations, &generation, compare_numbers, NULL))
            g_array_sort(g_array_append_val(generations, generation), compare_numbers);
        has_ptx |= group && g_str_equal(group[1], "compute") && !*group[3];
    }
    return has_ptx;
}

static void offer_fewer_gpus(GPtrArray *offers, const GArray *targets)
{
    g_autoptr(GArray) generations = ws_array_new(sizeof(guint), NULL);
    bool has_ptx = list_generations(targets, generations);
    const guint *all = (const guint *)generations->data;
    for (guint first = 1; first < generations->len && offers->len < WS_MOST_OFFERS; first++) {
        if (all[first] / 10 == all[first - 1] / 10)
            continue;
        g_autoptr(GPtrArray) gpus = ws_strings_new();
        for (guint i = first; i < generations->len; i++)
            ws_strings_add(gpus, "%u.%u", all[i] / 10, all[i] % 10);
        g_autofree char *list = ws_strings_join(gpus, ",");
        g_autofree char *cost =
            g_strdup_printf("GPUs before %s lose their machine code", (const char *)gpus->pdata[0]);
        ws_strings_add(offer(offers, WS_STEP_PRUNE, "prune-gpu", cost), "cuda-arch=%s%s", list,
                       has_ptx ? "+PTX" : "");
    }
}

GPtrArray *ws_shrink_offers(const WsWheel *wheel, const char *cuda_arch)
{
    WsPlatform platform = ws_wheel_platform(wheel);
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    bool needs_waiver = false;
    WS_EACH (const WsMember, member, wheel->members) {
        if (!ws_platform_runs(platform, member->binary) ||
            ws_binary_is_gpu_vendors(member->binary, member->name))
            continue;
        ws_gpu_targets_add(targets, member->binary->gpu_targets);
        g_autoptr(WsRepack) repack = ws_repack_new(member->content, member->binary->sections, NULL);
        needs_waiver |= repack && ws_zstd_needs_newer_driver(member->binary, repack);
    }

    GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
    offer(offers, WS_STEP_DEFLATE, "zip-compression-level=12",
          "Users lose nothing, but it is slow to write");
    if (!needs_waiver)
        offer(offers, WS_STEP_COMPRESS, "compress-gpu", "GPU code takes a little longer to load");
    offer(offers, WS_STEP_STRIP, "split-debug=debug",
          "A debugger needs that folder to show source lines");
    offer(offers, WS_STEP_DEDUPE, "dedupe", "A library can no longer be opened by a copy's name");
    offer(offers, WS_STEP_STRIP, "strip-debug", "A debugger shows no source lines");
    offer(offers, WS_STEP_STRIP, "strip",
          "Backtraces and profiles name only the exported functions");
    offer_removal(offers, wheel);
    if (needs_waiver)
        offer(offers, WS_STEP_COMPRESS, "compress-gpu ignore=gpu-driver",
              "Users need a driver of CUDA 12.4 (R550) or later");
    if (cuda_arch)
        ws_strings_add(offer(offers, WS_STEP_PRUNE, "prune-gpu", "Other GPUs lose their code"),
                       "cuda-arch=%s", cuda_arch);
    else
        offer_fewer_gpus(offers, targets);
    return offers;
}
