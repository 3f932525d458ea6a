/* Decides what stays of the wheel's own CUDA code, and refuses what would cost a user more than was
 * asked for. */
#include "binary/gpu/code.h"
#include "binary/gpu/driver.h"
#include "change/shrink/steps.h"
#include "platform/library.h"

#include <inttypes.h>

typedef struct {
    const WsShrinkRequest *request;
    WsPlan *plan;
    GArray *wanted;   /* WsCudaTarget; NULL unless it prunes */
    GPtrArray *edits; /* WsOperation: those that have a repack */
} Planner;

static const WsBinary *binary_of(const Planner *planner, const WsOperation *edit)
{
    return ws_wheel_find(planner->request->wheel, edit->member)->binary;
}

static bool file_has_code(const WsRepack *repack, WsCudaTarget wanted)
{
    WS_EACH_FATBIN_ENTRY (entry, repack)
        if (ws_cuda_serves(entry->target, wanted))
            return true;
    return false;
}

static bool has_code(const Planner *planner, WsCudaTarget wanted)
{
    WS_EACH (const WsOperation, edit, planner->edits)
        if (file_has_code(edit->repack, wanted))
            return true;
    return false;
}

static char *list_targets(const Planner *planner)
{
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    WS_EACH (const WsOperation, edit, planner->edits)
        ws_gpu_targets_add(targets, binary_of(planner, edit)->gpu_targets);
    return ws_gpu_targets_summarize(targets, 20);
}

static bool require_code(const Planner *planner, WsCudaTarget wanted, GError **error)
{
    if (has_code(planner, wanted))
        return true;
    g_autofree char *targets = list_targets(planner);
    if (!*targets)
        return ws_refuse(error, &ws_rule_gpu_code_lost,
                         "no Linux binary of the wheel's own has CUDA code; leave out --prune-gpu");
    guint major = wanted.generation / 10, minor = wanted.generation % 10;
    if (wanted.kind == WS_CUDA_PTX)
        return ws_refuse(error, &ws_rule_gpu_code_lost,
                         "the wheel's own code has no PTX for %u.%u or earlier, but has %s; for "
                         "that GPU and no later one, write %u.%u in --cuda-arch",
                         major, minor, targets, major, minor);
    return ws_refuse(error, &ws_rule_gpu_code_lost,
                     "the wheel's own code has nothing that runs on %u.%u, but has %s; correct "
                     "--cuda-arch",
                     major, minor, targets);
}

static bool require_no_loss(const Planner *planner, const WsFatbin *fatbin, GError **error)
{
    WS_EACH_IN_ARRAY (const WsCudaTarget, wanted, planner->wanted) {
        guint gpu = ws_fatbin_find_loss(fatbin, *wanted);
        g_autofree char *name = gpu ? ws_cuda_target_name(*wanted) : NULL;
        if (gpu)
            return ws_refuse(error, &ws_rule_gpu_code_lost,
                             "%u.%u would lose its code in the fatbin at offset %#" PRIx64
                             ", which has no PTX for %s; add that GPU to --cuda-arch, or ask for "
                             "no PTX",
                             gpu / 10, gpu % 10, fatbin->extent.offset, name);
    }
    return true;
}

/* `idle` counts the containers that have nothing for any wanted GPU. */
static void report_gaps(const Planner *planner, const WsOperation *edit, guint idle)
{
    g_autoptr(GPtrArray) lacking = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsCudaTarget, wanted, planner->wanted)
        if (edit->repack->fatbins->len > 0 && !file_has_code(edit->repack, *wanted))
            g_ptr_array_add(lacking, ws_cuda_target_name(*wanted));
    g_autofree char *names = ws_strings_join(lacking, ", ");
    if (lacking->len > 0)
        ws_plan_report(planner->plan, &ws_rule_gpu_code_missing, edit->member,
                       "none of the binary's GPU code runs on %s", names);
    else if (idle > 0)
        ws_plan_report_as(planner->plan, &ws_rule_gpu_code_missing, WS_SEVERITY_NOTE, edit->member,
                          "%u of %u fatbins have no code for these GPUs, so each keeps one object "
                          "for another GPU, which `check --cuda-arch` will report",
                          idle, edit->repack->fatbins->len);
}

