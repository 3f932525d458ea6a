#include "binary/cpu/features.h"

#define SEPARATORS ",; \t"
#define HIGHEST_X86_LEVEL 4

static const WsCpuFamily *const families[] = {&ws_cpu_aarch64, &ws_cpu_x86_64};

/* What else compilers take after a "+". Some bring no instruction that is told apart here. */
static const struct {
    const char *pattern;
    WsCpuFeatures adds, removes; /* the second with "no" in front */
} arm_synonyms[] = {
    {"crypto", WS_ARM(AES) | WS_ARM(SHA2), WS_ARM(AES) | WS_ARM(SHA2)},
    {"rdm", WS_ARM(RDM), WS_ARM(RDM)},
    {"sve2(-aes|-bitperm|-sha3|-sm4|p1)", WS_ARM(FP16) | WS_ARM(SVE) | WS_ARM(SVE2)},
    {"f(32|64)mm", WS_ARM(FP16) | WS_ARM(SVE)},
    {"sme(2|2p1|-[fi]\\d+[fi]\\d+)", WS_ARM(FP16) | WS_ARM(BF16) | WS_ARM(SME)},
    {"fp|simd|predres|profile", 0},
};

const WsCpuFamily *ws_cpu_family(const WsArch *arch)
{
    for (guint i = 0; arch && i < G_N_ELEMENTS(families); i++)
        if (arch == ws_arch_by_name(families[i]->arch))
            return families[i];
    return NULL;
}

static const WsCpuModel *find_model(const WsCpuFamily *family, const char *name)
{
    for (const WsCpuModel *model = family->models; model->name; model++)
        if (g_str_equal(model->name, name))
            return model;
    return NULL;
}

static bool reject(const char *kind, const char *typed, const GPtrArray *known, const char *advice,
                   GError **error)
{
    const char *nearest = ws_text_nearest(typed, known);
    return ws_fail(error, WS_ERROR_USAGE, "there is no %s \"%s\"; %s%s%s", kind, typed,
                   nearest ? "did you mean " : advice, nearest ? nearest : "", nearest ? "?" : "");
}

/* As in "+sve", or "+nosve", which takes what builds on it along. */
static bool apply_modifier(const WsCpuFamily *family, const char *word, WsCpuFeatures *features,
                           GError **error)
{
    bool removes = g_str_has_prefix(word, "no");
    const char *name = removes ? word + strlen("no") : word;
    for (guint i = 0; i < family->extension_count; i++) {
        if (!g_str_equal(family->extensions[i].name, name))
            continue;
        *features = removes ? *features & ~WS_BIT(i)
                            : *features | WS_BIT(i) | family->extensions[i].implies;
        for (guint j = 0; removes && j < family->extension_count; j++)
            *features &= family->extensions[j].implies & WS_BIT(i) ? ~WS_BIT(j) : G_MAXUINT64;
        return true;
    }
    for (guint i = 0; family == &ws_cpu_aarch64 && i < G_N_ELEMENTS(arm_synonyms); i++) {
        if (!ws_text_matches(arm_synonyms[i].pattern, name))
            continue;
        *features =
            removes ? *features & ~arm_synonyms[i].removes : *features | arm_synonyms[i].adds;
        return true;
    }
    g_autoptr(GPtrArray) known = ws_cpu_feature_names(family, G_MAXUINT64);
    return reject("extension", word, known, "spell it as after -march=", error);
}

/* The model before the first "+" is known to be of this family. */
static bool parse_processor(const WsCpuFamily *family, const char *text, WsCpuFeatures *features,
                            GError **error)
{
    g_auto(GStrv) words = g_strsplit(text, "+", 0);
    const char *definition = find_model(family, words[0])->definition;
    *features = 0;
    bool ok = !definition || parse_processor(family, definition, features, error);
    for (char **word = words + 1; ok && *word; word++)
        ok = apply_modifier(family, *word, features, error);
    return ok;
}

static WsCpuFeatures features_of(const WsCpuFamily *family, const char *model)
{
    WsCpuFeatures features = 0;
    parse_processor(family, model, &features, NULL);
    return features;
}

