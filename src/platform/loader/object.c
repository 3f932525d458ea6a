#include "platform/loader/object.h"

#include "platform/library.h"

void ws_object_free(WsObject *object)
{
    if (!object)
        return;
    g_free(object->path);
    g_free(object->origin);
    g_free(object->inode);
    g_free(object->member_name);
    ws_binary_unref(object->binary);
    ws_content_unref(object->content);
    g_clear_pointer(&object->entries, g_ptr_array_unref);
    g_clear_pointer(&object->folders, g_ptr_array_unref);
    g_clear_pointer(&object->parts, g_ptr_array_unref);
    g_clear_pointer(&object->answers, g_array_unref);
    g_free(object);
}

const char *ws_object_label(const WsObject *object)
{
    return object->member_name ? object->member_name : object->path;
}

const char *ws_object_soname(const WsObject *object)
{
    const char *soname = object->binary->soname;
    return soname && *soname ? soname : ws_path_base(object->path);
}

bool ws_object_has_own_name(const WsObject *object)
{
    return g_str_equal(ws_path_base(object->path), ws_object_soname(object));
}

const GPtrArray *ws_object_parts(WsObject *object)
{
    if (!object->parts)
        object->parts = ws_library_dlopen_targets(ws_object_soname(object));
    return object->parts;
}

bool ws_object_is_program(const WsObject *object)
{
    return object->binary->kind == WS_BINARY_PROGRAM;
}

bool ws_object_is_entry_point(const WsObject *object)
{
    return object->is_extension || ws_object_is_program(object);
}

bool ws_object_hash(WsObject *object, GError **error)
{
    if (!object->has_sha256)
        object->has_sha256 = ws_sha256_of_content(object->content, &object->sha256, error);
    return object->has_sha256;
}

const char *ws_object_match(const GPtrArray *globs, const WsObject *object)
{
    return ws_library_match(globs, ws_path_base(object->path), object->binary);
}

bool ws_object_is_preloaded(const GPtrArray *globs, const WsObject *object)
{
    return !ws_object_is_program(object) &&
           (ws_globs_match(globs, object->member_name) || ws_object_match(globs, object));
}
