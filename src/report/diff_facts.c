/* What `wheelseal diff` tells of two wheels. Each side is put into an outline, whose fields are
 * values (a string or null), sets (an array) or parts (an object from add_part()). A difference has
 * one of those three shapes too, and its key is added only if there is one. */
#include "binary/gpu/code.h"
#include "platform/lasting.h"
#include "platform/policy.h"
#include "report/facts.h"

typedef struct {
    const WsMember *before; /* NULL if it was added */
    const WsMember *after;  /* NULL if it was removed */
} Match;

static json_t *subtract(const json_t *these, const json_t *those)
{
    g_autoptr(GHashTable) known = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH_IN_JSON (text, those)
        g_hash_table_add(known, (char *)json_string_value(text));
    json_t *rest = json_array();
    WS_EACH_IN_JSON (text, these)
        if (g_hash_table_add(known, (char *)json_string_value(text)))
            json_array_append(rest, text);
    return rest;
}

/* Order is no difference. */
static json_t *diff_sets(const json_t *before, const json_t *after)
{
    json_auto_t *added = subtract(after, before);
    json_auto_t *removed = subtract(before, after);
    bool differs = json_array_size(added) + json_array_size(removed) > 0;
    return differs ? json_pack("{sO sO}", "added", added, "removed", removed) : NULL;
}

static json_t *make_item(const char *name, const char *change, guint64 old_size, guint64 new_size)
{
    return json_pack("{so ss so so}", "name", ws_json_text(name), "change", change, "old_size",
                     ws_json_count(old_size), "new_size", ws_json_count(new_size));
}

static guint64 size_change(const json_t *item)
{
    guint64 before = ws_fact_count(item, old_size);
    guint64 after = ws_fact_count(item, new_size);
    return MAX(before, after) - MIN(before, after);
}

/* The greatest change of size comes first. */
static int compare_items(const void *a_place, const void *b_place)
{
    const json_t *a = *(const json_t *const *)a_place;
    const json_t *b = *(const json_t *const *)b_place;
    int order = WS_COMPARE(size_change(b), size_change(a));
    return order ? order : WS_COMPARE(ws_fact_count(b, new_size), ws_fact_count(a, new_size));
}

static guint64 part_size(const json_t *part)
{
    return part ? ws_fact_count(part, size) : 0;
}

/* A part stands for all the sections, or GPU targets, of one name. Their digests are summed,
 * because the order of a wheel's members is no difference. */
static void add_part(json_t *parts, const char *name, guint64 size, WsSha256 sum)
{
    const json_t *known = json_object_get(parts, name);
    for (gsize i = 0; known && i < sizeof sum.bytes; i++)
        sum.bytes[i] += (guint8)ws_fact_text(known, sum)[i];
    json_object_set_new_nocheck(
        parts, name,
        json_pack("{so so}", "size", ws_json_count(size + part_size(known)), "sum",
                  json_stringn_nocheck((const char *)sum.bytes, sizeof sum.bytes)));
}

static json_t *diff_parts(json_t *before, json_t *after)
{
    json_auto_t *both = json_copy(after);
    json_object_update_missing(both, before);
    json_auto_t *items = json_array();
    const char *name = NULL;
    const json_t *part = NULL;
    json_object_foreach (both, name, part) {
        const json_t *was = json_object_get(before, name);
        const json_t *is = json_object_get(after, name);
        const char *change = !was ? "added" : !is ? "removed" : "changed";
        if (!json_equal(was, is))
            json_array_append_new(items, make_item(name, change, part_size(was), part_size(is)));
    }
    return ws_json_sorted(items, compare_items);
}

/* Takes both. */
static void diff_outlines(json_t *object, json_t *before, json_t *after)
{
    const char *key = NULL;
    json_t *was = NULL;
    json_object_foreach (before, key, was) {
        json_t *is = json_object_get(after, key);
        if (!json_equal(was, is))
            json_object_set_new(object, key,
                                json_is_array(was) ? diff_sets(was, is)
                                : json_is_object(was)
                                    ? diff_parts(was, is)
                                    : json_pack("{sO sO}", "old", was, "new", is));
    }
    json_decref(before);
    json_decref(after);
}