static bool prune(const Planner *planner, const WsOperation *edit, GError **error)
{
    const GArray *fatbins = edit->repack->fatbins;
    guint idle = 0;
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, fatbins) {
        if (fatbin->fault)
            continue;
        idle += !ws_fatbin_prune(fatbin, planner->wanted);
        if (!require_no_loss(planner, fatbin, error))
            return ws_fail_within(error, edit->member);
    }
    report_gaps(planner, edit, idle);
    return true;
}

/* Any driver that runs CUDA 13 reads zstd. Code from any CUDA 12 runs on the driver of 12.0. */
static bool is_of_cuda_13(const WsBinary *binary, const WsRepack *repack)
{
    WS_EACH (const char, name, binary->needed) {
        g_autofree char *unhashed = ws_library_unhashed(name);
        if (ws_text_matches("libcudart\\.so\\.(1[3-9]|[2-9]\\d)(\\.\\d+)*", unhashed))
            return true;
    }
    WS_EACH_FATBIN_ENTRY (entry, repack)
        if (ws_fatbin_entry_is_of_cuda_13(entry))
            return true;
    return false;
}

bool ws_zstd_needs_newer_driver(const WsBinary *binary, const WsRepack *repack)
{
    return ws_repack_weight(repack) > 0 && !is_of_cuda_13(binary, repack);
}

/* The waiver is heeded here, so that the refusal comes before the work. */
static bool compress(const Planner *planner, const WsOperation *edit, GError **error)
{
    edit->repack->compresses = true;
    if (!ws_zstd_needs_newer_driver(binary_of(planner, edit), edit->repack))
        return true;
    if (!ws_rule_is_waived(&ws_rule_gpu_driver, planner->request->rules->ignore, edit->member))
        return ws_refuse(error, &ws_rule_gpu_driver,
                         "%s is not known to need CUDA 13, so its users may have a driver from "
                         "before CUDA 12.4 (R550), which cannot read zstd; if none has, add "
                         "--ignore %s",
                         edit->member, ws_rule_gpu_driver.id);
    ws_plan_report(planner->plan, &ws_rule_gpu_driver, edit->member,
                   "the binary now needs a driver of CUDA 12.4 or later");
    return true;
}

static bool find_containers(const Planner *planner, GHashTable *edits, GError **error)
{
    guint64 count = 0;
    WS_EACH (const WsMember, member, planner->request->wheel->members) {
        WsOperation *edit = g_hash_table_lookup(edits, member);
        if (!edit)
            continue;
        if (ws_binary_is_from_gpu_vendor(member->binary, member->name)) {
            if (member->binary->gpu_targets->len > 0)
                ws_plan_note(planner->plan, "keep", member->name,
                             "a GPU vendor's library, which is left unchanged");
            continue;
        }
        edit->repack = ws_repack_new(member->content, member->binary->sections, error);
        if (!edit->repack)
            return ws_fail_within(error, member->name);
        g_ptr_array_add(planner->edits, edit);
        count += edit->repack->entry_count;
        if (!ws_require_count("the wheel", count, WS_MAX_GPU_ENTRIES, "GPU code objects", error))
            return false;
    }
    return true;
}

bool ws_plan_gpu_code(const WsShrinkRequest *request, GHashTable *edits, WsPlan *plan,
                      GError **error)
{
    const WsShrinkOptions *options = request->options;
    if (!options->prune_gpu && !options->compress_gpu)
        return true;
    g_autoptr(GArray) wanted =
        options->prune_gpu ? ws_cuda_parse_wanted(request->rules->cuda_arch, error) : NULL;
    g_autoptr(GPtrArray) gpu_edits = g_ptr_array_new();
    Planner planner = {request, plan, wanted, gpu_edits};
    if ((options->prune_gpu && !wanted) || !find_containers(&planner, edits, error))
        return false;
    for (guint i = 0; wanted && i < wanted->len; i++)
        if (!require_code(&planner, g_array_index(wanted, WsCudaTarget, i), error))
            return false;
    WS_EACH (const WsOperation, edit, gpu_edits)
        if ((wanted && !prune(&planner, edit, error)) ||
            (options->compress_gpu && !compress(&planner, edit, error)))
            return false;
    return true;
}
