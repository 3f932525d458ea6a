/* The editor's check of its own result, shown results that are wrong in one way each. */
#include "base/list.h"
#include "binary/elf/draft.h"
#include "binary/read.h"
#include "binary/relink.h"
#include "unit/unit.h"

#include <string.h>

typedef struct {
    WsBinary *binary;
    WsElfImage *image;
} Result;

static Elf64_Phdr *find_load(const WsElfImage *image, guint32 flags)
{
    WS_EACH_IN_ARRAY (Elf64_Phdr, segment, image->segments)
        if (segment->p_type == PT_LOAD && (segment->p_flags & flags))
            return segment;
    g_assert_not_reached();
}

static void lose_the_path(const Result *result)
{
    result->binary->rpath = NULL;
}

static void lose_a_need(const Result *result)
{
    g_ptr_array_remove_index(result->binary->needed, 0);
}

static void rename_a_symbol(const Result *result)
{
    g_array_index(result->binary->imports, WsSymbol, 0).name = "another";
}

static void leave_a_version_need(const Result *result)
{
    g_array_index(result->binary->version_needs, WsVersionNeed, 0).file = "libgone.so";
}

static void shift_a_segment(const Result *result)
{
    find_load(result->image, PF_W)->p_offset += 8;
}

static void protect_the_code(const Result *result)
{
    find_load(result->image, PF_X)->p_flags = PF_R;
}

static void write_into_the_code(const Result *result)
{
    WsContent *base = NULL;
    const GArray *patches = NULL;
    assert_true(ws_content_get_patches(result->image->content, &base, &patches));
    ws_patches_add((GArray *)patches,
                   ws_elf_map_address(result->image, result->image->header.e_entry).offset, "", 1);
}

TEST(each_fault_is_refused)
{
    static const struct {
        void (*spoil)(const Result *result);
        const char *cause;
    } faults[] = {
        {lose_the_path, "requested names"},    {lose_a_need, "requested names"},
        {rename_a_symbol, "other symbols"},    {leave_a_version_need, "does not load"},
        {shift_a_segment, "cannot be mapped"}, {protect_the_code, "code or data"},
        {write_into_the_code, "code or data"},
    };
    g_autoptr(WsContent) self = ws_content_open("/proc/self/exe", NULL);
    g_autoptr(WsBinary) before = ws_binary_read(self, NULL, NULL);
    g_autoptr(WsElfImage) old_image = ws_elf_image_read(self, NULL);
    g_autoptr(WsRelink) relink = ws_relink_new();
    relink->search_path = g_strdup("$ORIGIN/a/path/that/is/new");
    for (guint i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(WsRelinked) result = {0};
        assert_true(ws_binary_relink(before, self, relink, &result, NULL));
        g_autoptr(WsElfImage) image = ws_elf_image_read(result.content, NULL);
        faults[i].spoil(&(Result){result.binary, image});
        g_autoptr(GError) error = NULL;
        const char *fault = ws_elf_verify_layout(old_image, image, &error)
                                ? ws_relink_find_fault(relink, before, result.binary)
                                : error->message;
        assert_non_null(fault);
        assert_non_null(strstr(fault, faults[i].cause));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_fault_is_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
