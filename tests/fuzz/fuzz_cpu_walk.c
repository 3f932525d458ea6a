/* Decodes the input as instructions of either machine. If it is a file of one, also follows it as a
 * module and as a program, and surveys it. */
#include "target.h"

#include "binary/cpu/instruction.h"
#include "binary/cpu/walk.h"
#include "binary/read.h"

#define MOST_DECODED_BYTES 2048

static void check_decoder(const WsCpuFamily *family, const guint8 *data, gsize size)
{
    const WsInstructionSet *set = ws_instruction_set(family);
    WsInstruction full;
    for (gsize at = 0; at + WS_LONGEST_INSTRUCTION_BYTES <= size; at += full.length) {
        WsInstruction brief;
        set->decode(data + at, at, &full);
        set->skim(data + at, at, &brief);
        g_assert_true(full.length > 0 && full.length <= WS_LONGEST_INSTRUCTION_BYTES);
        g_assert_true(full.length == brief.length && full.features == brief.features);
        g_assert_true(full.features >> family->extension_count == 0);
        g_assert_true(full.width > 0 && full.width <= 8);
        g_assert_true(MAX(full.result.base, full.target.base) < WS_REGISTER_COUNT);
        g_assert_true(MAX(full.a.base, full.b.base) < WS_REGISTER_COUNT);
    }
}

static void check_walk(const WsCpuFamily *family, WsContent *content)
{
    g_autoptr(GArray) files = ws_array_new(sizeof(WsCpuFile), NULL);
    g_autoptr(GArray) loads = ws_array_new(sizeof(WsCpuLoad), NULL);
    g_array_append_vals(files, (WsCpuFile[]){{"m.so", content}, {"copy", content}}, 2);
    g_array_append_vals(loads, (WsCpuLoad[]){{files, "m.so", "m"}, {files, "copy", NULL, true}}, 2);
    g_autoptr(WsCpuWalk) walk = ws_cpu_walk(family, loads, NULL);
    g_assert_nonnull(walk);
    WS_EACH_IN_ARRAY (const WsCpuUse, use, walk->uses)
        g_assert_true(use->extension < family->extension_count && use->calls->len > 0);
    WsCpuFeatures features = 0;
    g_assert_true(ws_cpu_survey(family, content, &features, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gsize skipped = size - MIN(size, MOST_DECODED_BYTES);
    check_decoder(&ws_cpu_aarch64, data + skipped, size - skipped);
    check_decoder(&ws_cpu_x86_64, data + skipped, size - skipped);
    g_autoptr(WsContent) content = ws_content_take(g_memdup2(data, size), size);
    g_autoptr(WsBinary) binary = ws_binary_read(content, NULL, NULL);
    if (binary && ws_cpu_family(binary->arch))
        check_walk(ws_cpu_family(binary->arch), content);
    return 0;
}
