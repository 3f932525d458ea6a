/* With one file, prints as JSON its dependencies and literals, or the slices of Mach-O and PE. With
 * two, says how alike they are. */
#include "base/json.h"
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

static json_t *list_symbols(const GArray *symbols)
{
    json_t *array = json_array();
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, symbols)
        json_array_append_new(array, json_pack("[o o? b]", ws_json_text(symbol->name),
                                               ws_json_text(symbol->file), symbol->is_weak));
    return array;
}

static void print_slices(WsBinary *binary)
{
    json_auto_t *slices = json_array();
    WS_EACH_SLICE (slice, binary) {
        json_t *sections = json_array();
        WS_EACH_IN_ARRAY (const WsSection, section, slice->sections)
            json_array_append_new(sections, json_pack("[o o]", ws_json_text(section->name),
                                                      ws_json_count(section->size)));
        json_array_append_new(
            slices,
            json_pack("{ss? sb ss? so so so si si ss? so so so}", "machine",
                      slice->arch ? slice->arch->name : NULL, "is_loadable", slice->is_dynamic,
                      "install_name", slice->soname, "needed", list(slice->needed), "optional",
                      list(slice->optional), "rpaths", list(slice->search_folders),
                      "minimum_system", slice->minimum_system, "sdk", slice->sdk, "signature_fault",
                      slice->signature_fault, "imports", list_symbols(slice->imports), "exports",
                      list_symbols(slice->exports), "sections", sections));
    }
    json_dumpf(slices, stdout, 0);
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
    if (a->os != WS_OS_LINUX)
        print_slices(a);
    else if (!b)
        print_facts(a, a_bytes);
    else if (ws_binary_is_same_build(a, a_bytes, b, b_bytes))
        puts("same");
    else
        puts(ws_binary_resembles(a, b) ? "alike" : "different");
    return 0;
}
