#include "report/show/show.h"

#include "binary/gpu/code.h"
#include "report/show/binaries.h"
#include "report/show/runtimes.h"

static json_t *describe_minimums(const WsAudit *audit)
{
    json_t *minimums = json_array();
    WS_EACH_IN_ARRAY (const WsMinimum, minimum, audit->minimums) {
        WsPlatform platform = audit->platform;
        platform.level = minimum->level;
        json_array_append_new(
            minimums,
            json_pack("{so so so}", "member", ws_json_text(minimum->member->name), "tag",
                      ws_json_take_text(ws_platform_format(ws_platform_round_up(platform))),
                      "reason", ws_json_text(minimum->reason)));
    }
    return minimums;
}

static json_t *describe_members(const WsWheel *wheel)
{
    json_t *members = json_array();
    g_autoptr(GPtrArray) by_size = ws_wheel_members_by_size(wheel, false);
    WS_EACH (const WsMember, member, by_size)
        json_array_append_new(members, json_pack("{so so so}", "name", ws_json_text(member->name),
                                                 "size", ws_json_count(member->size), "packed_size",
                                                 ws_json_count(ws_member_packed_size(member))));
    return members;
}

static json_t *describe_gpu_totals(const WsAudit *audit)
{
    g_autoptr(GArray) totals = ws_gpu_targets_new();
    WS_EACH_NATIVE (member, audit)
        ws_gpu_targets_add(totals, member->binary->gpu_targets);
    return ws_show_gpu_targets(totals);
}

json_t *ws_show_facts(const WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autoptr(GPtrArray) requirements = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    json_t *binaries = ws_show_binaries(audit);
    json_t *facts = json_object();
    json_object_set_new(facts, "project", ws_json_text(wheel->name->project));
    json_object_set_new(facts, "version", ws_json_text(wheel->name->version));
    json_object_set_new(facts, "size", ws_json_count(ws_content_size(wheel->zip->content)));
    json_object_set_new(facts, "unpacked_size", ws_json_count(ws_wheel_unpacked_size(wheel)));
    json_object_set_new(facts, "requirements", ws_json_texts(requirements));
    json_object_set_new(facts, "platform_tags", ws_json_texts(wheel->name->tags[WS_TAG_PLATFORM]));
    if (json_array_size(binaries) > 0) {
        WsPlatform best = ws_platform_best(audit->platform, audit->minimums);
        json_object_set_new(facts, "earned_tag", ws_json_take_text(ws_platform_format(best)));
    }
    json_object_set_new(facts, "floors", describe_minimums(audit));
    json_object_set_new(facts, "cuda_linkage", ws_show_cuda_linkage(audit));
    json_object_set_new(facts, "openmp", ws_show_openmp(audit));
    json_object_set_new(facts, "blas", ws_show_blas(audit));
    json_object_set_new(facts, "gpu_targets", describe_gpu_totals(audit));
    json_object_set_new(facts, "binaries", binaries);
    json_object_set_new(facts, "members", describe_members(wheel));
    return facts;
}
