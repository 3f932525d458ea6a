#include "binary/relink.h"

#include "binary/elf/elf.h"
#include "binary/read.h"

WsRelink *ws_relink_new(void)
{
    WsRelink *relink = g_atomic_rc_box_new0(WsRelink);
    relink->dependencies = ws_table_new(g_free);
    return relink;
}

WsRelink *ws_relink_ref(WsRelink *relink)
{
    return g_atomic_rc_box_acquire(relink);
}

static void clear_relink(void *pointer)
{
    WsRelink *relink = pointer;
    g_free(relink->soname);
    g_free(relink->search_path);
    g_hash_table_unref(relink->dependencies);
}

void ws_relink_unref(WsRelink *relink)
{
    if (relink)
        g_atomic_rc_box_release_full(relink, clear_relink);
}

bool ws_relink_is_empty(const WsRelink *relink)
{
    return !relink->soname && !relink->search_path && !relink->clears_executable_stack &&
           g_hash_table_size(relink->dependencies) == 0;
}

static void describe_dependencies(const WsRelink *relink, const GPtrArray *names, bool is_brief,
                                  GPtrArray *parts)
{
    WS_EACH (const char, name, names) {
        const char *other = ws_relink_dependency(relink, name);
        if (!other)
            ws_strings_add(parts, "no longer needs %s", name);
        else if (!is_brief && !g_str_equal(name, other))
            ws_strings_add(parts, "dependency %s -> %s", name, other);
    }
}

static void describe_search_path(const WsRelink *relink, const char *old_path, GPtrArray *parts)
{
    g_auto(GStrv) old_entries = g_strsplit(old_path, ":", -1);
    g_auto(GStrv) entries = g_strsplit(relink->search_path, ":", -1);
    g_autoptr(GPtrArray) lost = ws_strings_new();
    for (char **entry = old_entries; *entry; entry++)
        if (!g_strv_contains((const char *const *)entries, *entry))
            ws_strings_add_once(lost, **entry ? *entry : "an empty entry");
    g_autofree char *lost_text = ws_strings_join(lost, ", ");
    ws_strings_add(parts, "%s %s%s%s", relink->as_runpath ? "RUNPATH" : "RPATH",
                   *entries ? relink->search_path : "is empty", lost->len ? ", without " : "",
                   lost_text);
}

char *ws_relink_describe(const WsRelink *relink, const WsBinary *before, bool is_brief)
{
    g_autoptr(GPtrArray) parts = ws_strings_new();
    if (relink->soname)
        ws_strings_add(parts, "SONAME %s", relink->soname);
    describe_dependencies(relink, before->needed, is_brief, parts);
    describe_dependencies(relink, before->optional, is_brief, parts);
    if (relink->search_path)
        describe_search_path(relink, ws_binary_search_path(before), parts);
    if (relink->clears_executable_stack)
        ws_strings_add(parts, "no executable stack");
    ws_strings_remove_repeats(parts);
    return ws_strings_join(parts, "; ");
}

static bool has_wanted_dependencies(const GPtrArray *before, const GPtrArray *after,
                                    const WsRelink *relink)
{
    g_autoptr(GPtrArray) wanted = g_ptr_array_new();
    WS_EACH (const char, name, before)
        if (ws_relink_dependency(relink, name))
            g_ptr_array_add(wanted, (char *)ws_relink_dependency(relink, name));
    return ws_strings_equal(wanted, after);
}

static bool has_wanted_names(const WsBinary *before, const WsBinary *after, const WsRelink *relink)
{
    const char *rpath = before->rpath;
    const char *runpath = before->runpath;
    if (relink->search_path) {
        rpath = *relink->search_path && !relink->as_runpath ? relink->search_path : NULL;
        runpath = *relink->search_path && relink->as_runpath ? relink->search_path : NULL;
    }
    return has_wanted_dependencies(before->needed, after->needed, relink) &&
           has_wanted_dependencies(before->optional, after->optional, relink) &&
           g_strcmp0(after->soname, relink->soname ? relink->soname : before->soname) == 0 &&
           g_strcmp0(after->rpath, rpath) == 0 && g_strcmp0(after->runpath, runpath) == 0 &&
           g_strcmp0(after->interpreter, before->interpreter) == 0;
}

static bool has_same_symbols(const GArray *before, const GArray *after, const WsRelink *relink)
{
    if (before->len != after->len)
        return false;
    WS_EACH_IN_ARRAY (const WsSymbol, old, before) {
        const WsSymbol *new = &g_array_index(after, WsSymbol, old_index);
        const char *file = old->file ? ws_relink_dependency(relink, old->file) : NULL;
        const char *version = old->file && !file ? NULL : old->version;
        if (!g_str_equal(old->name, new->name) || g_strcmp0(version, new->version) != 0 ||
            g_strcmp0(file, new->file) != 0)
            return false;
    }
    return true;
}

static bool versions_name_needed_files(const WsBinary *binary)
{
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        if (!ws_strings_contain(binary->needed, need->file))
            return false;
    return true;
}

const char *ws_relink_find_fault(const WsRelink *relink, const WsBinary *before,
                                 const WsBinary *after)
{
    if (!has_wanted_names(before, after, relink))
        return "would not have the requested names";
    if (!has_same_symbols(before->imports, after->imports, relink) ||
        !has_same_symbols(before->exports, after->exports, relink))
        return "would have other symbols";
    if (versions_name_needed_files(before) && !versions_name_needed_files(after))
        return "would need versions of a library that it does not load";
    if (!ws_binary_loads_as_widely(before, after))
        return "would have a segment that cannot be mapped";
    if (relink->clears_executable_stack && after->needs_executable_stack)
        return "would still ask for an executable stack";
    return NULL;
}

bool ws_binary_relink(const WsBinary *binary, WsContent *content, const WsRelink *relink,
                      WsRelinked *result, GError **error)
{
    g_auto(WsRelinked) relinked = {0};
    if (!binary->is_dynamic)
        return ws_fail(error, WS_ERROR_REFUSED, "it is not dynamically linked");
    if (!ws_elf_edit(binary, content, relink, &relinked, error))
        return false;
    relinked.binary = ws_binary_read_changed(binary, relinked.content, error);
    if (!relinked.binary)
        return ws_fail_within(error, "its layout is unusual, and the result would be broken");
    const char *fault = ws_relink_find_fault(relink, binary, relinked.binary);
    if (fault)
        return ws_fail(error, WS_ERROR_REFUSED, "its layout is unusual, and it %s", fault);
    *result = relinked;
    relinked = (WsRelinked){0};
    return true;
}

void ws_relinked_clear(WsRelinked *relinked)
{
    g_clear_pointer(&relinked->content, ws_content_unref);
    g_clear_pointer(&relinked->binary, ws_binary_unref);
}
