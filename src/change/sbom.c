#include "change/sbom.h"

#include "change/package.h"
#include "wheel/version.h"

#define SBOM_NAME "sboms/wheelseal.cdx.json"
#define PYPI_URL "pkg:pypi/"

static const char *const note_names[] = {
    [WS_SBOM_ALIAS] = "wheelseal:alias",
    [WS_SBOM_UNMATCHED] = "wheelseal:unmatched",
};

WsSbom *ws_sbom_read(const WsWheel *wheel, GError **error)
{
    const WsMember *member = ws_wheel_find_info(wheel, SBOM_NAME);
    if (!member)
        return json_object();
    g_autofree char *text = ws_wheel_read_text(wheel, member, WS_MAX_METADATA_BYTES, error);
    if (!text)
        return NULL;
    json_error_t failure;
    json_auto_t *document = json_loads(ws_text_skip_bom(text), 0, &failure);
    if (!document)
        return ws_fail_null(error, WS_ERROR_CORRUPT, "%s is not JSON (line %d: %s); --remove it",
                            member->name, failure.line, failure.text);
    WsSbom *sbom = json_object();
    WS_EACH_IN_JSON (component, json_object_get(document, "components"))
        json_object_set(sbom, ws_json_get_text(component, "bom-ref"), component);
    return sbom;
}

static GPtrArray *list_names(WsSbom *sbom)
{
    GPtrArray *names = ws_strings_new();
    for (void *at = json_object_iter(sbom); at; at = json_object_iter_next(sbom, at))
        g_ptr_array_add(names, g_strdup(json_object_iter_key(at)));
    ws_strings_sort(names);
    return names;
}

GPtrArray *ws_sbom_list_members(const WsWheel *wheel)
{
    /* One that cannot be read is reported later, unless --remove takes it away. */
    json_auto_t *sbom = ws_sbom_read(wheel, NULL);
    GPtrArray *names = list_names(sbom);
    if (sbom)
        g_ptr_array_add(names, g_build_path("/", wheel->dist_info, SBOM_NAME, NULL));
    return names;
}

bool ws_sbom_lists(const WsSbom *sbom, const char *member_name)
{
    return json_object_get(sbom, member_name) != NULL;
}

bool ws_sbom_is_from_wheel(const WsSbom *sbom, const char *member_name)
{
    const char *url = ws_json_get_text(json_object_get(sbom, member_name), "purl");
    return url && g_str_has_prefix(url, PYPI_URL);
}

bool ws_sbom_has_source(const WsSbom *sbom, const char *member_name, const WsSha256 *source)
{
    const json_t *hashes = json_object_get(json_object_get(sbom, member_name), "hashes");
    g_autofree char *hex = ws_sha256_hex(source);
    return g_strcmp0(ws_json_get_text(json_array_get(hashes, 0), "content"), hex) == 0;
}

const char *ws_sbom_source_name(const WsSbom *sbom, const char *member_name)
{
    return ws_json_get_text(json_object_get(sbom, member_name), "name");
}

GPtrArray *ws_sbom_notes(const WsSbom *sbom, const char *member_name, WsSbomNote note)
{
    GPtrArray *texts = g_ptr_array_new();
    const json_t *properties = json_object_get(json_object_get(sbom, member_name), "properties");
    WS_EACH_IN_JSON (property, properties)
        if (g_strcmp0(ws_json_get_text(property, "name"), note_names[note]) == 0 &&
            ws_json_get_text(property, "value"))
            g_ptr_array_add(texts, (char *)ws_json_get_text(property, "value"));
    return texts;
}

static void append_notes(json_t *properties, WsSbomNote note, const GPtrArray *texts)
{
    WS_EACH (const char, text, texts)
        json_array_append_new(properties,
                              json_pack("{s:s, s:s}", "name", note_names[note], "value", text));
}

static json_t *describe_release(const WsWheelName *name)
{
    g_autofree char *project = ws_project_normalize(name->project);
    g_autofree char *version = g_uri_escape_string(name->version, NULL, false);
    g_autofree char *url =
        g_strconcat(PYPI_URL, g_strdelimit(project, "_", '-'), "@", version, NULL);
    return json_pack("{s:s, s:s}", "version", name->version, "purl", url);
}