/* The newest version of each family, such as "GLIBC_", that is asked of the system. */
static json_t *newest_versions(const GPtrArray *binaries)
{
    g_autoptr(GHashTable) newest = ws_table_new(NULL);
    WS_EACH (const WsBinary, binary, binaries) {
        WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs) {
            if (ws_policy_library_level(WS_LIBC_GLIBC, need->file) == WS_LEVEL_NONE)
                continue;
            gsize length = strcspn(need->version, "0123456789");
            g_autofree char *family = g_strndup(need->version, length);
            const char *known = g_hash_table_lookup(newest, family);
            if (!known || ws_text_compare_versions(need->version + length, known + length) > 0)
                g_hash_table_insert(newest, g_steal_pointer(&family), (char *)need->version);
        }
    }
    g_autoptr(GPtrArray) versions = g_ptr_array_new();
    g_autoptr(GList) values = g_hash_table_get_values(newest);
    for (const GList *value = values; value; value = value->next)
        g_ptr_array_add(versions, value->data);
    ws_strings_sort(versions);
    return ws_json_texts(versions);
}

static json_t *gpu_targets(const GPtrArray *binaries)
{
    json_t *parts = json_object();
    WS_EACH (const WsBinary, binary, binaries)
        WS_EACH_IN_ARRAY (const WsGpuTarget, target, binary->gpu_targets)
            add_part(parts, target->name, target->bytes, target->sha256);
    return parts;
}

/* Takes `outline`, and returns it. */
static json_t *with_cpu(json_t *outline, const WsAudit *audit, const WsMember *member)
{
    json_object_set_new(outline, WS_KEY(cpu), json_null());
    json_object_set_new(outline, WS_KEY(cpu_needed), json_array());
    ws_add_cpu_needs(outline, audit->startup, member ? member->name : NULL, NULL);
    return outline;
}

/* The slices of a fat file are taken together. */
static json_t *outline_binary(WsBinary *binary)
{
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    g_autoptr(GPtrArray) needs = g_ptr_array_new();
    g_autoptr(GPtrArray) rpaths = ws_strings_new();
    json_t *sections = json_object();
    json_t *minimums = json_array();
    WS_EACH_SLICE (slice, binary) {
        g_ptr_array_add(binaries, slice);
        g_ptr_array_extend(needs, slice->needed, NULL, NULL);
        g_ptr_array_extend(needs, slice->optional, NULL, NULL);
        if (slice->rpath)
            ws_strings_add_once(rpaths, slice->rpath);
        json_array_append_new(minimums, ws_fact_of_minimum_system(slice));
        WS_EACH_IN_ARRAY (const WsSection, section, slice->sections)
            add_part(sections, section->name, section->size, section->sha256);
    }
    json_t *machines = ws_fact_of_machines(binary);
    return json_pack(
        "{so so so? so so? so? so so so}", WS_KEY(machines), machines ? machines : json_array(),
        WS_KEY(minimum_system), minimums, WS_KEY(soname), ws_json_text(binary->soname),
        WS_KEY(needs), ws_json_texts(needs), WS_KEY(rpath),
        ws_json_take_text(rpaths->len ? ws_strings_join(rpaths, "; ") : NULL), WS_KEY(runpath),
        ws_json_text(binary->runpath), WS_KEY(symbol_versions), newest_versions(binaries),
        WS_KEY(sections), sections, WS_KEY(gpu_targets), gpu_targets(binaries));
}