/* Takes what people type for a model: "-march=Armv8.2", "armv8.0-a", "x86_64_v3". */
static char *normalize(const char *typed)
{
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(typed, -1), "_", '-');
    g_auto(GStrv) parts = ws_text_capture("(?:-m(?:arch|cpu)=)?([^+]*)(.*)", lower);
    if (!parts)
        return g_steal_pointer(&lower);
    g_auto(GStrv) level = ws_text_capture("(armv\\d(?:\\.[1-9])?)(?:\\.0)?(?:-?a)?", parts[1]);
    return g_strconcat(level ? level[1] : parts[1], level ? "-a" : "", parts[2], NULL);
}

static const WsCpuFamily *find_family(const char *processor, GError **error)
{
    g_autofree char *name = g_strndup(processor, strcspn(processor, "+"));
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (guint i = 0; i < G_N_ELEMENTS(families); i++) {
        if (find_model(families[i], name))
            return families[i];
        for (const WsCpuModel *model = families[i]->models; model->name; model++)
            g_ptr_array_add(known, (char *)model->name);
    }
    reject("processor", name, known, "name one like armv8.2-a+fp16, neoverse-v2 or x86-64-v3",
           error);
    return NULL;
}

bool ws_cpu_parse(const char *text, const WsCpuFamily *family, WsCpuFeatures *features,
                  GError **error)
{
    g_autoptr(GPtrArray) words = ws_strings_split(text, SEPARATORS);
    if (text[strspn(text, SEPARATORS)] == '\0')
        return ws_fail(error, WS_ERROR_USAGE, "the value names no processor");
    WS_EACH (const char, word, words) {
        if (!*word)
            continue;
        g_autofree char *processor = normalize(word);
        const WsCpuFamily *own = find_family(processor, error);
        WsCpuFeatures parsed = 0;
        if (!own || !parse_processor(own, processor, &parsed, error))
            return false;
        /* From Armv8.4 on, FP16 comes with its widening multiplications. */
        if (own == &ws_cpu_aarch64 && parsed & WS_ARM(DIT) && parsed & WS_ARM(FP16))
            parsed |= WS_ARM(FHM);
        if (own == family)
            *features = parsed;
    }
    return true;
}

static WsCpuFeatures find_declared(const WsCpuFamily *family, const GPtrArray *texts)
{
    WsCpuFeatures declared = 0;
    WS_EACH (const char, text, texts)
        ws_cpu_parse(text, family, &declared, NULL);
    return declared;
}

WsCpuFeatures ws_cpu_baseline(const WsCpuFamily *family, const GPtrArray *texts)
{
    return family->floor | find_declared(family, texts);
}

guint ws_cpu_x86_level(const GPtrArray *texts)
{
    const WsCpuFamily *family = &ws_cpu_x86_64;
    WsCpuFeatures declared = find_declared(family, texts);
    guint level = 1;
    while (level < HIGHEST_X86_LEVEL &&
           !(features_of(family, family->models[level].name) & ~declared))
        level++;
    return level;
}

char *ws_cpu_describe(const WsCpuFamily *family, WsCpuFeatures features)
{
    const WsCpuModel *level = family->models;
    for (guint i = 0; i < family->extension_count; i++)
        if (features & WS_BIT(i))
            level = MAX(level, find_model(family, family->extensions[i].level));
    g_autoptr(GPtrArray) words =
        ws_cpu_feature_names(family, features & ~features_of(family, level->name));
    g_ptr_array_insert(words, 0, (char *)level->name);
    return ws_strings_join(words, "+");
}

GPtrArray *ws_cpu_feature_names(const WsCpuFamily *family, WsCpuFeatures features)
{
    GPtrArray *names = g_ptr_array_new();
    for (guint i = 0; i < family->extension_count; i++)
        if (features & WS_BIT(i))
            g_ptr_array_add(names, (char *)family->extensions[i].name);
    return names;
}

GPtrArray *ws_cpu_products_lacking(const WsCpuFamily *family, WsCpuFeatures features)
{
    GPtrArray *products = g_ptr_array_new();
    for (const WsCpuModel *model = family->models; model->name; model++)
        if (model->product && (features & ~features_of(family, model->name)))
            g_ptr_array_add(products, (char *)model->product);
    return products;
}
