#include "platform/lasting.h"

#include "platform/library.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

static char *lasting_folder(const WsWheel *wheel, const char *name)
{
    const char *kind = ws_path_below(name, wheel->dist_info)        ? ".dist-info"
                       : ws_scheme_of(name, NULL) != WS_SCHEME_ROOT ? ".data"
                                                                    : NULL;
    g_autofree char *folder = ws_path_parent(name);
    if (!kind)
        return g_steal_pointer(&folder);
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    return g_strconcat(project, kind, folder + strcspn(folder, "/"), NULL);
}

char *ws_member_lasting_name(const WsWheel *wheel, const char *name)
{
    const char *file_name = ws_path_base(name);
    g_autofree char *folder = lasting_folder(wheel, name);
    g_autofree char *unhashed = strstr(file_name, ".so") || ws_library_is_dll(file_name)
                                    ? ws_library_unhashed(file_name)
                                    : NULL;
    return g_build_path("/", folder, unhashed ? unhashed : file_name, NULL);
}
