/* With one file, prints its dependencies and literals as JSON. With two, says how alike they are.
 */
#include "base/list.h"
#include "binary/read.h"
#include "binary/relink.h"

#include <jansson.h>
#include <stdio.h>

static json_t *list(const GPtrArray *strings)
{
    json_t *array = json_array();
    WS_EACH (const char, text, strings)
        json_array_append_new(array, json_string(text));
    return array;
}

static json_t *describe(const WsBinary *binary)
{
    return json_pack("{so so so so}", "needed", list(binary->needed), "optional",
                     list(binary->optional), "library_names", list(binary->library_names), "paths",
                     list(binary->paths));
}

/* "relinked" has the same after an edit, without a second reading of the literals. */
static void print_facts(const WsBinary *binary, WsContent *content)
{
    g_autoptr(WsRelink) relink = ws_relink_new();
    relink->search_path = g_strdup("/a/new/search/path");
    g_auto(WsRelinked) relinked = {0};
    json_t *facts = describe(binary);
    if (ws_binary_relink(binary, content, relink, &relinked, NULL))
        json_object_set_new(facts, "relinked", describe(relinked.binary));
    json_dumpf(facts, stdout, JSON_INDENT(1));
    json_decref(facts);
}

static WsBinary *read_file(const char *path, WsContent **content)
{
    g_autoptr(GError) error = NULL;
    *content = ws_content_open(path, &error);
    WsBinaryQuery query = {.with_paths = true};
    WsBinary *binary = *content ? ws_binary_read(*content, &query, &error) : NULL;
    if (!binary)
        fprintf(stderr, "%s\n", error->message);
    return binary;
}

int main(int argc, char **argv)
{
    g_autoptr(WsContent) a_bytes = NULL;
    g_autoptr(WsContent) b_bytes = NULL;
    g_autoptr(WsBinary) a = argc > 1 ? read_file(argv[1], &a_bytes) : NULL;
    g_autoptr(WsBinary) b = argc > 2 ? read_file(argv[2], &b_bytes) : NULL;
    if (!a || (argc > 2 && !b))
        return 2;
    if (!b)
        print_facts(a, a_bytes);
    else if (ws_binary_is_same_build(a, a_bytes, b, b_bytes))
        puts("same");
    else
        puts(ws_binary_resembles(a, b) ? "alike" : "different");
    return 0;
}
