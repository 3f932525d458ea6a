#include "change/repair/apply.h"

#include "base/hash.h"
#include "base/size.h"
#include "base/tempfile.h"
#include "binary/relink.h"
#include "change/repair/account.h"
#include "change/repair/layout.h"
#include "change/repair/provenance.h"
#include "change/repair/strip.h"
#include "platform/target.h"
#include "wheel/scheme.h"

/* The new bytes of one file. */
typedef struct {
    const WsPart *part; /* NULL for a static program, which can only be stripped */
    WsMember *member;   /* NULL for a library that is to be bundled */
    WsContent *content;
    WsBinary *binary;
    bool is_stripped;
    bool is_spared; /* since strip breaks it */
    const char *caveat;
} Product;

typedef struct {
    const WsPlan *plan;
    GArray *products;
    WsSpool *spool;
} Workshop;

static void clear_product(void *product)
{
    ws_content_unref(((Product *)product)->content);
    ws_binary_unref(((Product *)product)->binary);
}

static void order_product(const Workshop *workshop, const WsPart *part, WsMember *member)
{
    WsBinary *binary = member ? member->binary : part->object->binary;
    bool is_stripped =
        ws_strip_applies(workshop->plan->repair, part ? part->member_name : member->name, binary);
    if (member && !is_stripped && !(part && part->changes->len > 0))
        return;
    Product product = {part, member,
                       ws_content_ref(member ? member->content : part->object->content),
                       ws_binary_ref(binary), is_stripped};
    g_array_append_val(workshop->products, product);
}

static bool edit(const WsRepair *repair, Product *product, GError **error)
{
    const WsPart *part = product->part;
    WsRelink request = {part->soname, part->search_path, repair->options->runpath,
                        part->clears_stack, part->needs};
    g_auto(WsRelinked) edited = {0};
    if (!ws_binary_relink(product->binary, product->content, &request, &edited, error))
        return false;
    clear_product(product);
    product->content = g_steal_pointer(&edited.content);
    product->binary = g_steal_pointer(&edited.binary);
    product->caveat = edited.warning;
    return true;
}

static bool strip(const Workshop *workshop, Product *product, GError **error)
{
    g_autoptr(WsContent) original = ws_content_ref(product->content);
    if (!ws_strip(workshop->plan->repair, &product->content, &product->binary, error))
        return false;
    product->is_spared = product->content == original;
    product->is_stripped = !product->is_spared;
    if (product->is_spared)
        return true;
    /* Or a wheel of many small libraries would run out of descriptors. */
    g_autoptr(WsContent) loose = product->content;
    product->content = ws_spool_keep(workshop->spool, loose, error);
    return product->content != NULL;
}

static bool make_product(guint index, void *data, GError **error)
{
    const Workshop *workshop = data;
    Product *product = &g_array_index(workshop->products, Product, index);
    bool is_edited = product->part && product->part->changes->len > 0;
    return ((!product->is_stripped || strip(workshop, product, error)) &&
            (!is_edited || edit(workshop->plan->repair, product, error))) ||
           ws_fail_within(error,
                          product->member ? product->member->name : product->part->object->path);
}

static void note_product(const WsRepair *repair, const Product *product, const char *name,
                         guint64 old_size)
{
    guint64 size = ws_content_size(product->content);
    if (product->is_stripped)
        ws_journal_add(repair->journal, "strip", name, "from %s to %s",
                       ws_size_brief(old_size).text, ws_size_brief(size).text);
    if (product->is_spared)
        ws_journal_warn(repair->journal, &ws_rule_strip_skipped, NULL,
                        "%s is not stripped, since strip breaks it; strip it before any other tool "
                        "edits it, or try another --strip-program",
                        name);
    if (product->caveat)
        ws_journal_add(repair->journal, "edit", name, "%s", product->caveat);
}

static bool move_member(const WsRepair *repair, WsMember *member, const char *name, GError **error)
{
    if (ws_scheme_of(member->name, NULL) == WS_SCHEME_SCRIPTS)
        return ws_layout_move_script(repair, member, name, error);
    ws_journal_add(repair->journal, "rename", member->name, "to %s, as what it needs has changed",
                   name);
    return ws_wheel_rename(repair->wheel, member, name, error) ||
           ws_label_refusal(error, &ws_rule_member_conflict);
}

