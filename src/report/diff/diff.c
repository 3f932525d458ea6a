#include "report/diff/diff.h"

#include "base/list.h"
#include "platform/minimum.h"
#include "platform/target.h"
#include "report/diff/binary.h"
#include "report/diff/match.h"

static const char *name_mode(const WsMember *member)
{
    return member->is_symlink ? "link" : member->is_executable ? "executable" : "file";
}

/* NULL if they are the same. */
static json_t *compare_members(const WsMember *before, const WsMember *after)
{
    if (!before)
        return ws_diff_item(after->name, NULL, &after->size);
    if (!after)
        return ws_diff_item(before->name, &before->size, NULL);
    bool has_same_bytes = ws_sha256_equal(&before->sums.sha256, &after->sums.sha256);
    bool has_same_mode = g_str_equal(name_mode(before), name_mode(after));
    bool has_same_name = g_str_equal(before->name, after->name);
    if (has_same_bytes && has_same_mode && has_same_name)
        return NULL;
    json_t *item = ws_diff_item(after->name, &before->size, &after->size);
    if (has_same_bytes && has_same_mode)
        json_object_set_new(item, "change", json_string("renamed"));
    if (!has_same_name)
        json_object_set_new(item, "old_name", ws_json_text(before->name));
    ws_diff_value(item, "mode", name_mode(before), name_mode(after));
    if (!has_same_bytes && before->binary && after->binary)
        ws_diff_binaries(item, before->binary, after->binary);
    return item;
}

/* What is compared of a wheel as a whole. */
typedef struct {
    GPtrArray *tags;
    GPtrArray *requirements;
    GPtrArray *binaries; /* WsBinary: those for its platform */
    char *best_tag;      /* NULL if it has no such binary */
} Outline;

static Outline outline(const WsWheel *wheel)
{
    Outline whole = {ws_wheel_name_triples(wheel->name),
                     ws_headers_get_all(wheel->metadata, "Requires-Dist"), g_ptr_array_new()};
    WsPlatform platform = ws_wheel_platform(wheel);
    WS_EACH (const WsMember, member, wheel->members)
        if (ws_platform_runs(platform, member->binary))
            g_ptr_array_add(whole.binaries, member->binary);
    if (whole.binaries->len > 0) {
        g_autoptr(GArray) minimums = ws_wheel_minimums(wheel, platform, true);
        whole.best_tag = ws_platform_format(ws_platform_best(platform, minimums));
    }
    return whole;
}

static void clear_outline(Outline *whole)
{
    g_ptr_array_unref(whole->tags);
    g_ptr_array_unref(whole->requirements);
    g_ptr_array_unref(whole->binaries);
    g_free(whole->best_tag);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Outline, clear_outline)

static void compare_outlines(json_t *facts, const WsWheel *before, const WsWheel *after)
{
    g_auto(Outline) was = outline(before);
    g_auto(Outline) is = outline(after);
    ws_diff_value(facts, "project", before->name->project, after->name->project);
    ws_diff_value(facts, "version", before->name->version, after->name->version);
    ws_diff_set(facts, "tags", was.tags, is.tags);
    ws_diff_value(facts, "earned_tag", was.best_tag, is.best_tag);
    ws_diff_symbol_versions(facts, was.binaries, is.binaries);
    ws_diff_value(facts, "requires_python", ws_headers_get(before->metadata, "Requires-Python"),
                  ws_headers_get(after->metadata, "Requires-Python"));
    ws_diff_set(facts, "requirements", was.requirements, is.requirements);
    ws_diff_gpu_targets(facts, was.binaries, is.binaries);
}

static json_t *pair_sizes(guint64 before, guint64 after)
{
    return json_pack("{so so}", "old", ws_json_count(before), "new", ws_json_count(after));
}

json_t *ws_diff_facts(const WsWheel *before, const WsWheel *after)
{
    json_t *facts = json_pack(
        "{so so}", "size",
        pair_sizes(ws_content_size(before->zip->content), ws_content_size(after->zip->content)),
        "unpacked_size", pair_sizes(ws_wheel_unpacked_size(before), ws_wheel_unpacked_size(after)));
    compare_outlines(facts, before, after);

    g_autoptr(GArray) matches = ws_match_members(before, after);
    json_t *members = json_array();
    WS_EACH_IN_ARRAY (const WsMatch, match, matches)
        json_array_append_new(members, compare_members(match->before, match->after));
    json_object_set_new(facts, "unchanged", ws_json_count(matches->len - json_array_size(members)));
    json_object_set_new(facts, "members", ws_diff_sort_items(members));
    return facts;
}

bool ws_diff_facts_differ(const json_t *facts)
{
    return json_array_size(json_object_get(facts, "members")) > 0;
}