static json_t *outline_wheel(const WsWheel *wheel)
{
    g_autoptr(GPtrArray) tags = ws_wheel_name_triples(wheel->name);
    g_autoptr(GPtrArray) requirements = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    g_autoptr(GPtrArray) binaries = g_ptr_array_new();
    g_autoptr(GPtrArray) earned = ws_strings_new();
    g_autoptr(GArray) platforms = ws_wheel_platforms(wheel);
    WS_EACH_IN_ARRAY (const WsPlatform, platform, platforms) {
        g_autoptr(GArray) natives = ws_wheel_natives(wheel, *platform);
        WS_EACH_IN_ARRAY (const WsMember, member, natives)
            g_ptr_array_add(binaries, member->binary);
        g_autoptr(GArray) minimums = ws_wheel_minimums(wheel, *platform, 0);
        if (natives->len > 0)
            g_ptr_array_add(earned, ws_platform_format(ws_platform_best(*platform, minimums)));
    }
    char *best = earned->len ? ws_strings_join(earned, ".") : NULL;
    return json_pack(
        "{so so so so? so so? so so}", WS_KEY(project), ws_json_text(wheel->name->project),
        WS_KEY(version), ws_json_text(wheel->name->version), WS_KEY(tags), ws_json_texts(tags),
        WS_KEY(earned_tag), ws_json_take_text(best), WS_KEY(symbol_versions),
        newest_versions(binaries), WS_KEY(requires_python),
        ws_json_text(ws_headers_get(wheel->metadata, "Requires-Python")), WS_KEY(requirements),
        ws_json_texts(requirements), WS_KEY(gpu_targets), gpu_targets(binaries));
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
    g_autoptr(GHashTable) stacks = ws_index_new(); /* each has its first member on top */
    for (guint i = before->members->len; i-- > 0;) {
        WsMember *member = before->members->pdata[i];
        g_autofree char *key =
            g_hash_table_contains(unclaimed, member) ? key_of(before, member->name) : NULL;
        if (key)
            ws_index_add(stacks, key, member);
    }
    WS_EACH_IN_ARRAY (Match, match, matches) {
        if (match->before)
            continue;
        g_autofree char *key = key_of(after, match->after->name);
        GPtrArray *stack = g_hash_table_lookup(stacks, key);
        match->before = stack && stack->len ? g_ptr_array_steal_index(stack, stack->len - 1) : NULL;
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
static json_t *compare_members(const WsAudit *was, const WsAudit *is, const WsMember *before,
                               const WsMember *after)
{
    if (!before)
        return make_item(after->name, "added", 0, after->size);
    if (!after)
        return make_item(before->name, "removed", before->size, 0);
    bool has_same_bytes = ws_sha256_equal(&before->sums.sha256, &after->sums.sha256);
    bool has_same_mode = g_str_equal(name_mode(before), name_mode(after));
    bool has_same_name = g_str_equal(before->name, after->name);
    if (has_same_bytes && has_same_mode && has_same_name)
        return NULL;
    const char *change = has_same_bytes && has_same_mode ? "renamed" : "changed";
    json_t *item = make_item(after->name, change, before->size, after->size);
    if (!has_same_name)
        json_object_set_new(item, WS_KEY(old_name), ws_json_text(before->name));
    if (!has_same_mode)
        json_object_set_new(
            item, WS_KEY(mode),
            json_pack("{ss ss}", "old", name_mode(before), "new", name_mode(after)));
    if (!has_same_bytes && before->binary && after->binary) {
        diff_outlines(item, with_cpu(outline_binary(before->binary), was, before),
                      with_cpu(outline_binary(after->binary), is, after));
        if (!ws_fact_or_null(item, sections))
            json_object_set_new(item, WS_KEY(sections), json_array());
    }
    return item;
}

static json_t *pair_sizes(guint64 before, guint64 after)
{
    return json_pack("{so so}", "old", ws_json_count(before), "new", ws_json_count(after));
}

json_t *ws_diff_facts(const WsAudit *was, const WsAudit *is)
{
    const WsWheel *before = was->in.wheel;
    const WsWheel *after = is->in.wheel;
    json_t *facts = json_pack(
        "{so so}", "size",
        pair_sizes(ws_content_size(before->zip->content), ws_content_size(after->zip->content)),
        "unpacked_size", pair_sizes(ws_wheel_unpacked_size(before), ws_wheel_unpacked_size(after)));
    diff_outlines(facts, with_cpu(outline_wheel(before), was, NULL),
                  with_cpu(outline_wheel(after), is, NULL));

    g_autoptr(GArray) matches = match_members(before, after);
    json_auto_t *members = json_array();
    WS_EACH_IN_ARRAY (const Match, match, matches)
        json_array_append_new(members, compare_members(was, is, match->before, match->after));
    json_object_set_new(facts, "unchanged", ws_json_count(matches->len - json_array_size(members)));
    json_object_set_new(facts, "members", ws_json_sorted(members, compare_items));
    return facts;
}
