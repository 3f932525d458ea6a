/* The editor's check of its own result, shown results that are wrong in one way each. */
#include "base/list.h"
#include "binary/elf/verify.h"
#include "unit/unit.h"

#include <string.h>

static const WsElfEdit edit = {.search_path = "$ORIGIN/a/path/that/is/new", .page_size = 4096};

static Elf64_Phdr *find_load(const WsElf *elf, guint32 flags)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, elf->segments)
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags))
            return segment;
    g_assert_not_reached();
}

static void lose_the_path(WsElfEdited *result)
{
    result->elf->rpath = NULL;
}

static void lose_a_need(WsElfEdited *result)
{
    g_ptr_array_remove_index(result->elf->needed, 0);
}

static void rename_a_symbol(WsElfEdited *result)
{
    g_array_index(result->elf->imports, WsElfSymbol, 0).name = "another";
}

static void leave_a_version_need(WsElfEdited *result)
{
    g_array_index(result->elf->version_needs, WsElfVersionNeed, 0).file = "libgone.so";
}

static void shift_a_segment(WsElfEdited *result)
{
    find_load(result->elf, PF_W)->p_offset += 8;
}

static void protect_the_code(WsElfEdited *result)
{
    find_load(result->elf, PF_X)->p_flags = PF_R;
}

static void write_into_the_code(WsElfEdited *result)
{
    WsContent *base = NULL;
    const GArray *patches = NULL;
    assert_true(ws_content_get_patches(result->content, &base, &patches));
    ws_patches_add((GArray *)patches, ws_elf_section(result->elf, ".text")->offset, "", 1);
}

TEST(each_fault_is_refused)
{
    static const struct {
        void (*spoil)(WsElfEdited *result);
        const char *cause;
    } faults[] = {
        {lose_the_path, "requested names"},    {lose_a_need, "requested names"},
        {rename_a_symbol, "other symbols"},    {leave_a_version_need, "does not load"},
        {shift_a_segment, "cannot be mapped"}, {protect_the_code, "code or data"},
        {write_into_the_code, "code or data"},
    };
    g_autoptr(WsContent) self = ws_content_open("/proc/self/exe", NULL);
    g_autoptr(WsElf) before = ws_elf_read(self, NULL);
    for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(WsElfEdited) result = {0};
        assert_true(ws_elf_edit(self, &edit, &result, NULL));
        faults[i].spoil(&result);
        g_autoptr(GError) error = NULL;
        assert_false(ws_elf_verify_edit(before, result.elf, result.content, &edit, &error));
        assert_non_null(strstr(error->message, faults[i].cause));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_fault_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
