#include "binary/gpu/driver.h"

#include "binary/gpu/code.h"

#define FIRST_PTX_OF_CUDA_13 0x90000
#define CUBIN_ABI_OF_CUDA_13 0x10008 /* CUDA 12.8 has it too, from Blackwell on */
#define BLACKWELL 100

GArray *ws_cuda_parse_wanted(const char *text, GError **error)
{
    g_autoptr(GPtrArray) names = ws_gpu_parse_wanted(text, error);
    if (!names)
        return NULL;
    g_autoptr(GArray) wanted = ws_array_new(sizeof(WsCudaTarget), NULL);
    WS_EACH (const char, name, names) {
        g_auto(GStrv) group = ws_text_capture("(sm|compute)_(\\d+)([af]?)", name);
        if (!group)
            return ws_fail_null(error, WS_ERROR_USAGE,
                                "%s is an AMD GPU, and only CUDA code can be pruned; leave it out",
                                name);
        WsCudaTarget target = {g_str_equal(group[1], "sm") ? WS_CUDA_CUBIN : WS_CUDA_PTX,
                               (guint)g_ascii_strtoull(group[2], NULL, 10), *group[3]};
        g_array_append_val(wanted, target);
    }
    return g_steal_pointer(&wanted);
}

/* NVIDIA promises no binary compatibility between these and any other GPU. */
static bool is_tegra(guint generation)
{
    return generation == 32 || generation == 53 || generation == 62 || generation == 72 ||
           generation == 87 || generation == 101;
}

static bool runs_on(WsCudaTarget code, guint gpu)
{
    if (code.kind == WS_CUDA_LTO || code.generation > gpu)
        return false;
    if (code.kind == WS_CUDA_PTX && !code.suffix)
        return true;
    bool is_specific = code.suffix == 'a' || is_tegra(code.generation);
    return is_specific ? code.generation == gpu : code.generation / 10 == gpu / 10;
}

static bool covers_later_gpus(WsCudaTarget target)
{
    return target.kind == WS_CUDA_PTX && !target.suffix;
}

/* This generation if `wanted` stands for such a GPU, and else its own. */
static guint nearest_gpu(WsCudaTarget wanted, guint generation)
{
    guint last = covers_later_gpus(wanted) ? G_MAXUINT
                 : wanted.suffix == 'f'    ? wanted.generation / 10 * 10 + 9
                                           : wanted.generation;
    return generation < wanted.generation || generation > last ? wanted.generation : generation;
}

bool ws_cuda_serves(WsCudaTarget code, WsCudaTarget wanted)
{
    return runs_on(code, wanted.generation) &&
           (wanted.kind == WS_CUDA_CUBIN || code.kind == WS_CUDA_PTX) &&
           (!covers_later_gpus(wanted) || covers_later_gpus(code));
}

/* Returns the newest generation that it keeps, or 0. No document says whether the driver prefers
 * sm_100f to sm_103, or sm_90a to sm_90, so the newest of each suffix stays. */
static guint keep_newest(const WsFatbin *fatbin, WsCudaKind kind, WsCudaTarget wanted)
{
    guint newest[G_MAXINT8] = {0}; /* by suffix */
    guint kept = 0;
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
        WsCudaTarget code = entry->target;
        if (code.kind == kind && ws_cuda_serves(code, wanted))
            newest[(guint8)code.suffix] = MAX(newest[(guint8)code.suffix], code.generation);
    }
    WS_EACH_IN_ARRAY (WsFatbinEntry, entry, fatbin->entries) {
        WsCudaTarget code = entry->target;
        if (code.kind == kind && code.generation == newest[(guint8)code.suffix]) {
            entry->is_dropped = false;
            kept = MAX(kept, code.generation);
        }
    }
    return kept;
}

static void keep_choice(const WsFatbin *fatbin, WsCudaTarget wanted)
{
    guint cubin = keep_newest(fatbin, WS_CUDA_CUBIN, wanted);
    if (!cubin || (is_tegra(wanted.generation) && cubin != wanted.generation))
        keep_newest(fatbin, WS_CUDA_PTX, wanted);
}

/* Within a family, the choice changes only at a generation that the container has. */
static void keep_for_family(const WsFatbin *fatbin, WsCudaTarget wanted)
{
    guint seen = 0; /* a bit for each minor version */
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
        guint gpu = nearest_gpu(wanted, entry->target.generation);
        if (!(seen >> gpu % 10 & 1))
            keep_choice(fatbin, (WsCudaTarget){wanted.kind, gpu, wanted.suffix});
        seen |= 1U << gpu % 10;
    }
}

bool ws_fatbin_prune(const WsFatbin *fatbin, const GArray *wanted)
{
    WsFatbinEntry *smallest = NULL;
    WS_EACH_IN_ARRAY (WsFatbinEntry, entry, fatbin->entries) {
        entry->is_dropped = entry->target.kind != WS_CUDA_LTO; /* which is for a linker */
        smallest = smallest && smallest->payload.size <= entry->payload.size ? smallest : entry;
    }
    WS_EACH_IN_ARRAY (const WsCudaTarget, target, wanted) {
        keep_choice(fatbin, *target);
        if (target->suffix == 'f')
            keep_for_family(fatbin, *target);
    }
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries)
        if (!entry->is_dropped)
            return true;
    if (smallest)
        smallest->is_dropped = false;
    return !smallest;
}

static bool has_code_for(const WsFatbin *fatbin, guint gpu)
{
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries)
        if (!entry->is_dropped && runs_on(entry->target, gpu))
            return true;
    return false;
}

guint ws_fatbin_find_loss(const WsFatbin *fatbin, WsCudaTarget wanted)
{
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries) {
        guint gpu = nearest_gpu(wanted, entry->target.generation);
        if (runs_on(entry->target, gpu) && !has_code_for(fatbin, gpu))
            return gpu;
    }
    return 0;
}

bool ws_fatbin_has_stand_in(const WsFatbin *fatbin, WsCudaTarget code)
{
    if (code.kind != WS_CUDA_CUBIN || code.suffix || is_tegra(code.generation))
        return false;
    WS_EACH_IN_ARRAY (const WsFatbinEntry, entry, fatbin->entries)
        if (entry->target.kind == WS_CUDA_CUBIN && entry->target.generation < code.generation &&
            runs_on(entry->target, code.generation))
            return true;
    return false;
}

bool ws_fatbin_entry_is_of_cuda_13(const WsFatbinEntry *entry)
{
    if (entry->target.kind == WS_CUDA_PTX)
        return entry->code_version >= FIRST_PTX_OF_CUDA_13;
    return entry->target.kind == WS_CUDA_CUBIN && entry->target.generation < BLACKWELL &&
           entry->code_version >= CUBIN_ABI_OF_CUDA_13;
}
