#include "wheel/name.h"

#include "wheel/version.h"

#define SUFFIX ".whl"
#define MOST_TRIPLES 4096

bool ws_build_tag_is_valid(const char *build)
{
    return ws_text_matches("[0-9][A-Za-z0-9_.+]*", build);
}

guint ws_tag_cpython_minor(const char *tag)
{
    return g_str_has_prefix(tag, "cp3") ? (guint)g_ascii_strtoull(tag + 3, NULL, 10) : 0;
}

static const char *find_fault(const WsWheelName *name)
{
    if (!ws_project_is_valid(name->project))
        return "the project's name is not valid";
    if (!ws_text_matches("[A-Za-z0-9_.!+]+", name->version))
        return "the version is not valid";
    if (name->build && !ws_build_tag_is_valid(name->build))
        return "the third of six parts must be a build tag, which starts with a digit";
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++) {
        if (name->tags[kind]->len == 0)
            return "a tag is missing";
        WS_EACH (const char, tag, name->tags[kind])
            if (!ws_text_matches("[A-Za-z0-9_]+", tag))
                return "a tag has more than letters, digits and _ in it";
    }
    return NULL;
}

static WsWheelName *fail_to_parse(const char *fault, GError **error)
{
    return ws_fail_null(error, WS_ERROR_CORRUPT,
                        "this is not a wheel's name: %s; installers need "
                        "project-version[-build]-python-abi-platform.whl",
                        fault);
}

static GString *restore_plus(const char *file_name)
{
    GString *text = g_string_new(file_name);
    g_string_replace(text, "%2B", "+", 0);
    g_string_replace(text, "%2b", "+", 0);
    return text;
}

WsWheelName *ws_wheel_name_parse(const char *file_name, GError **error)
{
    if (!g_str_has_suffix(file_name, SUFFIX))
        return fail_to_parse("it does not end in " SUFFIX, error);
    g_autoptr(GString) stem = restore_plus(file_name);
    g_string_truncate(stem, stem->len - strlen(SUFFIX));
    g_autoptr(GPtrArray) parts = ws_strings_split(stem->str, "-");
    if (ws_text_matches("[^-]+-[^-]+(-\\d[^-]*)?-[a-z]{2,}\\d+[^-]*(-[^-]+){2}-[0-9a-z_.]+",
                        stem->str))
        return fail_to_parse("it ends in a variant label, of the draft PEP 825", error);
    if (parts->len != 5 && parts->len != 6)
        return fail_to_parse("it does not have five or six parts", error);

    g_autoptr(WsWheelName) name = g_new0(WsWheelName, 1);
    name->project = g_strdup(parts->pdata[0]);
    name->version = g_strdup(parts->pdata[1]);
    name->build = parts->len == 6 ? g_strdup(parts->pdata[2]) : NULL;
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        name->tags[kind] = ws_strings_split(parts->pdata[parts->len - WS_TAG_KINDS + kind], ".");
    const char *fault = find_fault(name);
    return fault ? fail_to_parse(fault, error) : g_steal_pointer(&name);
}

bool ws_is_sdist_name(const char *file_name)
{
    return ws_text_matches("(?i).*\\.(tgz|tar(\\.(gz|bz2|xz|zst))?)|.*-\\d[^-]*\\.zip", file_name);
}

WsWheelName *ws_sdist_name_parse(const char *file_name, GError **error)
{
    g_autoptr(GString) text = restore_plus(file_name);
    g_auto(GStrv) group = ws_text_capture("(.+)-([\\w.!+]+)\\.(?:tar\\.gz|zip)", text->str);
    if (!group || !ws_project_is_valid(group[1]))
        return ws_fail_null(error, WS_ERROR_CORRUPT,
                            "this is not an sdist's name; installers need project-version.tar.gz");
    WsWheelName name = {g_strdup(group[1]), g_strdup(group[2])};
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        name.tags[kind] = ws_strings_new();
    return g_memdup2(&name, sizeof name);
}

WsWheelName *ws_file_name_parse(const char *file_name)
{
    return (ws_is_sdist_name(file_name) ? ws_sdist_name_parse : ws_wheel_name_parse)(file_name,
                                                                                     NULL);
}

bool ws_is_signature_name(const char *file_name)
{
    return ws_text_matches(".*\\.(asc|attestation|provenance|intoto\\.jsonl|sigstore(\\.json)?|"
                           "(mini)?sig|crt|cert)",
                           file_name);
}