static bool update_member(const WsRepair *repair, const Product *product, GError **error)
{
    const WsPart *part = product->part;
    WsMember *member = product->member;
    if (part && !g_str_equal(part->member_name, member->name) &&
        !move_member(repair, member, part->member_name, error))
        return false;
    g_autofree char *changes =
        part && part->changes->len > 0 ? ws_strings_join(part->changes, "; ") : NULL;
    if (changes)
        ws_journal_add(repair->journal, "edit", member->name, "%s", changes);
    note_product(repair, product, member->name, member->size);
    if (product->is_stripped)
        ws_member_replace(member, product->content, product->binary);
    else if (changes)
        ws_member_edit(member, product->content, product->binary);
    return true;
}

/* All that the product's bytes depend on. */
static char *make_pack_key(const WsRepair *repair, const Product *product)
{
    g_autofree char *source = ws_sha256_hex(&product->part->object->sha256);
    g_autofree char *changes = ws_strings_join(product->part->changes, "\n");
    const WsRepairOptions *options = repair->options;
    return g_strdup_printf("%s %d %d %s\n%s", source, options->strip, product->is_stripped,
                           options->strip_program ? options->strip_program : "", changes);
}

static bool bundle(const WsPlan *plan, const Product *product, const char *name,
                   GHashTable *bundled, GError **error)
{
    const WsRepair *repair = plan->repair;
    const WsPart *part = product->part;
    if (!g_hash_table_add(bundled, (char *)name))
        return true;
    WsMember *member = ws_wheel_find(repair->wheel, name);
    WsSha256 sha256;
    if (member && member->size == ws_content_size(product->content)) {
        if (!ws_sha256_of_content(product->content, &sha256, error))
            return false;
        if (ws_sha256_equal(&sha256, &member->sums.sha256))
            return true;
    }
    ws_account_for_bundled(plan, part, name);
    note_product(repair, product, name, ws_content_size(part->object->content));
    member = ws_wheel_put(repair->wheel, name, product->content, product->binary);
    member->is_executable = true;
    member->pack_key = make_pack_key(repair, product);
    return true;
}

static bool store_product(const WsPlan *plan, const Product *product, GHashTable *bundled,
                          GError **error)
{
    if (product->member)
        return update_member(plan->repair, product, error);
    if (!bundle(plan, product, product->part->member_name, bundled, error))
        return false;
    WS_EACH (const char, alias, product->part->aliases)
        if (!bundle(plan, product, alias, bundled, error))
            return false;
    return true;
}

static void remove_members(const WsPlan *plan, GHashTable *bundled)
{
    WsWheel *wheel = plan->repair->wheel;
    WS_EACH (WsObject, object, plan->removed) {
        if (g_hash_table_contains(bundled, object->member_name))
            continue;
        ws_account_for_removed(plan, object);
        ws_wheel_remove(wheel, ws_wheel_find(wheel, object->member_name));
    }
}

static void list_excluded(const WsPlan *plan)
{
    WS_EACH (const WsPart, part, plan->parts)
        WS_EACH (const WsDependency, dependency, part->dependencies)
            if (dependency->kind == WS_DEPENDENCY_EXCLUDED)
                ws_strings_add_once(plan->repair->excluded, dependency->name);
}

bool ws_plan_apply(const WsPlan *plan, GError **error)
{
    const WsRepair *repair = plan->repair;
    g_autoptr(GArray) products = ws_array_new(sizeof(Product), clear_product);
    g_autoptr(WsSpool) spool = ws_spool_new(repair->work->temp_dir);
    Workshop workshop = {plan, products, spool};
    WS_EACH (const WsPart, part, plan->parts)
        if (ws_part_is_bundled(part))
            order_product(&workshop, part, NULL);
    WS_EACH (const WsPart, part, plan->parts)
        if (!ws_part_is_bundled(part))
            order_product(&workshop, part, ws_wheel_find(repair->wheel, part->object->member_name));
    WS_EACH (WsMember, member, repair->wheel->members)
        if (ws_platform_runs(repair->platform, member->binary) && !member->binary->is_dynamic)
            order_product(&workshop, NULL, member);
    if (!ws_work_run(repair->work->jobs, products->len, make_product, &workshop, error))
        return false;

    g_autoptr(GHashTable) bundled =
        g_hash_table_new(ws_hash_text, g_str_equal); /* a set of names */
    WS_EACH_IN_ARRAY (const Product, product, products)
        if (!store_product(plan, product, bundled, error))
            return false;
    remove_members(plan, bundled);
    ws_account_for_absent(plan);
    list_excluded(plan);
    ws_plan_record_provenance(plan);
    return true;
}
