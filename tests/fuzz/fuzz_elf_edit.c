/* Edits the input, an ELF file, and reads the result again. The edit is chosen by the padding of
 * the file's identification, so that any ELF file is a good seed. */
#include "target.h"

#include "base/list.h"
#include "binary/read.h"
#include "binary/relink.h"

#include <elf.h>

enum {
    KEEP_SONAME = 1,
    KEEP_SEARCH_PATH = 2,
    AS_RUNPATH = 4,
    CLEAR_STACK = 8,
    KEEP_FIRST_NEED = 32,
    DROP_LAST_NEED = 64,
};

#define NEW_NEED "libneed-0123abcd.so.1"

static GHashTable *choose_needs(const WsBinary *binary, guint choices)
{
    GHashTable *needs = g_hash_table_new(g_str_hash, g_str_equal);
    if (binary->needed->len > 0 && !(choices & KEEP_FIRST_NEED))
        g_hash_table_insert(needs, binary->needed->pdata[0], NEW_NEED);
    if (binary->needed->len > 0 && choices & DROP_LAST_NEED)
        g_hash_table_insert(needs, binary->needed->pdata[binary->needed->len - 1], NULL);
    g_hash_table_remove(needs, NEW_NEED); /* or a second edit would drop what the first renamed */
    return needs;
}

static void check_names(const WsRelinked *edited, const WsRelink *edit)
{
    g_autoptr(WsBinary) binary = ws_binary_read(edited->content, NULL, NULL);
    g_assert_nonnull(binary);
    if (edit->soname)
        g_assert_cmpstr(binary->soname, ==, edit->soname);
    if (edit->search_path)
        g_assert_cmpstr(ws_binary_search_path(binary), ==, edit->search_path);
    WS_EACH (const char, name, binary->needed)
        g_assert_false(g_hash_table_contains(edit->dependencies, name));
}

/* The same edit finds nothing left to do. */
static void check_repetition(const WsRelinked *edited, const WsRelink *edit)
{
    g_auto(WsRelinked) again = {0};
    g_autoptr(GError) error = NULL;
    ws_binary_relink(edited->binary, edited->content, edit, &again, &error);
    g_assert_no_error(error);
    WsContent *base = NULL;
    const GArray *patches = NULL;
    g_assert_true(ws_content_get_patches(again.content, &base, &patches));
    g_assert_cmpuint(patches->len, ==, 0);
    g_assert_cmpuint(ws_content_size(again.content), ==, ws_content_size(base));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(WsContent) content = ws_content_take(g_memdup2(data, size), size);
    g_autoptr(WsBinary) binary = ws_binary_read(content, NULL, NULL);
    if (!binary)
        return 0;
    guint choices = data[EI_PAD];
    g_autofree char *path = g_strnfill(G_MAXUINT8 - data[EI_PAD + 1], '/');
    g_autoptr(GHashTable) needs = choose_needs(binary, choices);
    WsRelink edit = {
        .soname = choices & KEEP_SONAME ? NULL : "libself-0123abcd.so.1",
        .search_path = choices & KEEP_SEARCH_PATH ? NULL : path,
        .as_runpath = choices & AS_RUNPATH,
        .clears_executable_stack = choices & CLEAR_STACK,
        .dependencies = needs,
    };
    g_auto(WsRelinked) edited = {0};
    g_autoptr(GError) error = NULL;
    bool succeeded = ws_binary_relink(binary, content, &edit, &edited, &error);
    g_assert_true(succeeded == !error);
    if (!succeeded)
        return 0;
    check_names(&edited, &edit);
    check_repetition(&edited, &edit);

    /* A further edit replaces the segment that the first one added. */
    g_auto(WsRelinked) further = {0};
    g_autofree char *longer = g_strconcat(path, ":$ORIGIN", NULL);
    edit.search_path = longer;
    if (ws_binary_relink(edited.binary, edited.content, &edit, &further, NULL))
        check_names(&further, &edit);
    return 0;
}
