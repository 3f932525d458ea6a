#include "change/shrink/offers.h"

#include "binary/gpu/driver.h"
#include "change/shrink/steps.h"
#include "platform/library.h"
#include "platform/target.h"
#include "wheel/scheme.h"

#define GENERATIONS 200
#define MOST_PATTERNS_TRIED 64
#define SPLIT_DEBUG "split-debug=debug"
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
    GPtrArray *options =
        offer(offers, WS_STEP_REMOVE, "",
              "Programs named like tests are removed; make sure that nothing runs them");
    WS_EACH (const char, pattern, taken)
        ws_strings_add(options, "remove=%s", pattern);
}

/* What the wheel's own binaries have. */
typedef struct {
    bool is_needed[GENERATIONS]; /* some container has nothing earlier for this GPU */
    bool is_spare[GENERATIONS];  /* some container has */
    bool has_ptx;                /* that serves later GPUs */
    bool needs_newer_driver;
    bool has_build_id;
} Survey;

static void survey_binary(Survey *survey, const WsMember *member)
{
    survey->has_build_id |= member->binary->build_id != NULL;
    g_autoptr(WsRepack) repack =
        ws_binary_is_from_gpu_vendor(member->binary, member->name)
            ? NULL
            : ws_repack_new(member->content, member->binary->sections, NULL);
    if (!repack)
        return;
    survey->needs_newer_driver |= ws_zstd_needs_newer_driver(member->binary, repack);
    WS_EACH_FATBIN_ENTRY (entry, repack) {
        WsCudaTarget code = entry->target;
        if (fatbin->fault || code.kind == WS_CUDA_LTO || code.generation >= GENERATIONS)
            continue;
        (ws_fatbin_has_stand_in(fatbin, code) ? survey->is_spare
                                              : survey->is_needed)[code.generation] = true;
        survey->has_ptx |= code.kind == WS_CUDA_PTX && !code.suffix;
    }
}

static void offer_pruning(GPtrArray *offers, const Survey *survey, guint first, const char *cost)
{
    g_autoptr(GPtrArray) gpus = ws_strings_new();
    for (guint gpu = first; gpu < GENERATIONS; gpu++)
        if (survey->is_needed[gpu])
            ws_strings_add(gpus, "%u.%u", gpu / 10, gpu % 10);
    g_autofree char *list = ws_strings_join(gpus, ",");
    ws_strings_add(offer(offers, WS_STEP_PRUNE, "prune-gpu", cost), "cuda-arch=%s%s", list,
                   survey->has_ptx ? "+PTX" : "");
}

static void offer_fewer_gpus(GPtrArray *offers, const Survey *survey)
{
    bool has_spare = false;
    for (guint gpu = 0; gpu < GENERATIONS; gpu++)
        has_spare |= survey->is_spare[gpu] && !survey->is_needed[gpu];
    if (has_spare)
        offer_pruning(offers, survey, 0,
                      "Other GPUs run the code for an earlier one, which may be slower or lack "
                      "their features");
    for (guint gpu = 0, last = 0; gpu < GENERATIONS && offers->len < WS_MOST_OFFERS; gpu++) {
        if (!survey->is_needed[gpu])
            continue;
        g_autofree char *cost =
            g_strdup_printf("%sGPUs before %u.%u lose their machine code",
                            has_spare ? "The same, and " : "", gpu / 10, gpu % 10);
        if (last && gpu / 10 != last / 10)
            offer_pruning(offers, survey, gpu, cost);
        last = gpu;
    }
}

GPtrArray *ws_shrink_offers(const WsWheel *wheel, const char *cuda_arch)
{
    WsPlatform platform = ws_wheel_platform(wheel);
    Survey survey = {0};
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_platform_runs(platform, member->binary))
            survey_binary(&survey, member);

    GPtrArray *offers = g_ptr_array_new_with_free_func(free_offer);
    offer(offers, WS_STEP_DEFLATE, "zip-compression-level=12",
          "Users lose nothing, but the wheel takes longer to write");
    if (!survey.needs_newer_driver)
        offer(offers, WS_STEP_COMPRESS, "compress-gpu", "GPU code takes a little longer to load");
    offer(offers, WS_STEP_STRIP, SPLIT_DEBUG, "A debugger needs that folder to show source lines");
    offer(offers, WS_STEP_DEDUPE, "dedupe", "A library can no longer be opened by a copy's name");
    offer(offers, WS_STEP_STRIP, "strip-debug", "A debugger shows no source lines");
    offer(offers, WS_STEP_STRIP, "strip",
          "Backtraces and profiles name only the exported functions");
    offer_removal(offers, wheel);
    if (survey.needs_newer_driver)
        offer(offers, WS_STEP_COMPRESS, "compress-gpu ignore=gpu-driver",
              "Users need a driver of CUDA 12.4 (R550) or later");
    if (cuda_arch)
        ws_strings_add(offer(offers, WS_STEP_PRUNE, "prune-gpu", "Other GPUs lose their code"),
                       "cuda-arch=%s", cuda_arch);
    else
        offer_fewer_gpus(offers, &survey);
    WS_EACH (WsOffer, each, offers)
        if (each->step == WS_STEP_STRIP && survey.has_build_id)
            each->safeguard = SPLIT_DEBUG;
    return offers;
}