static json_t *describe(const char *member_name, const WsProvenance *source, WsPackages *packages)
{
    g_autofree char *hex = ws_sha256_hex(&source->sha256);
    json_auto_t *package = source->donor ? describe_release(source->donor->name)
                                         : ws_packages_find_owner(packages, source->path);
    json_auto_t *notes = json_array();
    append_notes(notes, WS_SBOM_ALIAS, source->aliases);
    append_notes(notes, WS_SBOM_UNMATCHED, source->unmatched);
    return json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:[{s:s, s:s}], s:O*}", "type", "library",
                     "bom-ref", member_name, "name", ws_path_base(source->path), "version",
                     ws_json_get_text(package, "version"), "purl",
                     ws_json_get_text(package, "purl"), "hashes", "alg", "SHA-256", "content", hex,
                     "properties", json_array_size(notes) ? notes : NULL);
}

static void follow(WsSbom *sbom, const WsOperation *operation, WsPackages *packages)
{
    const char *name = operation->member;
    json_t *component = json_object_get(sbom, name);
    if (operation->provenance.path) {
        if (!ws_sbom_has_source(sbom, name, &operation->provenance.sha256))
            json_object_set_new(sbom, name, describe(name, &operation->provenance, packages));
    } else if (component && operation->kind == WS_OP_MOVE) {
        json_object_set_new(component, "bom-ref", json_string(operation->destination));
        json_object_set(sbom, operation->destination, component);
        json_object_del(sbom, name);
    } else if (component && operation->kind == WS_OP_ADD) {
        json_object_del(sbom, name);
    }
}

/* The wheel's version is left out, since `reseal` can change it.  */
static GString *format(const WsWheel *wheel, json_t *components)
{
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    g_autofree char *url = g_strconcat(PYPI_URL, g_strdelimit(project, "_", '-'), NULL);
    /* PEP 770: a scanner may skip what no path leads to from the primary component. */
    json_t *bundled = json_array();
    json_t *graph = json_pack("[{s:s, s:o}]", "ref", url, "dependsOn", bundled);
    WS_EACH_IN_JSON (component, components)
        json_array_append(bundled, json_object_get(component, "bom-ref"));
    json_auto_t *document =
        json_pack("{s:s, s:s, s:i, s:{s:[{s:s}], s:{s:s, s:s, s:s, s:s}}, s:O, s:o}", "bomFormat",
                  "CycloneDX", "specVersion", "1.4", "version", 1, "metadata", "tools", "name",
                  "wheelseal", "component", "type", "library", "bom-ref", url, "name", project,
                  "purl", url, "components", components, "dependencies", graph);
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    return g_string_append_c(g_string_new(text), '\n');
}

bool ws_sbom_plan(const WsWheel *wheel, const GPtrArray *operations, const WsSysroot *root,
                  WsPlan *plan, GError **error)
{
    g_autofree char *name = g_build_path("/", wheel->dist_info, SBOM_NAME, NULL);
    bool bundles = false;
    bool is_given = false; /* by --add, so that it describes the files that came with it */
    WS_EACH (const WsOperation, operation, operations) {
        bundles |= operation->provenance.path != NULL;
        is_given |= operation->is_placed && g_str_equal(operation->member, name);
    }
    /* One that cannot be read is left as it is, unless it must list something new. */
    json_auto_t *sbom = ws_sbom_read(wheel, bundles ? error : NULL);
    if (!sbom)
        return !bundles;
    json_auto_t *before = json_copy(sbom);
    g_autoptr(GHashTable) texts = ws_table_new(g_free);
    WS_EACH (const WsOperation, operation, operations)
        if (!is_given)
            follow(sbom, operation, &(WsPackages){root, texts});

    json_auto_t *components = json_array();
    g_autoptr(GPtrArray) listed = list_names(sbom);
    WS_EACH (const char, member_name, listed)
        if (ws_wheel_find(wheel, member_name))
            json_array_append(components, json_object_get(sbom, member_name));
    if (json_array_size(components) == json_object_size(before) && json_equal(before, sbom))
        return true;
    if (json_array_size(components) > 0)
        ws_plan_add(plan, WS_OP_ADD, NULL, name, NULL)->content =
            ws_content_take_string(format(wheel, components));
    else if (ws_wheel_find(wheel, name))
        ws_plan_add(plan, WS_OP_REMOVE, NULL, name, NULL);
    return true;
}
