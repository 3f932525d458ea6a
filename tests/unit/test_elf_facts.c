/* The facts of this program and of its C library, compared with what the loader says of them. */
#include "base/list.h"
#include "base/path.h"
#include "binary/elf/elf.h"
#include "binary/gpu/vendor.h"
#include "binary/read.h"
#include "unit/bytes.h"
#include "unit/unit.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#define LIBC "libc.so.6"

/* NULL is this program. */
static const struct link_map *loaded(const char *name)
{
    struct link_map *map = NULL;
    assert_int_equal(dlinfo(dlopen(name, RTLD_LAZY | RTLD_NOLOAD), RTLD_DI_LINKMAP, &map), 0);
    return map;
}

static WsElfImage *image_of(const char *name)
{
    g_autoptr(WsContent) content =
        ws_content_open(name ? loaded(name)->l_name : "/proc/self/exe", NULL);
    assert_non_null(content);
    WsElfImage *image = ws_elf_image_read(content, NULL);
    assert_non_null(image);
    return image;
}

static WsBinary *facts_of(const char *name)
{
    g_autoptr(WsElfImage) image = image_of(name);
    WsBinary *binary = ws_elf_describe(image, NULL);
    assert_non_null(binary);
    return binary;
}

static void a_program_is_told_from_a_library_that_can_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(WsBinary) self = facts_of(NULL);
    g_autoptr(WsBinary) libc = facts_of(LIBC);
    assert_int_equal(self->kind, WS_BINARY_PROGRAM);
    assert_int_equal(libc->kind, WS_BINARY_LIBRARY);
    assert_string_equal(ws_path_base(libc->interpreter), ws_path_base(self->interpreter));
    assert_string_equal(libc->soname, LIBC);
    assert_true(ws_strings_contain(self->needed, LIBC));
    g_autoptr(WsElfImage) image = image_of(NULL);
    assert_int_equal(image->segments->len, getauxval(AT_PHNUM));
    assert_false(self->has_payload);
}

static void imports_bind_as_the_loader_binds_them(void **state G_GNUC_UNUSED)
{
    g_autoptr(WsBinary) self = facts_of(NULL);
    g_autoptr(WsBinary) libc = facts_of(LIBC);
    guint checked = 0;
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, self->imports) {
        if (g_strcmp0(symbol->file, LIBC) != 0)
            continue;
        assert_non_null(dlvsym(RTLD_DEFAULT, symbol->name, symbol->version));
        assert_true(ws_binary_provides(libc, symbol->name, symbol->version));
        assert_true(ws_strings_contain(libc->versions, symbol->version));
        assert_false(ws_binary_provides(libc, symbol->name, "GLIBC_0"));
        checked++;
    }
    assert_true(checked > 0);
    assert_true(ws_binary_imports(self, "getauxval"));
    assert_false(ws_binary_provides(self, "getauxval", NULL));
}

static void a_hidden_version_is_found_only_by_name(void **state G_GNUC_UNUSED)
{
    g_autoptr(WsBinary) libc = facts_of(LIBC);
    void *handle = dlopen(LIBC, RTLD_LAZY | RTLD_NOLOAD);
    guint retired = 0;
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, libc->exports) {
        if (!symbol->is_hidden)
            continue;
        bool has_default = dlsym(handle, symbol->name) != NULL;
        assert_int_equal(ws_binary_provides(libc, symbol->name, NULL), has_default);
        assert_true(ws_binary_provides(libc, symbol->name, symbol->version));
        retired += !has_default;
    }
    assert_true(retired > 0);
}

static void a_local_function_is_found(void **state G_GNUC_UNUSED)
{
    g_autoptr(WsElfImage) self = image_of(NULL);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(names, (char *)__func__);
    g_hash_table_add(names, "getauxval"); /* only imported */
    g_autoptr(GArray) found = ws_elf_find_functions(self, names, NULL);
    assert_int_equal(found->len, 1);
    assert_int_equal(loaded(NULL)->l_addr + g_array_index(found, WsFunction, 0).address,
                     (uintptr_t)a_local_function_is_found);
}

/* From the x86-64 psABI. An older <elf.h> lacks them, or has the values of a draft. */
#define X86_FEATURE_1_AND 0xc0000002
#define X86_ISA_1_NEEDED 0xc0008002
enum {
    X86_ISA_1_BASELINE = 1,
    X86_ISA_1_V2 = 2,
    X86_ISA_1_V3 = 4,
    X86_ISA_1_V4 = 8
};

static guint isa_level_of(guint16 machine, guint32 needed_bits)
{
    const WsElfFormat format = {.is_64 = true};
    const Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
        .e_machine = machine,
        .e_phoff = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = 1,
    };
    const guint32 note[] = {4,
                            32,
                            NT_GNU_PROPERTY_TYPE_0,
                            0x554e47 /* "GNU" */,
                            X86_FEATURE_1_AND,
                            4,
                            0xf,
                            0,
                            X86_ISA_1_NEEDED,
                            4,
                            needed_bits,
                            0};
    const Elf64_Phdr segment = {.p_type = PT_NOTE,
                                .p_offset = sizeof header + sizeof segment,
                                .p_filesz = sizeof note,
                                .p_align = 8};
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    ws_elf_append_records(bytes, format, WS_ELF_HEADER, &header, 1);
    ws_elf_append_records(bytes, format, WS_ELF_SEGMENT, &segment, 1);
    ws_elf_append_records(bytes, format, WS_ELF_WORD, note, G_N_ELEMENTS(note));
    g_autoptr(WsContent) content = content_of(bytes->data, bytes->len);
    g_autoptr(WsBinary) binary = ws_binary_read(content, NULL, NULL);
    assert_non_null(binary);
    return binary->x86_isa_level;
}

static void the_isa_level_is_the_highest_that_is_needed(void **state G_GNUC_UNUSED)
{
    assert_int_equal(isa_level_of(EM_X86_64, X86_ISA_1_BASELINE), 0);
    assert_int_equal(isa_level_of(EM_X86_64, X86_ISA_1_V2), 2);
    assert_int_equal(isa_level_of(EM_X86_64, X86_ISA_1_V2 | X86_ISA_1_V4), 4);
    assert_int_equal(isa_level_of(EM_AARCH64, X86_ISA_1_V3), 0);
}

static void a_vendor_sign_is_found_wherever_it_lies(void **state G_GNUC_UNUSED)
{
    static const char *const texts[] = {"CuDNN (v%zu", "CUBLASLT_LOG_LEVEL",
                                        "Disabling cublasLt logging"};
    static char bytes[17000];
    for (guint i = 0; i < G_N_ELEMENTS(texts); i++) {
        gsize length = strlen(texts[i]);
        for (gsize at = 0; at + length <= sizeof bytes; at += at < 16000 ? 1000 : 1) {
            memset(bytes, 0, sizeof bytes);
            memcpy(bytes + at, texts[i], length);
            WsVendorSigns whole = {0};
            WsVendorSigns cut = {0};
            ws_vendor_find_strings(&whole, bytes, sizeof bytes);
            ws_vendor_find_strings(&cut, bytes, at + length - 1);
            assert_int_equal(__builtin_popcount(whole.strings), 1);
            assert_int_equal(cut.strings, 0);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_is_told_from_a_library_that_can_run),
        cmocka_unit_test(imports_bind_as_the_loader_binds_them),
        cmocka_unit_test(a_hidden_version_is_found_only_by_name),
        cmocka_unit_test(a_local_function_is_found),
        cmocka_unit_test(the_isa_level_is_the_highest_that_is_needed),
        cmocka_unit_test(a_vendor_sign_is_found_wherever_it_lies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
