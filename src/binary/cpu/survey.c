/* Goes over all of a file's code. Tables and strings lie among it and decode as anything, so a run
 * of instructions counts only if it ends in a return and has no invalid one. */
#include "binary/cpu/memory.h"
#include "binary/cpu/walk.h"

static WsCpuFeatures survey_range(const WsInstructionSet *set, WsMemory *memory, guint64 address,
                                  guint64 end)
{
    WsCpuFeatures features = 0;
    WsCpuFeatures run = 0;
    bool is_data = false;
    WsInstruction instruction;
    for (; address < end; address += instruction.length) {
        set->skim(ws_memory_peek(memory, address), address, &instruction);
        run |= instruction.features;
        is_data |= instruction.flow == WS_FLOW_INVALID;
        if (instruction.flow == WS_FLOW_RETURN || (instruction.flow == WS_FLOW_JUMP && !is_data)) {
            features |= is_data ? 0 : run;
            run = 0;
            is_data = false;
        }
    }
    return features;
}

bool ws_cpu_survey(const WsCpuFamily *family, WsContent *content, WsCpuFeatures *features,
                   GError **error)
{
    WsCode *code = ws_code_read(content, error);
    if (!code)
        return false;
    g_autoptr(WsMemory) memory = ws_memory_new();
    const WsMapped *file = ws_memory_map(memory, "", code);
    *features = 0;
    WS_EACH_IN_ARRAY (const WsExtent, text, code->texts) {
        guint64 at = file->base | ws_address_in_file(text->offset);
        guint64 last = at + text->size;
        for (guint64 end = 0; at < last && (end = ws_memory_code_end(memory, at)) > at; at = end)
            *features |= survey_range(ws_instruction_set(family), memory, at, MIN(end, last));
    }
    return !memory->failure || ws_fail_with(error, &memory->failure);
}
