#include "repair/missing.h"

#include "platform/library.h"

static char *list_places(const WsPlan *plan, const WsLink *link)
{
    const WsSettings *settings = plan->repair->settings;
    g_autoptr(GPtrArray) places = ws_strings_new();
    WS_EACH (const char, place, link->tried) {
        bool is_usual = !settings->verbose && !settings->ldpaths &&
                        ws_strings_contain(plan->as_ordered.late_folders, place);
        ws_strings_add_once(places, is_usual ? "the system's folders" : place);
    }
    return ws_strings_join(places, ", ");
}

static bool refuse_missing(const WsPlan *plan, const WsPart *user, const WsLink *link,
                           const GPtrArray *others, GError **error)
{
    g_autofree char *chain = ws_loaded_chain(user->loaded);
    if (ws_library_is_python(link->name))
        return ws_fail(error, WS_ERROR_REFUSED,
                       "the program %s needs %s, which many builds of Python lack; link it "
                       "statically, or --exclude it",
                       chain, link->name);
    g_autofree char *tried = list_places(plan, link);
    g_autofree char *also = ws_strings_summarize(others, 6);
    return ws_fail(
        error, WS_ERROR_REFUSED,
        "%s %s %s, which cannot be found (tried: %s)%s%s; give its folder in "
        "--library-path, its wheel in --with, or --exclude it if the user's system has it",
        chain, link->is_dlopen ? "opens" : "needs", link->name, *tried ? tried : "no folder",
        others->len ? ", nor can " : "", also);
}

bool ws_plan_require_found(const WsPlan *plan, GError **error)
{
    const WsPart *first_user = NULL;
    const WsLink *first = NULL;
    g_autoptr(GPtrArray) others = ws_strings_new();
    WS_EACH (const WsPart, part, plan->parts) {
        WS_EACH (const WsLink, link, part->links) {
            if (link->kind == WS_LINK_MISSING && !first) {
                first_user = part;
                first = link;
            } else if (link->kind == WS_LINK_MISSING && !g_str_equal(link->name, first->name)) {
                g_ptr_array_add(others, g_strdup(link->name));
            }
        }
    }
    ws_strings_remove_repeats(others);
    return !first || refuse_missing(plan, first_user, first, others, error);
}
