/* What `wheelseal diff` tells of two wheels. A difference has one of three shapes (a value, a set
 * or items), and its key is added only if there is one. */
#include "base/hash.h"
#include "base/list.h"
#include "base/text.h"
#include "binary/gpu/code.h"
#include "platform/lasting.h"
#include "platform/minimum.h"
#include "platform/policy.h"
#include "platform/target.h"
#include "report/facts.h"

#include <string.h>

/* A section or a GPU target. */
typedef struct {
    const char *name;
    guint64 size;
    WsSha256 sha256;
} Part;

typedef struct {
    const WsMember *before; /* NULL if it was added */
    const WsMember *after;  /* NULL if it was removed */
} Match;

static void diff_value(json_t *object, const char *key, const char *before, const char *after)
{
    if (g_strcmp0(before, after) != 0)
        json_object_set_new(
            object, key,
            json_pack("{so? so?}", "old", ws_json_text(before), "new", ws_json_text(after)));
}

static json_t *subtract(const GPtrArray *these, const GPtrArray *those)
{
    g_autoptr(GHashTable) known = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (char, text, those)
        g_hash_table_add(known, text);
    json_t *rest = json_array();
    WS_EACH (char, text, these)
        if (g_hash_table_add(known, text))
            json_array_append_new(rest, ws_json_text(text));
    return rest;
}

/* Order is no difference. */
static void diff_set(json_t *object, const char *key, const GPtrArray *before,
                     const GPtrArray *after)
{
    json_auto_t *added = subtract(after, before);
    json_auto_t *removed = subtract(before, after);
    if (json_array_size(added) + json_array_size(removed) > 0)
        json_object_set_new(object, key, json_pack("{sO sO}", "added", added, "removed", removed));
}

/* A size is NULL on the side that lacks the item. */
static json_t *make_item(const char *name, const guint64 *old_size, const guint64 *new_size)
{
    return json_pack("{so ss so so}", "name", ws_json_text(name), "change",
                     !old_size   ? "added"
                     : !new_size ? "removed"
                                 : "changed",
                     "old_size", ws_json_count(old_size ? *old_size : 0), "new_size",
                     ws_json_count(new_size ? *new_size : 0));
}

static guint64 size_change(const json_t *item)
{
    guint64 before = ws_fact_count(item, old_size);
    guint64 after = ws_fact_count(item, new_size);
    return MAX(before, after) - MIN(before, after);
}

static int compare_items(const void *a_place, const void *b_place)
{
    const json_t *a = *(const json_t *const *)a_place;
    const json_t *b = *(const json_t *const *)b_place;
    int order = WS_COMPARE(size_change(b), size_change(a));
    return order ? order : WS_COMPARE(ws_fact_count(b, new_size), ws_fact_count(a, new_size));
}

/* Takes `items`, and returns them with the greatest change of size first. */
static json_t *sort_items(json_t *items)
{
    json_t *sorted = ws_json_sorted(items, compare_items);
    json_decref(items);
    return sorted;
}

/* Maps each name to a Part that stands for all the parts of that name. */
static GHashTable *merge_parts(const GArray *parts)
{
    GHashTable *merged = g_hash_table_new_full(ws_hash_text, g_str_equal, NULL, g_free);
    WS_EACH_IN_ARRAY (const Part, part, parts) {
        Part *whole = g_hash_table_lookup(merged, part->name);
        if (!whole) {
            g_hash_table_insert(merged, (char *)part->name, g_memdup2(part, sizeof *part));
            continue;
        }
        /* A sum, because the order of a wheel's members is no difference. */
        for (gsize i = 0; i < sizeof whole->sha256.bytes; i++)
            whole->sha256.bytes[i] += part->sha256.bytes[i];
        whole->size += part->size;
    }
    return merged;
}

