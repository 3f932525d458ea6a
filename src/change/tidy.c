#include "change/tidy.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/path.h"
#include "base/text.h"
#include "wheel/open.h"
#include "wheel/spelling.h"

#define MOST_LINKS_IN_A_ROW 40 /* as Linux allows */
#define MOST_NAMES_SHOWN 3

bool ws_edit_require_unambiguous(const WsWheel *wheel, GError **error)
{
    if (!wheel->zip)
        return true;
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, wheel->zip->flaws) {
        if (flaw->level != WS_ZIP_AMBIGUOUS)
            continue;
        g_autofree char *names = ws_strings_summarize(flaw->names, MOST_NAMES_SHOWN);
        return ws_refuse(error, &ws_rule_zip_structure,
                         "%s%s%s, so installers could disagree on what the wheel holds; build it "
                         "again",
                         names, *names ? ": " : "", flaw->description);
    }
    return true;
}

static bool require_undamaged(const WsWheel *wheel, GError **error)
{
    const WsMember *record = ws_wheel_find_info(wheel, "RECORD");
    WS_EACH (const WsMember, member, wheel->members)
        if (member->damage && member != record)
            return ws_fail(error, WS_ERROR_CORRUPT,
                           "%s cannot be read: %s; build the wheel again, or --add a good copy",
                           member->name, member->damage);
    return true;
}

/* The writer mends these by writing every header afresh. */
static void note_zip_flaws(const WsZip *zip, WsJournal *journal)
{
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, zip->flaws) {
        g_autofree char *names = ws_strings_summarize(flaw->names, 1);
        ws_journal_add(journal, "mend", NULL, "%s%s%s", names, *names ? ": " : "",
                       flaw->description);
    }
}

static void drop_signatures(WsWheel *wheel, WsJournal *journal)
{
    for (guint i = wheel->members->len; i-- > 0;) {
        WsMember *member = wheel->members->pdata[i];
        if (ws_wheel_is_signature(wheel, member)) {
            ws_journal_add(journal, "remove", member->name, "it signs the old RECORD");
            ws_wheel_remove(wheel, member);
        }
    }
}

/* A new RECORD vouches for whatever the wheel holds, so say what the old one did not vouch for. */
static void note_stale_rows(const WsWheel *wheel, WsJournal *journal)
{
    const WsMember *record = ws_wheel_find_info(wheel, "RECORD");
    WS_EACH (const WsMember, member, wheel->members) {
        bool was_added = wheel->zip && !member->entry;
        if (!wheel->record || member == record || was_added)
            continue;
        const WsRecordRow *row = ws_record_find(wheel->record, member->name);
        if (!row)
            ws_journal_add(journal, "record", member->name, "it was not listed");
        else if (ws_record_compare_row(row, &member->sums.sha256) == WS_DIGEST_DIFFERS)
            ws_journal_add(journal, "record", member->name, "it had changed");
    }
}

static const WsMember *follow_link(const WsWheel *wheel, const WsMember *link, GError **error)
{
    g_autofree char *text = ws_wheel_read_text(wheel, link, WS_MAX_NAME_BYTES, error);
    if (!text)
        return NULL;
    g_autofree char *folder = ws_path_parent(link->name);
    g_autofree char *path = g_build_path("/", folder, text, NULL);
    g_autofree char *name = *text == '/' ? NULL : ws_path_normalize(path);
    const WsMember *target = name ? ws_wheel_find(wheel, name) : NULL;
    if (!target || target->damage)
        (void)ws_refuse(
            error, &ws_rule_file_unsupported,
            "%s is a link to %s, which is not a file in the wheel, and wheels cannot hold "
            "links; --remove it, or --add a file in its place",
            link->name, text);
    return target && !target->damage ? target : NULL;
}

static bool replace_link(const WsWheel *wheel, WsMember *link, WsJournal *journal, GError **error)
{
    const WsMember *target = link;
    for (guint count = 0; target && target->is_symlink; count++) {
        if (count == MOST_LINKS_IN_A_ROW)
            return ws_refuse(error, &ws_rule_file_unsupported,
                             "%s is a link that leads in a circle; --remove it", link->name);
        target = follow_link(wheel, target, error);
    }
    if (!target)
        return false;
    ws_member_become_copy(link, target);
    ws_journal_add(journal, "mend", link->name, "it was a link, and is now a copy of %s",
                   target->name);
    return true;
}

static bool replace_links(const WsWheel *wheel, WsJournal *journal, GError **error)
{
    WS_EACH (WsMember, member, wheel->members)
        if (member->is_symlink && !member->damage && !replace_link(wheel, member, journal, error))
            return false;
    return true;
}

static bool drop_byte_order_marks(WsWheel *wheel, WsJournal *journal, GError **error)
{
    static const char *const parsed[] = {"METADATA", "WHEEL", "entry_points.txt"};
    for (guint i = 0; i < G_N_ELEMENTS(parsed); i++) {
        const WsMember *member = ws_wheel_find_info(wheel, parsed[i]);
        if (!member)
            continue;
        g_autofree char *text = ws_wheel_read_text(wheel, member, WS_MAX_METADATA_BYTES, error);
        if (!text)
            return false;
        const char *start = ws_text_skip_bom(text);
        if (start == text)
            continue;
        ws_wheel_put_text(wheel, member->name,
                          g_string_new_len(start, text + member->size - start));
        ws_journal_add(journal, "mend", member->name, "it started with a byte-order mark");
    }
    return true;
}

static void respell(WsWheel *wheel, const char *file, WsHeaders *headers, const char *key,
                    WsJournal *journal)
{
    if (!headers || !ws_headers_respell(headers, key))
        return;
    const WsMember *member = ws_wheel_find_info(wheel, file);
    ws_wheel_put_text(wheel, member->name, ws_headers_format(headers));
    ws_journal_add(journal, "mend", member->name, "%s was folded, padded or in another case", key);
}

static void respell_fields(WsWheel *wheel, WsJournal *journal)
{
    static const char *const keys[] = {"Wheel-Version", "Root-Is-Purelib", "Build", "Tag"};
    for (guint i = 0; i < G_N_ELEMENTS(keys); i++)
        respell(wheel, "WHEEL", wheel->wheel_file, keys[i], journal);
    if (ws_headers_is_padded(wheel->metadata, "Name"))
        respell(wheel, "METADATA", wheel->metadata, "Name", journal);
}

bool ws_edit_tidy(WsWheel *wheel, WsJournal *journal, GError **error)
{
    if (wheel->zip)
        note_zip_flaws(wheel->zip, journal);
    drop_signatures(wheel, journal);
    if (!require_undamaged(wheel, error))
        return false;
    note_stale_rows(wheel, journal);

    guint earlier_actions = journal->actions->len;
    if (!replace_links(wheel, journal, error) || !drop_byte_order_marks(wheel, journal, error))
        return false;
    if (journal->actions->len > earlier_actions && !ws_wheel_parse_info(wheel, error))
        return false;
    respell_fields(wheel, journal);
    return true;
}
