/* What `show` and `diff` tell of the processor. */
#include "report/facts.h"

static json_t *name_features(const WsCpuFamily *family, WsCpuFeatures features)
{
    g_autoptr(GPtrArray) names = ws_cpu_feature_names(family, features);
    return ws_json_texts(names);
}

void ws_add_cpu_needs(json_t *object, const WsStartup *startup, const char *member,
                      const WsBinary *binary)
{
    if (!startup)
        return;
    const WsCpuFamily *family = startup->family;
    WsCpuFeatures needs = ws_startup_needs(startup, member);
    json_object_set_new(object, WS_KEY(cpu), ws_json_take_text(ws_cpu_describe(family, needs)));
    json_object_set_new(object, WS_KEY(cpu_needed), name_features(family, needs));
    if (binary)
        json_object_set_new(object, WS_KEY(cpu_dispatched),
                            name_features(family, binary->cpu_features & ~(needs | family->floor)));
}
