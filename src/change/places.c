#include "change/places.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

#include <string.h>

#define LARGEST_LAUNCHER_BYTES (32 * WS_KIB)

static char *find_data_folder(const WsWheel *wheel)
{
    g_autofree char *folder = NULL;
    WS_EACH (const WsMember, member, wheel->members) {
        if (ws_scheme_of(member->name, NULL) == WS_SCHEME_ROOT)
            continue;
        if (!folder)
            folder = ws_path_top(member->name);
        else if (!ws_path_below(member->name, folder))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

WsPlaces ws_places_of(const WsWheel *wheel)
{
    return (WsPlaces){wheel, ws_project_normalize(wheel->name->project), find_data_folder(wheel)};
}

void ws_places_clear(WsPlaces *places)
{
    g_free(places->project);
    g_free(places->data_folder);
}

static char *respell(const WsPlaces *places, const char *name)
{
    g_autofree char *top = ws_path_top(name);
    const char *own = ws_glob_matches("*-*.dist-info", top) ? places->wheel->dist_info
                      : ws_glob_matches("*-*.data", top)    ? places->data_folder
                                                            : NULL;
    g_autofree char *typed = g_strndup(top, strcspn(top, "-"));
    g_autofree char *project = ws_project_normalize(typed);
    return own && g_str_equal(project, places->project) ? g_strconcat(own, name + strlen(top), NULL)
                                                        : g_strdup(name);
}

char *ws_places_resolve(const WsPlaces *places, const char *name)
{
    g_autofree char *respelled = respell(places, name);
    const char *rest = NULL;
    bool has_moved = ws_scheme_of(respelled, &rest) == WS_SCHEME_PURELIB &&
                     !ws_wheel_find(places->wheel, respelled) && ws_wheel_find(places->wheel, rest);
    return g_strdup(has_moved ? rest : respelled);
}

WsMember *ws_find_launched(const WsWheel *wheel, const char *name)
{
    const WsMember *script = ws_wheel_find(wheel, name);
    if (!script || ws_scheme_of(name, NULL) != WS_SCHEME_SCRIPTS)
        return NULL;
    g_autofree char *launched = ws_scheme_launched_name(wheel, name);
    WsMember *program = ws_wheel_find(wheel, launched);
    g_autofree char *text =
        program ? ws_wheel_read_text(wheel, script, LARGEST_LAUNCHER_BYTES, NULL) : NULL;
    return text && strstr(text, WS_LAUNCHED_FOLDER_SUFFIX) ? program : NULL;
}
