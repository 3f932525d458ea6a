#include "repair/sbom.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "repair/package.h"
#include "wheel/version.h"

#include <jansson.h>

#define SBOM_NAME "sboms/wheelseal.cdx.json"

struct WsSbom {
    json_t *components; /* by "bom-ref", which is the member's name */
};

static bool parse(WsSbom *sbom, const char *text, const char *name, GError **error)
{
    json_error_t failure;
    json_auto_t *document = json_loads(ws_text_skip_bom(text), 0, &failure);
    if (!document)
        return ws_fail(error, WS_ERROR_CORRUPT, "%s is not JSON (line %d: %s); --remove it", name,
                       failure.line, failure.text);
    size_t index = 0;
    json_t *component = NULL;
    json_array_foreach (json_object_get(document, "components"), index, component)
        json_object_set(sbom->components, json_string_value(json_object_get(component, "bom-ref")),
                        component);
    return true;
}

WsSbom *ws_sbom_read(const WsWheel *wheel, GError **error)
{
    g_autoptr(WsSbom) sbom = g_new(WsSbom, 1);
    sbom->components = json_object();
    const WsMember *member = ws_wheel_find_info(wheel, SBOM_NAME);
    g_autofree char *text =
        member ? ws_wheel_read_text(wheel, member, WS_MAX_METADATA_BYTES, error) : NULL;
    return !member || (text && parse(sbom, text, member->name, error)) ? g_steal_pointer(&sbom)
                                                                       : NULL;
}

void ws_sbom_free(WsSbom *sbom)
{
    if (sbom)
        json_decref(sbom->components);
    g_free(sbom);
}

bool ws_sbom_has_source(const WsSbom *sbom, const char *member_name, const WsSha256 *source)
{
    const json_t *hash = json_array_get(
        json_object_get(json_object_get(sbom->components, member_name), "hashes"), 0);
    g_autofree char *hex = ws_sha256_hex(source);
    return g_strcmp0(json_string_value(json_object_get(hash, "content")), hex) == 0;
}

GPtrArray *ws_sbom_list_members(const WsWheel *wheel)
{
    GPtrArray *names = ws_strings_new();
    /* One that cannot be read is reported later, unless --remove takes it away. */
    g_autoptr(WsSbom) sbom = ws_sbom_read(wheel, NULL);
    if (!sbom)
        return names;
    g_ptr_array_add(names, g_build_path("/", wheel->dist_info, SBOM_NAME, NULL));
    const char *name = NULL;
    const json_t *component = NULL;
    json_object_foreach (sbom->components, name, component)
        g_ptr_array_add(names, g_strdup(name));
    return names;
}

static json_t *describe(const char *member_name, const WsObject *source, WsPackages *packages)
{
    g_autofree char *hex = ws_sha256_hex(&source->sha256);
    g_auto(WsPackage) package = ws_packages_find_owner(packages, source->path);
    return json_pack("{s:s, s:s, s:s, s:s*, s:s*, s:[{s:s, s:s}]}", "type", "library", "bom-ref",
                     member_name, "name", ws_path_base(source->path), "version", package.version,
                     "purl", package.url, "hashes", "alg", "SHA-256", "content", hex);
}

/* The wheel's version is left out, since `reseal` can change it. Takes `components`. */
static GString *format(const WsWheel *wheel, json_t *components)
{
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    g_autofree char *url = g_strconcat("pkg:pypi/", g_strdelimit(project, "_", '-'), NULL);
    json_auto_t *document = json_pack(
        "{s:s, s:s, s:i, s:{s:[{s:s}], s:{s:s, s:s, s:s}}, s:o}", "bomFormat", "CycloneDX",
        "specVersion", "1.4", "version", 1, "metadata", "tools", "name", "wheelseal", "component",
        "type", "library", "name", project, "purl", url, "components", components);
    g_autofree char *text = json_dumps(document, JSON_INDENT(2));
    return g_string_append_c(g_string_new(text), '\n');
}

bool ws_sbom_update(WsWheel *wheel, GHashTable *sources, const WsRoot *root, GError **error)
{
    g_autoptr(WsSbom) sbom = ws_sbom_read(wheel, error);
    if (!sbom)
        return false;
    g_autoptr(WsPackages) packages = ws_packages_new(root);
    json_auto_t *components = json_array();
    ws_wheel_sort(wheel);
    WS_EACH (const WsMember, member, wheel->members) {
        const WsObject *source = g_hash_table_lookup(sources, member->name);
        json_t *known = json_object_get(sbom->components, member->name);
        if (source && !ws_sbom_has_source(sbom, member->name, &source->sha256))
            json_array_append_new(components, describe(member->name, source, packages));
        else if (known)
            json_array_append(components, known);
    }
    g_autofree char *name = g_build_path("/", wheel->dist_info, SBOM_NAME, NULL);
    if (json_array_size(components) > 0)
        ws_wheel_put_text(wheel, name, format(wheel, json_incref(components)));
    else if (ws_wheel_find(wheel, name))
        ws_wheel_remove(wheel, ws_wheel_find(wheel, name));
    return true;
}
