#include "command/settings/checks.h"

#include "base/text.h"
#include "binary/gpu/code.h"
#include "platform/tag.h"
#include "wheel/name.h"
#include "wheel/version.h"

#include <string.h>

static bool expect(bool is_valid, const char *value, const char *what, GError **error)
{
    return is_valid || ws_fail(error, WS_ERROR_USAGE, "\"%s\" is not %s", value, what);
}

bool ws_check_build(const char *value, GError **error)
{
    return expect(!*value || ws_build_tag_is_valid(value), value,
                  "a build tag, which starts with a digit and has no dash", error);
}

bool ws_check_cuda_arch(const char *value, GError **error)
{
    g_autoptr(GPtrArray) wanted = ws_gpu_parse_wanted(value, error);
    return wanted != NULL;
}

bool ws_check_jobs(const char *value, GError **error)
{
    return expect(ws_text_matches("0*[1-9]\\d{0,3}", value), value, "a number from 1 to 9999",
                  error);
}

bool ws_check_level(const char *value, GError **error)
{
    return expect(ws_text_matches("\\d", value), value, "a level from 0 to 9", error);
}

bool ws_check_local_version(const char *value, GError **error)
{
    return expect(ws_text_matches("|\\+?[A-Za-z0-9]+([-_.][A-Za-z0-9]+)*", value), value,
                  "a local version, such as cu128", error);
}

bool ws_check_percent(const char *value, GError **error)
{
    return expect(ws_text_matches("\\d+(\\.\\d+)? ?%?", value), value,
                  "a percentage, such as 5 or 2.5%", error);
}

bool ws_check_plat(const char *value, GError **error)
{
    WsPlatform platform;
    return expect(
        g_str_equal(value, "auto") || (ws_platform_parse(value, &platform) && platform.libc), value,
        "auto or a tag such as manylinux_2_28_aarch64 or musllinux_1_2_x86_64", error);
}

bool ws_check_tags(const char *value, GError **error)
{
    return expect(ws_text_matches("[+-]?\\w+(\\.\\w+)*", value), value,
                  "a list of tags: letters, digits and _, joined by dots", error);
}

bool ws_check_version(const char *value, GError **error)
{
    g_autofree char *normal = ws_version_normalize(value);
    return expect(normal != NULL, value, "a version, such as 2.1.0rc1", error);
}
