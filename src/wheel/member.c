#include "wheel/member.h"

WsMember *ws_member_from_entry(const WsZipEntry *entry)
{
    WsMember *member = g_new0(WsMember, 1);
    member->name = g_strdup(entry->name);
    member->size = entry->size;
    member->time = ws_dos_time_normalize(entry->time);
    member->is_executable = entry->is_executable;
    member->is_symlink = entry->is_symlink;
    member->entry = entry;
    return member;
}

static void clear(WsMember *member)
{
    g_free(member->name);
    ws_content_unref(member->content);
    ws_content_unref(member->borrowed);
    g_clear_pointer(&member->checkpoints, g_array_unref);
    g_free(member->pack_key);
    ws_binary_unref(member->binary);
    g_free(member->damage);
    g_free(member->binary_fault);
}

void ws_member_free(WsMember *member)
{
    if (member)
        clear(member);
    g_free(member);
}

void ws_member_edit(WsMember *member, WsContent *patched, WsBinary *binary)
{
    g_autoptr(WsContent) old_content = member->content;
    g_autoptr(WsBinary) old_binary = member->binary;
    if (member->is_changed) /* the patches are no longer against the entry */
        g_clear_pointer(&member->checkpoints, g_array_unref);
    member->content = ws_content_ref(patched);
    member->binary = ws_binary_ref(binary);
    member->size = ws_content_size(patched);
    member->is_changed = true;
    member->has_sums = false;
    g_clear_pointer(&member->pack_key, g_free);
}

void ws_member_replace(WsMember *member, WsContent *content, WsBinary *binary)
{
    ws_member_edit(member, content, binary);
    member->entry = NULL;
    member->is_symlink = false;
    member->archived = (WsStaticLibrary){0};
    g_clear_pointer(&member->borrowed, ws_content_unref);
    g_clear_pointer(&member->checkpoints, g_array_unref);
    g_clear_pointer(&member->damage, g_free);
    g_clear_pointer(&member->binary_fault, g_free);
}

void ws_member_borrow(WsMember *member, const WsZip *zip, const WsMember *original)
{
    const WsZipEntry *entry = original->entry;
    ws_member_replace(member, original->content, original->binary);
    member->sums = original->sums;
    member->has_sums = true;
    if (entry->method != WS_ZIP_DEFLATED)
        return;
    member->borrowed = ws_content_slice(zip->content, entry->data_offset, entry->packed_size);
    member->checkpoints = original->checkpoints ? g_array_ref(original->checkpoints) : NULL;
    member->is_changed = false;
}

void ws_member_become_copy(WsMember *link, const WsMember *target)
{
    WsMember copy = *target;
    copy.name = g_steal_pointer(&link->name);
    copy.time = link->time;
    copy.content = ws_content_ref(target->content);
    copy.borrowed = ws_content_ref(target->borrowed);
    copy.checkpoints = target->checkpoints ? g_array_ref(target->checkpoints) : NULL;
    copy.pack_key = g_strdup(target->pack_key);
    copy.binary = ws_binary_ref(target->binary);
    copy.damage = g_strdup(target->damage);
    copy.binary_fault = g_strdup(target->binary_fault);
    clear(link);
    *link = copy;
}

guint64 ws_member_debug_bytes(const WsMember *member)
{
    return member->binary ? member->binary->debug_bytes : member->archived.debug_bytes;
}

guint64 ws_member_packed_size(const WsMember *member)
{
    return member->entry ? member->entry->packed_size : member->size;
}
