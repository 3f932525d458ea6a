#include "report/html.h"

#include "base/json.h"
#include "base/list.h"
#include "base/text.h"
#include "report/json.h"
#include "report/text.h"

/* From cmake/page.cmake. */
extern const char ws_page_body[], ws_page_style[], ws_page_script[];

/* So that a name cannot hide or reorder its own letters. The depth is that of our own schema. */
static void make_printable(json_t *value)
{
    const char *key = NULL;
    json_t *field = NULL;
    json_object_foreach (value, key, field)
        make_printable(field);
    WS_EACH_IN_JSON (item, value)
        make_printable(item);
    if (json_is_string(value)) {
        g_autofree char *printable = ws_text_printable(json_string_value(value));
        json_string_set(value, printable);
    }
}

static char *as_plain_text(const GPtrArray *results)
{
    g_autoptr(GString) text = g_string_new(NULL);
    WsPen pen = ws_pen_start(text, &(WsReportStyle){WS_SHOW, "text"});
    WS_EACH (const WsResult, result, results) {
        ws_write_result(&pen, result);
        if (result->error)
            ws_pen_line(&pen, WS_INK_PLAIN, "%s: %s", result->path, result->error->message);
    }
    return g_markup_escape_text(text->str, (gssize)text->len);
}

void ws_html_append(GString *out, const GPtrArray *results)
{
    json_auto_t *shared = ws_json_of_results(WS_SHOW, results);
    json_auto_t *document = json_deep_copy(shared);
    make_printable(document);
    g_autofree char *plain = as_plain_text(results);
    g_string_append_printf(out,
                           "<!DOCTYPE html>\n"
                           "<html lang=\"en\">\n"
                           "<meta charset=\"utf-8\">\n"
                           "<meta name=\"viewport\" content=\"width=device-width\">\n"
                           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src "
                           "'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
                           "<title>wheelseal show</title>\n"
                           "<style>\n%s</style>\n"
                           "<pre id=\"plain\">\n%s</pre>\n"
                           "%s"
                           "<script id=\"report\" type=\"application/json\">\n",
                           ws_page_style, plain, ws_page_body);
    ws_json_append(out, document, JSON_COMPACT);
    g_string_append_printf(out, "</script>\n<script>\n\"use strict\";\n%s</script>\n</html>\n",
                           ws_page_script);
}