static void diff_parts(json_t *object, const char *key, const GArray *before, const GArray *after)
{
    g_autoptr(GHashTable) old_parts = merge_parts(before);
    g_autoptr(GHashTable) new_parts = merge_parts(after);
    json_t *items = json_array();
    for (guint side = 0; side < 2; side++) {
        const GArray *parts = side == 0 ? after : before;
        WS_EACH_IN_ARRAY (const Part, part, parts) {
            const Part *was = g_hash_table_lookup(old_parts, part->name);
            const Part *is = g_hash_table_lookup(new_parts, part->name);
            bool is_same = was && is
                               ? was->size == is->size && ws_sha256_equal(&was->sha256, &is->sha256)
                               : was == is;
            if (!is_same)
                json_array_append_new(
                    items, make_item(part->name, was ? &was->size : NULL, is ? &is->size : NULL));
            g_hash_table_remove(old_parts, part->name);
            g_hash_table_remove(new_parts, part->name);
        }
    }
    json_auto_t *sorted = sort_items(items);
    if (json_array_size(sorted) > 0)
        json_object_set(object, key, sorted);
}

/* The "GLIBC_" of "GLIBC_2.17". */
static gsize family_length(const char *version)
{
    return strcspn(version, "0123456789");
}

/* Lends the newest version of each family that is asked of the system. */
static GPtrArray *newest_versions(const GPtrArray *binaries)
{
    g_autoptr(GHashTable) newest = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    WS_EACH (const WsBinary, binary, binaries) {
        WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs) {
            if (ws_policy_library_level(WS_LIBC_GLIBC, need->file) == WS_LEVEL_NONE)
                continue;
            gsize length = family_length(need->version);
            g_autofree char *family = g_strndup(need->version, length);
            const char *known = g_hash_table_lookup(newest, family);
            if (!known || ws_text_compare_versions(need->version + length, known + length) > 0)
                g_hash_table_insert(newest, g_steal_pointer(&family), (char *)need->version);
        }
    }
    GPtrArray *versions = g_ptr_array_new();
    g_autoptr(GList) values = g_hash_table_get_values(newest);
    for (const GList *value = values; value; value = value->next)
        g_ptr_array_add(versions, value->data);
    ws_strings_sort(versions);
    return versions;
}

static void diff_symbol_versions(json_t *object, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) old_versions = newest_versions(before);
    g_autoptr(GPtrArray) new_versions = newest_versions(after);
    diff_set(object, WS_KEY(symbol_versions), old_versions, new_versions);
}

static GArray *list_gpu_targets(const GPtrArray *binaries)
{
    GArray *parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH (const WsBinary, binary, binaries) {
        WS_EACH_IN_ARRAY (const WsGpuTarget, target, binary->gpu_targets) {
            Part part = {target->name, target->bytes, target->sha256};
            g_array_append_val(parts, part);
        }
    }
    return parts;
}

static void diff_gpu_targets(json_t *object, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GArray) old_targets = list_gpu_targets(before);
    g_autoptr(GArray) new_targets = list_gpu_targets(after);
    diff_parts(object, WS_KEY(gpu_targets), old_targets, new_targets);
}

static GArray *list_sections(const WsBinary *binary)
{
    GArray *parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections) {
        Part part = {section->name, section->size, section->sha256};
        g_array_append_val(parts, part);
    }
    return parts;
}

static GPtrArray *list_of_one(const WsBinary *binary)
{
    GPtrArray *list = g_ptr_array_new();
    g_ptr_array_add(list, (WsBinary *)binary);
    return list;
}

static void diff_binaries(json_t *item, const WsBinary *before, const WsBinary *after)
{
    g_autoptr(GPtrArray) old_list = list_of_one(before);
    g_autoptr(GPtrArray) new_list = list_of_one(after);
    g_autoptr(GArray) old_sections = list_sections(before);
    g_autoptr(GArray) new_sections = list_sections(after);
    diff_value(item, WS_KEY(soname), before->soname, after->soname);
    diff_set(item, WS_KEY(needs), before->needed, after->needed);
    diff_value(item, WS_KEY(rpath), before->rpath, after->rpath);
    diff_value(item, WS_KEY(runpath), before->runpath, after->runpath);
    diff_symbol_versions(item, old_list, new_list);
    json_object_set_new(item, WS_KEY(sections), json_array());
    diff_parts(item, WS_KEY(sections), old_sections, new_sections);
    diff_gpu_targets(item, old_list, new_list);
}

typedef char *(*KeyFunc)(const WsWheel *wheel, const char *member_name);

static char *exact_name(const WsWheel *wheel G_GNUC_UNUSED, const char *member_name)
{
    return g_strdup(member_name);
}

