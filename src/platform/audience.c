#include "platform/audience.h"

#include "platform/tag.h"
#include "wheel/requirement.h"

#define FIRST_MACOS_ON_ARM "11.0"

static void clear_system(void *pointer)
{
    WsSystem *system = pointer;
    g_free(system->tag);
    g_free(system->system);
    g_free(system->minimum);
}

static void add_system(GArray *systems, const char *tag, char *name, const char *minimum)
{
    if (g_str_equal(name, "macosx_arm64") &&
        ws_text_compare_versions(minimum, FIRST_MACOS_ON_ARM) < 0)
        minimum = FIRST_MACOS_ON_ARM;
    WsSystem added = {g_strdup(tag), name, g_strdup(minimum)};
    WS_EACH_IN_ARRAY (WsSystem, known, systems) {
        if (!g_str_equal(known->system, name))
            continue;
        bool is_older = ws_text_compare_versions(minimum, known->minimum) < 0;
        clear_system(is_older ? known : &added);
        if (is_older)
            *known = added;
        return;
    }
    g_array_append_val(systems, added);
}

static const char *list_machines(const char *machine)
{
    if (g_str_equal(machine, "universal2"))
        return "x86_64 arm64";
    return ws_text_matches("intel|universal|fat3", machine) ? "x86_64 i386" : machine;
}

GArray *ws_name_systems(const WsWheelName *name)
{
    GArray *systems = ws_array_new(sizeof(WsSystem), clear_system);
    WS_EACH (const char, given, name->tags[WS_TAG_PLATFORM]) {
        WsPlatform platform;
        g_autofree char *tag =
            g_str_has_prefix(given, "manylinux") && ws_platform_parse(given, &platform)
                ? ws_platform_format(platform)
                : g_strdup(given);
        g_auto(GStrv) group = ws_text_capture("([a-z]+)_(\\d+(?:_\\d+)?)_([a-z].*)", tag);
        if (!group) {
            add_system(systems, tag, g_strdup(tag), "");
            continue;
        }
        g_autoptr(GPtrArray) machines = ws_strings_split(list_machines(group[3]), " ");
        WS_EACH (const char, machine, machines)
            add_system(systems, tag, g_strconcat(group[1], "_", machine, NULL),
                       g_strdelimit(group[2], "_", '.'));
    }
    return systems;
}

guint ws_tag_python_minor(const char *tag)
{
    const char *digits = tag + strcspn(tag, "0123456789");
    return *digits == '3' ? (guint)g_ascii_strtoull(digits + 1, NULL, 10) : 0;
}

GArray *ws_name_platforms(const WsWheelName *name)
{
    GArray *platforms = ws_array_new(sizeof(WsPlatform), NULL);
    WS_EACH (const char, tag, name->tags[WS_TAG_PLATFORM])
        ws_platforms_add(platforms, tag);
    return platforms;
}

static bool has_abi(const WsWheelName *name, const char *pattern)
{
    WS_EACH (const char, abi, name->tags[WS_TAG_ABI])
        if (ws_text_matches(pattern, abi))
            return true;
    return false;
}

bool ws_name_is_open_ended(const WsWheelName *name, const char *python)
{
    return g_str_has_prefix(python, "py") || has_abi(name, "abi3t?");
}

bool ws_name_suits(const WsWheelName *name, const char *kind, guint minor, bool is_free_threaded)
{
    if (!has_abi(name, is_free_threaded ? "none|abi3t|cp\\d+td?" : "(?!abi3t|cp\\d+t).*"))
        return false;
    WS_EACH (const char, python, name->tags[WS_TAG_PYTHON]) {
        guint own = ws_tag_python_minor(python);
        if ((g_str_has_prefix(python, kind) || g_str_has_prefix(python, "py3")) &&
            (own == minor || (own < minor && ws_name_is_open_ended(name, python))))
            return true;
    }
    return false;
}

/* If any Python suits both, the oldest is one that a tag of either names. */
static bool names_python_of(const WsWheelName *name, const WsWheelName *other)
{
    WS_EACH (const char, tag, name->tags[WS_TAG_PYTHON]) {
        g_autofree char *kind = g_strndup(tag, strcspn(tag, "0123456789"));
        guint minor = ws_tag_python_minor(tag);
        for (guint is_free_threaded = 0; is_free_threaded < 2; is_free_threaded++)
            if (ws_name_suits(name, kind, minor, is_free_threaded) &&
                ws_name_suits(other, g_str_equal(kind, "py") ? "" : kind, minor, is_free_threaded))
                return true;
    }
    return false;
}

static bool share_platform(const WsWheelName *a, const WsWheelName *b)
{
    g_autoptr(GArray) these = ws_name_platforms(a);
    g_autoptr(GArray) those = ws_name_platforms(b);
    WS_EACH_IN_ARRAY (const WsPlatform, one, these)
        WS_EACH_IN_ARRAY (const WsPlatform, other, those)
            if (one->arch == other->arch &&
                (one->libc == other->libc || !one->libc || !other->libc))
                return true;
    return these->len == 0 || those->len == 0;
}

bool ws_names_share_users(const WsWheelName *a, const WsWheelName *b)
{
    return share_platform(a, b) && (names_python_of(a, b) || names_python_of(b, a));
}

bool ws_python_is_allowed(const char *specifiers, guint minor, bool or_later)
{
    g_autofree char *series = g_strdup_printf("3.%u", minor);
    g_autofree char *versions = g_strconcat(">=", series, ",", specifiers, NULL);
    return ws_requirement_admits_major(&(WsRequirement){.versions = versions},
                                       or_later ? "3" : series);
}
