#include "report/diff/binary.h"

#include "base/hash.h"
#include "base/list.h"
#include "base/text.h"
#include "binary/gpu/code.h"
#include "platform/policy.h"

#include <string.h>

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

void ws_diff_symbol_versions(json_t *object, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GPtrArray) old_versions = newest_versions(before);
    g_autoptr(GPtrArray) new_versions = newest_versions(after);
    ws_diff_set(object, "symbol_versions", old_versions, new_versions);
}

static GArray *list_gpu_targets(const GPtrArray *binaries)
{
    GArray *parts = ws_array_new(sizeof(WsDiffPart), NULL);
    WS_EACH (const WsBinary, binary, binaries) {
        WS_EACH_IN_ARRAY (const WsGpuTarget, target, binary->gpu_targets) {
            WsDiffPart part = {target->name, target->bytes, target->sha256};
            g_array_append_val(parts, part);
        }
    }
    return parts;
}

void ws_diff_gpu_targets(json_t *object, const GPtrArray *before, const GPtrArray *after)
{
    g_autoptr(GArray) old_targets = list_gpu_targets(before);
    g_autoptr(GArray) new_targets = list_gpu_targets(after);
    ws_diff_parts(object, "gpu_targets", old_targets, new_targets);
}

static GArray *list_sections(const WsBinary *binary)
{
    GArray *parts = ws_array_new(sizeof(WsDiffPart), NULL);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections) {
        WsDiffPart part = {section->name, section->size, section->sha256};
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

void ws_diff_binaries(json_t *item, const WsBinary *before, const WsBinary *after)
{
    g_autoptr(GPtrArray) old_list = list_of_one(before);
    g_autoptr(GPtrArray) new_list = list_of_one(after);
    g_autoptr(GArray) old_sections = list_sections(before);
    g_autoptr(GArray) new_sections = list_sections(after);
    ws_diff_value(item, "soname", before->soname, after->soname);
    ws_diff_set(item, "needs", before->needed, after->needed);
    ws_diff_value(item, "rpath", before->rpath, after->rpath);
    ws_diff_value(item, "runpath", before->runpath, after->runpath);
    ws_diff_symbol_versions(item, old_list, new_list);
    json_object_set_new(item, "sections", json_array());
    ws_diff_parts(item, "sections", old_sections, new_sections);
    ws_diff_gpu_targets(item, old_list, new_list);
}
