#include "wheel/scheme.h"

#include <limits.h>

#define DATA_SUFFIX ".data/"

WsScheme ws_scheme_of(const char *member_name, const char **rest)
{
    static const char *const keys[] = {
        [WS_SCHEME_PURELIB] = "purelib", [WS_SCHEME_PLATLIB] = "platlib",
        [WS_SCHEME_SCRIPTS] = "scripts", [WS_SCHEME_HEADERS] = "headers",
        [WS_SCHEME_DATA] = "data",
    };
    const char *unwanted = NULL;
    rest = rest ? rest : &unwanted;
    *rest = member_name;
    /* pip takes any top folder that ends so for the wheel's own. */
    const char *suffix = strstr(member_name, DATA_SUFFIX);
    if (!suffix || strchr(member_name, '/') < suffix)
        return WS_SCHEME_ROOT;
    for (WsScheme scheme = WS_SCHEME_PURELIB; scheme < WS_SCHEME_UNKNOWN; scheme++) {
        const char *below = ws_path_below(suffix + strlen(DATA_SUFFIX), keys[scheme]);
        if (below) {
            *rest = below;
            return scheme;
        }
    }
    return WS_SCHEME_UNKNOWN;
}

guint ws_wheel_python_minor(const WsWheel *wheel)
{
    const GPtrArray *pythons = wheel->name->tags[WS_TAG_PYTHON];
    bool is_stable = ws_wheel_name_has_stable_abi(wheel->name);
    return pythons->len == 1 && !is_stable ? ws_tag_cpython_minor(pythons->pdata[0]) : 0;
}

char *ws_scheme_installed_path(const char *member_name, guint python_minor)
{
    const char *rest = NULL;
    switch (ws_scheme_of(member_name, &rest)) {
    case WS_SCHEME_SCRIPTS:
        return g_strconcat("bin/", rest, NULL);
    case WS_SCHEME_HEADERS:
        return g_strdup_printf("include/site/python3.%u/project/%s", python_minor, rest);
    case WS_SCHEME_DATA:
        return g_strdup(rest);
    default:
        return g_strdup_printf("lib/python3.%u/site-packages/%s", python_minor, rest);
    }
}

char *ws_scheme_launched_name(const WsWheel *wheel, const char *script_name)
{
    const char *rest = NULL;
    ws_scheme_of(script_name, &rest);
    return g_strconcat(wheel->name->project, WS_LAUNCHED_FOLDER_SUFFIX, rest, NULL);
}

/* The folders .data and .dist-info have a meaning, which installers give to whatever looks so. */
static const char *place_fault(const char *name)
{
    const char *rest = NULL;
    WsScheme scheme = ws_scheme_of(name, &rest);
    if (scheme == WS_SCHEME_UNKNOWN)
        return "it is in the .data folder, but not under purelib, platlib, scripts, headers or "
               "data";
    if (scheme == WS_SCHEME_SCRIPTS && strchr(rest, '/'))
        return "it is in a folder within .data/scripts, where uv takes only files";
    if (g_str_has_prefix(name, "./") && ws_scheme_of(name + 2, NULL) != WS_SCHEME_ROOT)
        return "its name has \"./\" before the .data folder, which installers then miss";
    if (!strchr(name, '/') && g_str_has_suffix(name, ".data"))
        return "its name ends in .data, so pip takes it for the wheel's .data folder";
    if (!strchr(name, '/') && g_str_has_suffix(name, ".dist-info"))
        return "its name ends in .dist-info, so pip and installer take it for a second such folder";
    return NULL;
}

const char *ws_member_name_fault(const char *name)
{
    if (!*name)
        return "its name is empty";
    if (*name == '/' || *name == '\\' || (g_ascii_isalpha(*name) && name[1] == ':'))
        return "its name is an absolute path";
    for (const char *part = name; *part; part += *part != '\0') {
        gsize length = strcspn(part, "/\\");
        if (length == 2 && g_str_has_prefix(part, ".."))
            return "its name has \"..\" in it, which leads out of the install folder";
        if (length > NAME_MAX)
            return "a part of its name has over 255 bytes, which no file system takes";
        part += length;
    }
    if (strchr(name, '\\'))
        return "its name has a backslash in it, which only some installers take for a slash";
    return place_fault(name);
}

bool ws_check_lib_dir(const char *folder, GError **error)
{
    /* In a search path, a colon and a dollar have meanings. */
    return (!ws_member_name_fault(folder) && ws_scheme_is_site(ws_scheme_of(folder, NULL)) &&
            !strpbrk(folder, ":$\\")) ||
           ws_fail(error, WS_ERROR_USAGE,
                   "\"%s\" is not a folder within the wheel, such as torch/lib", folder);
}