static char *join_distinct(const GPtrArray *triples, WsTagKind kind)
{
    g_autoptr(GPtrArray) tags = ws_strings_new();
    WS_EACH (const char, triple, triples) {
        g_autoptr(GPtrArray) parts = ws_strings_split(triple, "-");
        ws_strings_add_once(tags, kind < parts->len ? parts->pdata[kind] : "");
    }
    ws_strings_sort(tags);
    return ws_strings_join(tags, ".");
}

WsWheelName *ws_wheel_name_assemble(const char *stem, const GPtrArray *triples, const char *build,
                                    GError **error)
{
    g_autoptr(GString) file_name = g_string_new(stem);
    if (build)
        g_string_append_printf(file_name, "-%s", build);
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++) {
        g_autofree char *tags = join_distinct(triples, kind);
        g_string_append_printf(file_name, "-%s", tags);
    }
    WsWheelName *name = ws_wheel_name_parse(g_string_append(file_name, SUFFIX)->str, error);
    if (!name)
        g_prefix_error(error, "its .dist-info and WHEEL give %s, and ", file_name->str);
    return name;
}

WsWheelName *ws_wheel_name_copy(const WsWheelName *name)
{
    WsWheelName *copy = g_new(WsWheelName, 1);
    *copy = (WsWheelName){g_strdup(name->project), g_strdup(name->version), g_strdup(name->build)};
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++) {
        copy->tags[kind] = ws_strings_new();
        WS_EACH (const char, tag, name->tags[kind])
            g_ptr_array_add(copy->tags[kind], g_strdup(tag));
    }
    return copy;
}

void ws_wheel_name_free(WsWheelName *name)
{
    if (!name)
        return;
    g_free(name->project);
    g_free(name->version);
    g_free(name->build);
    for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++)
        g_ptr_array_unref(name->tags[kind]);
    g_free(name);
}

static char *format_tags(const WsWheelName *name)
{
    g_autofree char *python = ws_strings_join(name->tags[WS_TAG_PYTHON], ".");
    g_autofree char *abi = ws_strings_join(name->tags[WS_TAG_ABI], ".");
    g_autofree char *platform = ws_strings_join(name->tags[WS_TAG_PLATFORM], ".");
    return g_strjoin("-", python, abi, platform, NULL);
}

char *ws_wheel_name_format(const WsWheelName *name)
{
    g_autofree char *tags = format_tags(name);
    return g_strdup_printf("%s-%s-%s%s%s" SUFFIX, name->project, name->version,
                           name->build ? name->build : "", name->build ? "-" : "", tags);
}

/* What has no such form, or stands for more than any wheel has, is no tag and is not expanded. */
static bool expand(const char *value, GPtrArray *triples)
{
    g_autoptr(GPtrArray) parts = ws_strings_split(value, "-");
    if (parts->len != WS_TAG_KINDS || strlen(value) > NAME_MAX)
        return false;
    g_autoptr(GPtrArray) pythons = ws_strings_split(parts->pdata[WS_TAG_PYTHON], ".");
    g_autoptr(GPtrArray) abis = ws_strings_split(parts->pdata[WS_TAG_ABI], ".");
    g_autoptr(GPtrArray) platforms = ws_strings_split(parts->pdata[WS_TAG_PLATFORM], ".");
    if (pythons->len * abis->len * platforms->len > MOST_TRIPLES)
        return false;
    WS_EACH (const char, python, pythons)
        WS_EACH (const char, abi, abis)
            WS_EACH (const char, platform, platforms)
                g_ptr_array_add(triples, g_strjoin("-", python, abi, platform, NULL));
    return true;
}

GPtrArray *ws_tags_expand(const GPtrArray *values)
{
    GPtrArray *triples = ws_strings_new();
    WS_EACH (const char, value, values)
        if (triples->len < MOST_TRIPLES && !expand(value, triples))
            g_ptr_array_add(triples, g_strdup(value));
    ws_strings_remove_repeats(triples);
    ws_strings_sort(triples);
    return triples;
}

bool ws_wheel_name_has_stable_abi(const WsWheelName *name)
{
    const GPtrArray *abis = name->tags[WS_TAG_ABI];
    return ws_strings_contain(abis, "abi3") || ws_strings_contain(abis, "abi3t");
}

GPtrArray *ws_wheel_name_triples(const WsWheelName *name)
{
    g_autoptr(GPtrArray) values = ws_strings_new();
    g_ptr_array_add(values, format_tags(name));
    return ws_tags_expand(values);
}
