/* The platform that a repair aims at, and the tags that its result gets. */
#include "change/repair/repair.h"

#include "platform/minimum.h"
#include "platform/target.h"
#include "wheel/scheme.h"

#define CURRENT_MUSL 2

static bool has_native(const WsWheel *wheel, WsPlatform platform)
{
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_platform_runs(platform, member->binary))
            return true;
    return false;
}

bool ws_repair_choose_platform(WsRepairRequest *request, GError **error)
{
    const WsWheel *wheel = request->wheel;
    WsPlatform found = ws_wheel_guess_platform(wheel, NULL);
    bool is_chosen = ws_platform_parse(request->options->plat, &request->platform);
    if (!is_chosen) {
        request->platform = ws_wheel_is_for_any_platform(wheel) ? found : ws_wheel_platform(wheel);
        /* musl has no symbol versions, so nothing in a binary tells which release it needs. */
        if (request->platform.libc != WS_LIBC_MUSL)
            request->platform.level = WS_LEVEL_NONE;
        else if (request->platform.level == WS_LEVEL_NONE)
            request->platform.level = CURRENT_MUSL;
    }
    if (!found.arch && !(request->platform.arch && request->options->add_lib->len > 0))
        return ws_refuse(
            error, &ws_rule_nothing_to_repair,
            "the wheel has no Linux library or program, so there is nothing to repair%s",
            ws_wheel_is_for_any_platform(wheel) ? "; --allow-pure-python-wheel copies such a wheel"
                                                : "");
    if (!found.arch || has_native(wheel, request->platform))
        return true;
    g_set_error(error, WS_ERROR, is_chosen ? WS_ERROR_USAGE : WS_ERROR_REFUSED,
                "its binaries are for %s and %s, and %s %s; give --plat a tag that fits them",
                found.arch->name, ws_libc_name(found.libc),
                is_chosen ? "--plat or AUDITWHEEL_PLAT is" : "it is tagged",
                is_chosen ? request->options->plat
                          : (const char *)wheel->name->tags[WS_TAG_PLATFORM]->pdata[0]);
    return ws_label_refusal(error, &ws_rule_tag_mismatch);
}

static bool has_binary_in_purelib(const WsRepairRequest *request)
{
    WS_EACH (const WsMember, member, request->wheel->members)
        if (ws_scheme_of(member->name, NULL) == WS_SCHEME_PURELIB &&
            ws_platform_runs(request->platform, member->binary))
            return true;
    return false;
}

void ws_plan_platlib(const WsRepairRequest *request, WsPlan *plan)
{
    const WsWheel *wheel = request->wheel;
    const char *is_purelib = ws_headers_get(wheel->wheel_file, "Root-Is-Purelib");
    if (is_purelib && g_ascii_strcasecmp(is_purelib, "true") == 0)
        ws_plan_set_field(plan, ws_wheel_find_info(wheel, "WHEEL")->name, "Root-Is-Purelib",
                          "false");
    if (!has_binary_in_purelib(request))
        return;
    /* All of it moves, so that no package is split between two folders. */
    WS_EACH (const WsMember, member, wheel->members) {
        const char *rest = NULL;
        if (ws_scheme_of(member->name, &rest) == WS_SCHEME_PURELIB)
            ws_plan_add(plan, WS_OP_MOVE, member->binary ? "move" : NULL, member->name,
                        "from purelib to platlib, with all other files there")
                ->destination = g_strdup(rest);
    }
}

static bool refuse_minimum(WsPlatform wanted, const WsMinimum *minimum, GError **error)
{
    g_autofree char *message = ws_minimum_describe(minimum, wanted);
    const char *remedy = minimum->level != WS_LEVEL_NONE
                             ? "build in an older image, or give --plat the newer tag"
                         : minimum->member->binary->x86_isa_level
                             ? "build for the baseline, or declare the level with --cpu-baseline"
                             : "build without that dependency";
    return ws_refuse(error, &ws_rule_tag_floor, "%s: %s; %s", minimum->member->name, message,
                     remedy);
}

static bool is_still_true(const char *tag, WsPlatform platform, guint minimum)
{
    WsPlatform old;
    return ws_platform_parse(tag, &old) && old.level != WS_LEVEL_NONE &&
           (old.libc != platform.libc || old.level >= minimum);
}

bool ws_plan_tags(const WsRepairRequest *request, WsPlan *plan, GError **error)
{
    const WsRepairOptions *options = request->options;
    WsPlatform wanted = request->platform;
    g_autoptr(GArray) minimums =
        ws_wheel_minimums(request->wheel, wanted, ws_allowed_isa_level(request->rules));
    const WsMinimum *minimum =
        minimums->len ? &g_array_index(minimums, WsMinimum, 0) : &(WsMinimum){0};
    if (minimum->level > wanted.level || minimum->level == WS_LEVEL_NONE)
        return refuse_minimum(wanted, minimum, error);
    WsWheelName *name = ws_wheel_name_copy(request->wheel->name);
    ws_plan_add(plan, WS_OP_RENAME, NULL, NULL, NULL)->name = name;
    if (options->no_update_tags)
        return true;

    GPtrArray **tags = &name->tags[WS_TAG_PLATFORM];
    g_autoptr(GPtrArray) old_tags = *tags;
    *tags = ws_strings_new();
    WS_EACH (const char, tag, old_tags)
        if (is_still_true(tag, wanted, minimum->level))
            ws_strings_add_once(*tags, tag);
    WsPlatform best = ws_platform_best(wanted, minimums);
    bool has_level = wanted.level != WS_LEVEL_NONE;
    if (has_level)
        ws_platform_add_tags(wanted, *tags);
    if (wanted.libc == WS_LIBC_GLIBC && best.level < wanted.level &&
        !(has_level && options->only_plat))
        ws_platform_add_tags(best, *tags);
    ws_strings_sort(*tags);
    g_autofree char *before = ws_strings_join(old_tags, ".");
    g_autofree char *after = ws_strings_join(*tags, ".");
    if (!g_str_equal(before, after))
        ws_plan_note(plan, "retag", NULL, "from %s to %s", before, after);
    return true;
}
