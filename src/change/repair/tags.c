#include "change/repair/tags.h"

#include "platform/floor.h"
#include "platform/target.h"

#define CURRENT_MUSL 2

static bool has_native(const WsWheel *wheel, WsPlatform platform)
{
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_platform_runs(platform, member->binary))
            return true;
    return false;
}

bool ws_repair_choose_platform(WsRepair *repair, GError **error)
{
    const WsWheel *wheel = repair->wheel;
    WsPlatform found = ws_wheel_guess_platform(wheel, NULL);
    bool is_chosen = ws_platform_parse(repair->options->plat, &repair->platform);
    if (!is_chosen) {
        repair->platform = ws_wheel_is_for_any_platform(wheel) ? found : ws_wheel_platform(wheel);
        /* musl has no symbol versions, so nothing in a binary tells which release it needs. */
        if (repair->platform.libc != WS_LIBC_MUSL)
            repair->platform.level = WS_LEVEL_NONE;
        else if (repair->platform.level == WS_LEVEL_NONE)
            repair->platform.level = CURRENT_MUSL;
    }
    if (!found.arch && !(repair->platform.arch && repair->options->add_lib->len > 0))
        return ws_refuse(error, &ws_rule_tag_floor,
                         "it has no Linux library or program, so there is nothing to repair%s",
                         ws_wheel_is_for_any_platform(wheel)
                             ? "; --allow-pure-python-wheel copies such a wheel"
                             : "");
    if (!found.arch || has_native(wheel, repair->platform))
        return true;
    g_set_error(error, WS_ERROR, is_chosen ? WS_ERROR_USAGE : WS_ERROR_REFUSED,
                "its binaries are for %s and %s, and %s %s; give --plat a tag that fits them",
                found.arch->name, ws_libc_name(found.libc),
                is_chosen ? "--plat or AUDITWHEEL_PLAT is" : "it is tagged",
                is_chosen ? repair->options->plat
                          : (const char *)wheel->name->tags[WS_TAG_PLATFORM]->pdata[0]);
    return ws_label_refusal(error, &ws_rule_tag_mismatch);
}

static bool refuse_floor(WsPlatform wanted, const WsFloor *floor, GError **error)
{
    if (floor->level == WS_LEVEL_NONE)
        return ws_refuse(
            error, &ws_rule_tag_floor, "%s %s, which no tag promises; build it without that%s",
            floor->member->name, floor->reason,
            floor->member->binary->x86_isa_level ? ", or say --disable-isa-ext-check" : "");
    g_autofree char *tag = ws_platform_format(wanted);
    g_autofree char *first = ws_platform_format(
        ws_platform_round_up((WsPlatform){wanted.arch, wanted.libc, floor->level}));
    return ws_refuse(
        error, &ws_rule_tag_floor,
        "%s %s, which is too new for %s; build in an older image, or ask for --plat %s",
        floor->member->name, floor->reason, tag, first);
}

static bool is_still_true(const char *tag, WsPlatform platform, guint floor)
{
    WsPlatform old;
    return ws_platform_parse(tag, &old) && old.level != WS_LEVEL_NONE &&
           (old.libc != platform.libc || old.level >= floor);
}

bool ws_repair_retag(const WsRepair *repair, GError **error)
{
    const WsRepairOptions *options = repair->options;
    WsPlatform wanted = repair->platform;
    g_autoptr(GArray) floors =
        ws_wheel_floors(repair->wheel, wanted, !repair->rules->disable_isa_ext_check);
    const WsFloor *floor = floors->len ? &g_array_index(floors, WsFloor, 0) : &(WsFloor){0};
    if (floor->level > wanted.level || floor->level == WS_LEVEL_NONE)
        return refuse_floor(wanted, floor, error);
    WsWheelName *name = ws_wheel_name_copy(repair->wheel->name);
    ws_plan_add(repair->steps, WS_OP_RENAME, NULL, NULL, "%s", "")->name = name;
    if (options->no_update_tags)
        return true;

    GPtrArray **tags = &name->tags[WS_TAG_PLATFORM];
    g_autoptr(GPtrArray) old_tags = *tags;
    *tags = ws_strings_new();
    WS_EACH (const char, tag, old_tags)
        if (is_still_true(tag, wanted, floor->level))
            ws_strings_add_once(*tags, tag);
    WsPlatform earned = ws_platform_earned(wanted, floors);
    bool has_level = wanted.level != WS_LEVEL_NONE;
    if (has_level)
        ws_platform_add_tags(wanted, *tags);
    if (wanted.libc == WS_LIBC_GLIBC && earned.level < wanted.level &&
        !(has_level && options->only_plat))
        ws_platform_add_tags(earned, *tags);
    ws_strings_sort(*tags);
    g_autofree char *before = ws_strings_join(old_tags, ".");
    g_autofree char *after = ws_strings_join(*tags, ".");
    if (!g_str_equal(before, after))
        ws_plan_note(repair->steps, "retag", NULL, "from %s to %s", before, after);
    return true;
}
