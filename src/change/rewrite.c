#include "change/rewrite.h"

#include "binary/gpu/code.h"
#include "change/strip.h"

#include <inttypes.h>

typedef struct {
    const WsExecutor *executor;
    const GPtrArray *operations;
    GArray *rewrites; /* a WsRewrite for each */
    WsSpool *spool;
} Batch;

static void clear_debug_file(void *file)
{
    g_free(((WsDebugFile *)file)->path);
    ws_content_unref(((WsDebugFile *)file)->content);
}

GArray *ws_debug_files_new(void)
{
    return ws_array_new(sizeof(WsDebugFile), clear_debug_file);
}

static void clear_rewrite(void *rewrite)
{
    ws_content_unref(((WsRewrite *)rewrite)->debug_file);
    g_free(((WsRewrite *)rewrite)->relinked);
}

static bool repack(const Batch *batch, WsOperation *operation, WsRewrite *rewrite, GError **error)
{
    g_autoptr(WsContent) content =
        ws_repack_apply(operation->repack, operation->content, batch->executor->work, batch->spool,
                        batch->executor->repack_cache, error);
    rewrite->is_repacked = operation->repack->dropped + operation->repack->compressed > 0;
    if (!content || !rewrite->is_repacked)
        return content != NULL;
    WsBinary *binary = ws_binary_read_repacked(operation->binary, content, error);
    ws_operation_set_bytes(operation, g_steal_pointer(&content), binary);
    return binary != NULL;
}

/* One file after another, each on every thread: one library often has nearly all the GPU code. */
static bool repack_all(const Batch *batch, GError **error)
{
    guint64 total = 0;
    WS_EACH (const WsOperation, operation, batch->operations)
        if (operation->repack && operation->repack->compresses)
            total += ws_repack_weight(operation->repack);
    ws_work_begin(batch->executor->work, "compressing GPU code", total);
    WS_EACH (WsOperation, operation, batch->operations) {
        WsRewrite *rewrite = &g_array_index(batch->rewrites, WsRewrite, operation_index);
        if (operation->repack && !repack(batch, operation, rewrite, error))
            return ws_fail_within(error, operation->member);
    }
    return true;
}

static bool has_strip_work(const Batch *batch, const WsOperation *operation)
{
    return operation->debug_path ||
           (operation->strips && ws_strip_has_work(batch->executor->options, operation->binary));
}

static bool strip(const Batch *batch, WsOperation *operation, WsRewrite *rewrite, GError **error)
{
    const WsExecutor *executor = batch->executor;
    if (!has_strip_work(batch, operation))
        return true;
    if (operation->binary->has_payload) {
        rewrite->strip_harm = "would cut off the data at its end";
        return true;
    }
    g_autoptr(WsContent) debug_file = NULL;
    g_autoptr(WsContent) stripped = ws_strip(
        executor->options, operation->binary->arch, operation->content, executor->work->temp_dir,
        operation->debug_path && executor->debug_files ? &debug_file : NULL, error);
    if (!stripped)
        return false;
    ws_work_advance(executor->work, rewrite->old_size);
    WsBinary *binary = ws_binary_read_stripped(operation->binary, stripped);
    rewrite->is_stripped = binary != NULL;
    rewrite->strip_harm = binary ? NULL : "breaks it";
    if (!binary)
        return true;
    rewrite->had_debug_sections = operation->binary->debug_bytes > 0;
    /* Spooled, or a wheel of many small libraries would run out of descriptors. */
    ws_operation_set_bytes(operation, ws_spool_keep(batch->spool, stripped, error), binary);
    if (!operation->content || !debug_file)
        return operation->content != NULL;
    rewrite->debug_file = ws_spool_keep(batch->spool, debug_file, error);
    return rewrite->debug_file != NULL;
}

static bool relink(WsOperation *operation, WsRewrite *rewrite, GError **error)
{
    if (!operation->relink || ws_relink_is_empty(operation->relink))
        return true;
    WsRelinked result = {0};
    if (!ws_binary_relink(operation->binary, operation->content, operation->relink, &result, error))
        return ws_label_refusal(error, &ws_rule_relink_unsafe);
    rewrite->relinked = ws_relink_describe(operation->relink, operation->binary, false);
    if (operation->kind == WS_OP_EDIT)
        operation->brief = ws_relink_describe(operation->relink, operation->binary, true);
    rewrite->warning = result.warning;
    ws_operation_set_bytes(operation, result.content, result.binary);
    return true;
}

