#include "binary/cpu/walk.h"

#include "binary/cpu/function.h"

#define DEEPEST_CALL 48
#define DEEPEST_CALL_OF_PROGRAM 6 /* beyond that, it has started */

/* From moduleobject.h. The head of a PyModuleDef is longer in some builds of Python, and PyO3 keeps
 * one inside a structure of its own. */
#define WORDS_OF_MODULE_DEF 16
#define SLOT_EXEC 2 /* 1 has a function too */
#define LAST_SLOT 15
#define MOST_SLOTS 16

typedef struct {
    WsCpuWalk *result;
    WsMemory *memory;
    WsWalker *walker;
    GHashTable *files; /* WsMapped, by name */
    GHashTable *found; /* a key for each use */
    guint load;
} Walk;

static void add_use(Walk *walk, const WsWitness *witness, bool is_certain, const char *start)
{
    gsize key = (witness->instruction >> WS_FILE_SHIFT << 6 | witness->extension) << 1 | is_certain;
    if (!g_hash_table_add(walk->found, GSIZE_TO_POINTER(key)))
        return;
    WsCpuUse use = {walk->load,
                    witness->extension,
                    is_certain,
                    start,
                    ws_array_new(sizeof(WsCpuFunction), NULL),
                    ws_memory_file(walk->memory, witness->instruction)->name,
                    ws_address_in_file(witness->instruction)};
    for (; witness; witness = witness->next) {
        WsCpuFunction function = {ws_memory_file(walk->memory, witness->function)->name,
                                  ws_address_in_file(witness->function)};
        g_array_append_val(use.calls, function);
    }
    g_array_append_val(walk->result->uses, use);
}

typedef enum {
    CALLED,
    PERHAPS_CALLED,
    CALLED_WITH_ANSWER,
} Entry;

static void follow(Walk *walk, guint64 address, Entry how, const char *start)
{
    const WsSummary *summary = ws_walker_follow(walk->walker, address, how == CALLED_WITH_ANSWER);
    WS_EACH (const WsWitness, witness, summary->witnesses) {
        bool is_certain = witness->is_certain && how != PERHAPS_CALLED;
        if (is_certain || !witness->is_guarded)
            add_use(walk, witness, is_certain, start);
    }
    walk->memory->steps += 1 + ws_length(summary->witnesses);
}

static guint64 load_address(Walk *walk, const WsMapped *file, guint64 place)
{
    walk->memory->steps++;
    WsValue value = ws_memory_load(walk->memory, place, 8);
    return ws_value_has_bits(value) ? ws_address_from(file, value.bits) : 0;
}

static guint64 place_in(const WsMapped *file, guint64 address)
{
    return address ? file->base | ws_address_in_file(address) : 0;
}

static void follow_constructors(Walk *walk, const WsMapped *file)
{
    WS_EACH_IN_ARRAY (const guint64, resolver, file->code->resolvers)
        follow(walk, place_in(file, *resolver), CALLED_WITH_ANSWER, "a resolver");
    follow(walk, place_in(file, file->code->initializer), CALLED, "a constructor");
    WS_EACH_IN_ARRAY (const guint64, slot, file->code->constructor_slots)
        follow(walk, load_address(walk, file, place_in(file, *slot)), CALLED, "a constructor");
}

/* Says whether an array of PyModuleDef_Slot with a function lies there. */
static bool follow_slots(Walk *walk, const WsMapped *file, guint64 slots)
{
    bool has_function = false;
    for (guint64 at = slots; at < slots + MOST_SLOTS * 16; at += 16) {
        walk->memory->steps++;
        WsValue kind = ws_memory_load(walk->memory, at, 4);
        if (!ws_value_has_bits(kind) || kind.bits == 0 || kind.bits > LAST_SLOT)
            break;
        guint64 function = kind.bits <= SLOT_EXEC ? load_address(walk, file, at + 8) : 0;
        has_function |= ws_memory_is_code(walk->memory, function);
        follow(walk, function, CALLED, "the module's exec slot");
    }
    return has_function;
}

/* The slots are found in what the init function mentions: its PyModuleDef or, where it fills that
 * in as it runs, as pybind11 does, the functions themselves. */
static void follow_module(Walk *walk, WsMapped *file, const char *module)
{
    WsWalker *walker = walk->walker;
    g_autofree char *name = g_strconcat("PyInit_", module, NULL);
    g_autoptr(GArray) mentions = ws_array_new(sizeof(guint64), NULL);
    walker->mentions = mentions;
    walker->defines_module = false;
    follow(walk, ws_memory_find_export(file, name), CALLED, "the module's init function");
    walker->mentions = NULL;
    if (!walker->defines_module)
        return;
    bool has_slots = false;
    WS_EACH_IN_ARRAY (const guint64, address, mentions)
        for (guint64 word = 0; word < WORDS_OF_MODULE_DEF; word++)
            has_slots |= follow_slots(walk, file, load_address(walk, file, *address + word * 8));
    WS_EACH_IN_ARRAY (const guint64, address, mentions)
        if (!has_slots && ws_memory_starts_function(walk->memory, *address))
            follow(walk, *address, CALLED, "the module's exec slot");
}

