#include "binary/binary.h"

#include "base/list.h"
#include "base/path.h"

#include <string.h>

static GArray *digest_sections(const WsContent *content, const WsElf *elf, GError **error)
{
    g_autoptr(GArray) digests = ws_array_new(sizeof(WsSha256), NULL);
    WS_EACH_IN_ARRAY (const WsElfSection, section, elf->sections) {
        g_autoptr(WsHasher) hasher = ws_hasher_new("sha256");
        if (!ws_hasher_update_from(hasher, content, section->offset, section->size, error))
            return NULL;
        WsSha256 digest;
        ws_hasher_finish(hasher, digest.bytes);
        g_array_append_val(digests, digest);
    }
    return g_steal_pointer(&digests);
}

WsBinary *ws_binary_read(WsContent *content, const WsBinaryQuery *query, GError **error)
{
    g_autoptr(WsElfImage) image = ws_elf_image_read(content, error);
    g_autoptr(WsBinary) binary = g_atomic_rc_box_new0(WsBinary);
    binary->elf = image ? ws_elf_from_image(image, error) : NULL;
    if (!binary->elf || !ws_vendor_find_signs(image, binary->elf, &binary->signs, error))
        return NULL;
    binary->gpu_targets = ws_gpu_read_targets(content, binary->elf, query->with_digests, error);
    if (!binary->gpu_targets)
        return NULL;
    if (query->hot_symbols) {
        binary->hot_functions = ws_elf_find_functions(image, query->hot_symbols, error);
        if (!binary->hot_functions)
            return NULL;
    }
    if (query->with_digests) {
        binary->section_digests = digest_sections(content, binary->elf, error);
        if (!binary->section_digests)
            return NULL;
    }
    return g_steal_pointer(&binary);
}

WsBinary *ws_binary_edited(const WsBinary *binary, WsElf *elf)
{
    WsBinary *edited = g_atomic_rc_box_new0(WsBinary);
    edited->elf = elf;
    edited->signs = binary->signs;
    edited->gpu_targets = g_array_ref(binary->gpu_targets);
    edited->hot_functions = binary->hot_functions ? g_array_ref(binary->hot_functions) : NULL;
    return edited;
}

WsBinary *ws_binary_ref(WsBinary *binary)
{
    return binary ? g_atomic_rc_box_acquire(binary) : NULL;
}

static void clear_binary(void *pointer)
{
    WsBinary *binary = pointer;
    ws_elf_free(binary->elf);
    g_clear_pointer(&binary->gpu_targets, g_array_unref);
    g_clear_pointer(&binary->hot_functions, g_array_unref);
    g_clear_pointer(&binary->section_digests, g_array_unref);
}

void ws_binary_unref(WsBinary *binary)
{
    if (binary)
        g_atomic_rc_box_release_full(binary, clear_binary);
}

guint64 ws_binary_weight(const WsBinary *binary)
{
    guint64 weight = binary->elf->weight;
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, binary->gpu_targets)
        weight += sizeof *target + strlen(target->name);
    return weight;
}

bool ws_binary_is_extension(const WsBinary *binary, const char *path)
{
    static const char *const prefixes[] = {"PyInit_", "PyModExport_", "_cffi_pypyinit_", "init"};
    const char *file_name = ws_path_base(path);
    g_autofree char *module = g_strndup(file_name, strcspn(file_name, "."));
    if (g_str_equal(module, "__init__")) {
        g_autofree char *package = ws_path_parent(path);
        g_free(module);
        module = g_strdup(ws_path_base(package));
    }
    if (!g_str_has_suffix(file_name, ".so"))
        return false;
    WS_EACH_IN_ARRAY (const WsElfSymbol, symbol, binary->elf->exports)
        for (guint i = 0; i < G_N_ELEMENTS(prefixes); i++)
            if (*symbol->name == *prefixes[i] && g_str_has_prefix(symbol->name, prefixes[i]) &&
                g_str_equal(symbol->name + strlen(prefixes[i]), module))
                return true;
    return false;
}