static bool rewrite_binary(guint index, void *data, GError **error)
{
    const Batch *batch = data;
    WsOperation *operation = batch->operations->pdata[index];
    WsRewrite *rewrite = &g_array_index(batch->rewrites, WsRewrite, index);
    if (!operation->binary)
        return true;
    rewrite->old_size = ws_content_size(operation->content);
    return (strip(batch, operation, rewrite, error) && relink(operation, rewrite, error)) ||
           ws_fail_within(error, operation->provenance.path ? operation->provenance.path
                                                            : operation->member);
}

static bool rewrite_all(const Batch *batch, GError **error)
{
    if (!repack_all(batch, error))
        return false;
    guint64 total = 0;
    WS_EACH (const WsOperation, operation, batch->operations)
        total += has_strip_work(batch, operation) ? ws_content_size(operation->content) : 0;
    ws_work_begin(batch->executor->work, "stripping", total);
    return ws_work_run(batch->executor->work->jobs, batch->operations->len, rewrite_binary,
                       (void *)batch, error);
}

GArray *ws_rewrite_binaries(const GPtrArray *operations, const WsExecutor *executor, GError **error)
{
    g_autoptr(GArray) rewrites = ws_array_new(sizeof(WsRewrite), clear_rewrite);
    g_array_set_size(rewrites, operations->len);
    g_autoptr(WsSpool) spool = ws_spool_new(executor->work->temp_dir);
    if (!rewrite_all(&(Batch){executor, operations, rewrites, spool}, error))
        return NULL;
    WS_EACH_IN_ARRAY (const WsRewrite, rewrite, rewrites) {
        if (!rewrite->debug_file)
            continue;
        const WsOperation *operation = operations->pdata[rewrite_index];
        WsDebugFile file = {g_strdup(operation->debug_path), ws_content_ref(rewrite->debug_file),
                            !rewrite->had_debug_sections};
        g_array_append_val(executor->debug_files, file);
    }
    return g_steal_pointer(&rewrites);
}

static void report_skipped_code(WsPlan *plan, const WsOperation *operation)
{
    const WsFatbin *first = NULL;
    guint count = 0;
    WS_EACH_IN_ARRAY (const WsFatbin, fatbin, operation->repack->fatbins)
        if (fatbin->fault && count++ == 0)
            first = fatbin;
    if (first)
        ws_plan_report(plan, &ws_rule_gpu_code_skipped, operation->member,
                       "%u of %u fatbins are left unchanged: the one at offset %#" PRIx64 " %s",
                       count, operation->repack->fatbins->len, first->extent.offset, first->fault);
    if (operation->repack->too_large > 0)
        ws_plan_report(plan, &ws_rule_gpu_code_skipped, operation->member,
                       "%u of its cubins or PTX files are too large to be recompressed",
                       operation->repack->too_large);
}

static void report_repack(WsPlan *plan, const WsOperation *operation)
{
    const WsRepack *repack = operation->repack;
    g_autofree char *targets = ws_gpu_targets_summarize(operation->binary->gpu_targets, 4);
    if (repack->dropped > 0)
        ws_plan_note(plan, "prune", operation->member, "to %s", targets);
    if (repack->compressed > 0)
        ws_plan_note(plan, "compress", operation->member, "%u GPU code object%s",
                     repack->compressed, ws_plural(repack->compressed));
    report_skipped_code(plan, operation);
}

void ws_rewrite_report(WsPlan *plan, const WsOperation *operation, const WsRewrite *rewrite)
{
    if (operation->repack)
        report_repack(plan, operation);
    g_autofree char *folder = rewrite->debug_file ? ws_path_parent(operation->debug_path) : NULL;
    if (folder)
        ws_plan_note(plan, "split", operation->member, "to %s", folder);
    if (rewrite->is_stripped)
        ws_plan_note(plan, "strip", operation->member, "from %s to %s",
                     ws_size_brief(rewrite->old_size).text,
                     ws_size_brief(ws_content_size(operation->content)).text);
    if (rewrite->strip_harm)
        ws_plan_report(plan, &ws_rule_strip_skipped, operation->member,
                       "the binary is not stripped, since strip %s", rewrite->strip_harm);
    if (rewrite->warning)
        ws_plan_report(plan, &ws_rule_strip_unsafe, operation->member, "%s", rewrite->warning);
}