/* Gives each match that lacks one the first of `unclaimed` that has the same key. */
static void match_by(KeyFunc key_of, const WsWheel *before, const WsWheel *after, GArray *matches,
                     GHashTable *unclaimed)
{
    g_autoptr(GHashTable) queues =
        g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, (GDestroyNotify)g_queue_free);
    WS_EACH (WsMember, member, before->members) {
        if (!g_hash_table_contains(unclaimed, member))
            continue;
        g_autofree char *key = key_of(before, member->name);
        if (!g_hash_table_contains(queues, key))
            g_hash_table_insert(queues, g_strdup(key), g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(queues, key), member);
    }
    WS_EACH_IN_ARRAY (Match, match, matches) {
        if (match->before)
            continue;
        g_autofree char *key = key_of(after, match->after->name);
        GQueue *queue = g_hash_table_lookup(queues, key);
        match->before = queue ? g_queue_pop_head(queue) : NULL;
        g_hash_table_remove(unclaimed, match->before);
    }
}

/* Every member of either wheel once: by name, or else across a change of version or hash. */
static GArray *match_members(const WsWheel *before, const WsWheel *after)
{
    GArray *matches = ws_array_new(sizeof(Match), NULL);
    g_autoptr(GHashTable) unclaimed = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, before->members)
        g_hash_table_add(unclaimed, member);
    WS_EACH (const WsMember, member, after->members)
        g_array_append_vals(matches, &(Match){.after = member}, 1);
    match_by(exact_name, before, after, matches, unclaimed);
    match_by(ws_member_lasting_name, before, after, matches, unclaimed);
    WS_EACH (const WsMember, member, before->members)
        if (g_hash_table_contains(unclaimed, member))
            g_array_append_vals(matches, &(Match){.before = member}, 1);
    return matches;
}

static const char *name_mode(const WsMember *member)
{
    return member->is_symlink ? "link" : member->is_executable ? "executable" : "file";
}

/* NULL if they are the same. */
static json_t *compare_members(const WsMember *before, const WsMember *after)
{
    if (!before)
        return make_item(after->name, NULL, &after->size);
    if (!after)
        return make_item(before->name, &before->size, NULL);
    bool has_same_bytes = ws_sha256_equal(&before->sums.sha256, &after->sums.sha256);
    bool has_same_mode = g_str_equal(name_mode(before), name_mode(after));
    bool has_same_name = g_str_equal(before->name, after->name);
    if (has_same_bytes && has_same_mode && has_same_name)
        return NULL;
    json_t *item = make_item(after->name, &before->size, &after->size);
    if (has_same_bytes && has_same_mode)
        json_object_set_new(item, "change", json_string("renamed"));
    if (!has_same_name)
        json_object_set_new(item, WS_KEY(old_name), ws_json_text(before->name));
    diff_value(item, WS_KEY(mode), name_mode(before), name_mode(after));
    if (!has_same_bytes && before->binary && after->binary)
        diff_binaries(item, before->binary, after->binary);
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
    diff_value(facts, WS_KEY(project), before->name->project, after->name->project);
    diff_value(facts, WS_KEY(version), before->name->version, after->name->version);
    diff_set(facts, WS_KEY(tags), was.tags, is.tags);
    diff_value(facts, WS_KEY(earned_tag), was.best_tag, is.best_tag);
    diff_symbol_versions(facts, was.binaries, is.binaries);
    diff_value(facts, WS_KEY(requires_python), ws_headers_get(before->metadata, "Requires-Python"),
               ws_headers_get(after->metadata, "Requires-Python"));
    diff_set(facts, WS_KEY(requirements), was.requirements, is.requirements);
    diff_gpu_targets(facts, was.binaries, is.binaries);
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

    g_autoptr(GArray) matches = match_members(before, after);
    json_t *members = json_array();
    WS_EACH_IN_ARRAY (const Match, match, matches)
        json_array_append_new(members, compare_members(match->before, match->after));
    json_object_set_new(facts, "unchanged", ws_json_count(matches->len - json_array_size(members)));
    json_object_set_new(facts, "members", sort_items(members));
    return facts;
}

bool ws_diff_facts_differ(const json_t *facts)
{
    return json_array_size(ws_fact(facts, members)) > 0;
}