static void follow_program(Walk *walk, const WsMapped *file)
{
    WsWalker *walker = walk->walker;
    walker->deepest = DEEPEST_CALL_OF_PROGRAM;
    walker->seeks_main = true;
    walker->main = 0;
    follow(walk, place_in(file, file->code->entry), CALLED, "the program's entry");
    walker->seeks_main = false;
    follow(walk, walker->main, CALLED, "the program's main function");
    follow(walk, ws_walker_find_handover(walker, walker->main), PERHAPS_CALLED,
           "the program's main function");
}

static bool follow_load(Walk *walk, const WsCpuLoad *load, GError **error)
{
    g_autoptr(GPtrArray) scope = g_ptr_array_new();
    WS_EACH_IN_ARRAY (const WsCpuFile, file, load->files) {
        WsMapped *mapped = g_hash_table_lookup(walk->files, file->name);
        if (++walk->memory->steps > WS_MAX_CODE_STEPS) {
            walk->walker->is_cut_short = true;
            return true;
        }
        if (!mapped) {
            WsCode *code = ws_code_read(file->content, error);
            if (!code)
                return ws_fail_within(error, file->name);
            mapped = ws_memory_map(walk->memory, file->name, code);
            mapped->scope = g_ptr_array_ref(scope);
            g_hash_table_insert(walk->files, (char *)file->name, mapped);
        }
        g_ptr_array_add(scope, mapped);
    }
    /* A file's dependencies come after it in the scope, and are initialized before it. */
    walk->walker->deepest = DEEPEST_CALL;
    for (guint i = scope->len; i-- > 0;)
        if (((const WsMapped *)scope->pdata[i])->scope == scope)
            follow_constructors(walk, scope->pdata[i]);
    WsMapped *entry_point = g_hash_table_lookup(walk->files, load->entry_point);
    if (load->module)
        follow_module(walk, entry_point, load->module);
    else if (load->is_program)
        follow_program(walk, entry_point);
    return !walk->memory->failure || ws_fail_with(error, &walk->memory->failure);
}

static bool name_functions(Walk *walk, GError **error)
{
    g_autoptr(GHashTable) by_file = ws_index_new();
    WS_EACH_IN_ARRAY (const WsCpuUse, use, walk->result->uses)
        WS_EACH_IN_ARRAY (WsCpuFunction, function, use->calls)
            ws_index_add(by_file, function->file, function);
    g_autoptr(GList) files = g_hash_table_get_keys(by_file);
    for (const GList *file = files; file; file = file->next) {
        const GPtrArray *functions = g_hash_table_lookup(by_file, file->data);
        const WsMapped *mapped = g_hash_table_lookup(walk->files, file->data);
        g_autoptr(GHashTable) names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        WS_EACH (const WsCpuFunction, function, functions)
            g_hash_table_insert(names, GSIZE_TO_POINTER(function->address), NULL);
        if (!ws_code_name_functions(mapped->code, names, error))
            return ws_fail_within(error, mapped->name);
        WS_EACH (WsCpuFunction, function, functions)
            function->name =
                g_strdup(g_hash_table_lookup(names, GSIZE_TO_POINTER(function->address)));
    }
    return true;
}

static void clear_use(void *pointer)
{
    WsCpuUse *use = pointer;
    WS_EACH_IN_ARRAY (const WsCpuFunction, function, use->calls)
        g_free(function->name);
    g_array_unref(use->calls);
}

WsCpuWalk *ws_cpu_walk(const WsCpuFamily *family, const GArray *loads, GError **error)
{
    g_autoptr(WsCpuWalk) result = g_new(WsCpuWalk, 1);
    *result = (WsCpuWalk){family, ws_array_new(sizeof(WsCpuUse), clear_use)};
    g_autoptr(WsMemory) memory = ws_memory_new();
    g_autoptr(WsWalker) walker = ws_walker_new(family, memory);
    g_autoptr(GHashTable) files = g_hash_table_new(ws_hash_text, g_str_equal);
    g_autoptr(GHashTable) found = g_hash_table_new(NULL, NULL);
    Walk walk = {result, memory, walker, files, found};
    for (; walk.load < loads->len; walk.load++)
        if (!follow_load(&walk, &g_array_index(loads, WsCpuLoad, walk.load), error))
            return NULL;
    result->is_cut_short = walker->is_cut_short;
    return name_functions(&walk, error) ? g_steal_pointer(&result) : NULL;
}

void ws_cpu_walk_free(WsCpuWalk *walk)
{
    if (walk)
        g_array_unref(walk->uses);
    g_free(walk);
}
