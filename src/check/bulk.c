#include "check/bulk.h"

#include "base/hash.h"
#include "base/size.h"
#include "binary/gpu/code.h"
#include "check/audit.h"
#include "platform/lasting.h"

#define MOST_PARTS_SHOWN 5

typedef struct {
    const char *name;
    guint64 bytes;
} Part;

static int compare_parts(const void *a, const void *b)
{
    return WS_COMPARE(((const Part *)b)->bytes, ((const Part *)a)->bytes);
}

static void add_part(GArray *parts, const char *name, guint64 bytes)
{
    if (bytes > 0)
        g_array_append_vals(parts, &(Part){name, bytes}, 1);
}

static void explain_largest(WsFinding *finding, GArray *parts, const char *verb)
{
    g_array_sort(parts, compare_parts);
    g_array_set_size(parts, MIN(parts->len, MOST_PARTS_SHOWN));
    WS_EACH_IN_ARRAY (const Part, part, parts)
        ws_finding_explain(finding, "%s %s %s", part->name, verb, ws_size_exact(part->bytes).text);
}

static void explain_targets(WsFinding *finding, const GArray *targets)
{
    g_autoptr(GPtrArray) shares = ws_strings_new();
    WS_EACH_IN_ARRAY (const WsGpuTarget, target, targets)
        g_ptr_array_add(shares,
                        g_strconcat(target->name, " ", ws_size_brief(target->bytes).text, NULL));
    g_autofree char *listed = ws_strings_join(shares, ", ");
    if (shares->len > 0)
        ws_finding_explain(finding, "GPU code, unpacked: %s", listed);
}

static void explain_debug(WsFinding *finding, guint64 bytes)
{
    if (bytes > 0)
        ws_finding_explain(finding, "debug sections take %s unpacked; see `repair --strip-debug`",
                           ws_size_exact(bytes).text);
}

void ws_explain_wheel_bulk(WsFinding *finding, const WsWheel *wheel, bool packed)
{
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    g_autoptr(GArray) targets = ws_gpu_targets_new();
    g_autoptr(GHashTable) hashes = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    guint64 debug_bytes = 0;
    guint64 repeated_bytes = 0;
    WS_EACH (const WsMember, member, wheel->members) {
        guint64 bytes = packed ? ws_member_packed_size(member) : member->size;
        add_part(parts, member->name, bytes);
        if (member->has_sums && member->size > 0 &&
            !g_hash_table_add(hashes, ws_sha256_hex(&member->sums.sha256)))
            repeated_bytes += bytes;
        if (member->binary) {
            debug_bytes += member->binary->debug_bytes;
            ws_gpu_targets_add(targets, member->binary->gpu_targets);
        }
    }
    explain_largest(finding, parts, "takes");
    explain_debug(finding, debug_bytes);
    if (repeated_bytes > 0)
        ws_finding_explain(finding, "files that repeat another take %s",
                           ws_size_exact(repeated_bytes).text);
    explain_targets(finding, targets);
}

void ws_explain_binary_bulk(WsFinding *finding, const WsBinary *binary, bool only_mapped)
{
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections)
        if (!only_mapped || section->is_mapped)
            add_part(parts, section->name, section->size);
    explain_largest(finding, parts, "takes");
    if (!only_mapped)
        explain_debug(finding, binary->debug_bytes);
    explain_targets(finding, binary->gpu_targets);
}

void ws_explain_growth(WsFinding *finding, const WsWheel *wheel, const WsWheel *baseline)
{
    g_autoptr(GHashTable) before = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    WS_EACH (WsMember, member, baseline->members)
        g_hash_table_insert(before, ws_member_lasting_name(baseline, member->name), member);
    g_autoptr(GArray) parts = ws_array_new(sizeof(Part), NULL);
    WS_EACH (const WsMember, member, wheel->members) {
        g_autofree char *name = ws_member_lasting_name(wheel, member->name);
        const WsMember *old = ws_wheel_find(baseline, member->name);
        old = old ? old : g_hash_table_lookup(before, name);
        guint64 bytes = ws_member_packed_size(member);
        add_part(parts, member->name, bytes - MIN(bytes, old ? ws_member_packed_size(old) : 0));
    }
    explain_largest(finding, parts, "adds");
}
