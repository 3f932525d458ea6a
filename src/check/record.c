/* Rules about RECORD. */
#include "check/audit.h"

static bool is_record(const WsWheel *wheel, const char *name)
{
    return g_strcmp0(ws_path_below(name, wheel->dist_info), "RECORD") == 0;
}

static WsDigestMatch compare_digest(const WsRecordRow *row, const WsMember *member)
{
    return ws_record_compare_row(row, member->has_sums ? &member->sums.sha256 : NULL);
}

static bool parse_size(const WsRecordRow *row, guint64 *size)
{
    return g_ascii_string_to_unsigned(row->size, 10, 0, G_MAXUINT64, size, NULL);
}

static void compare_member(WsAudit *audit, const WsMember *member, const WsRecordRow *row)
{
    guint64 size = 0;
    bool size_differs = parse_size(row, &size) && size != member->size;
    if (!size_differs && compare_digest(row, member) != WS_DIGEST_DIFFERS)
        return;
    WsFinding *finding = ws_report(audit, member->name, "the %s is not the one in RECORD",
                                   size_differs ? "size" : "hash");
    if (size_differs)
        ws_finding_explain(finding, "RECORD says %s bytes, but the file has %" G_GUINT64_FORMAT,
                           row->size, member->size);
}

static void find_stale(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    if (!wheel->record)
        return;
    g_autoptr(GHashTable) answered = g_hash_table_new(NULL, NULL);
    WS_EACH (const WsMember, member, wheel->members) {
        WsRecordRow *row = ws_record_find(wheel->record, member->name);
        g_hash_table_add(answered, row);
        if (row && !is_record(wheel, member->name))
            compare_member(audit, member, row);
        else if (!row && !ws_wheel_is_signature(wheel, member))
            ws_report(audit, member->name, "the file is not listed in RECORD");
    }
    WS_EACH_IN_ARRAY (const WsRecordRow, row, wheel->record->rows) {
        const WsRecordRow *first = ws_record_find(wheel->record, row->path);
        const WsMember *member = ws_wheel_find(wheel, row->path);
        if (first != row && member && !is_record(wheel, row->path))
            compare_member(audit, member, row);
        else if (!g_hash_table_contains(answered, first) && !g_str_has_suffix(row->path, "/"))
            ws_report(audit, row->path, "the file is listed in RECORD, but is not in the wheel");
    }
}

const WsRule ws_rule_record_stale = {
    "record-stale",
    WS_SEVERITY_ERROR,
    "RECORD does not describe the wheel's files",
    "A member's hash or size differs from its row, a member is not listed, or a listed one is "
    "absent. This is what editing a wheel by hand leaves. pip and PyPI check no hash, so the fault "
    "reaches users and then stops installers that do.",
    "run `wheelseal reseal` on the wheel, after the last step that changes it",
    find_stale,
    WS_RULE_ON_RESEAL,
};

static bool is_strong(const char *algorithm)
{
    g_autoptr(WsHasher) hasher = g_str_equal(algorithm, "sha256") ? NULL : ws_hasher_new(algorithm);
    return hasher || g_str_equal(algorithm, "sha256");
}

static void check_row(WsAudit *audit, const WsRecordRow *row)
{
    const WsWheel *wheel = audit->in.wheel;
    const WsMember *member = ws_wheel_find(wheel, row->path);
    guint64 size = 0;
    if (g_str_has_suffix(row->path, "/"))
        ws_report_as(audit, WS_SEVERITY_WARNING, row->path,
                     "RECORD lists this folder, and should list only files");
    else if (ws_record_find(wheel->record, row->path) != row)
        ws_report_as(audit, WS_SEVERITY_WARNING, row->path, "RECORD lists the file twice");
    else if (is_record(wheel, row->path) && (*row->algorithm || *row->size))
        ws_report_as(audit, WS_SEVERITY_WARNING, row->path,
                     "RECORD's own row should have no hash and no size");
    else if (!member || is_record(wheel, row->path) || ws_wheel_is_signature(wheel, member))
        return;
    else if (!*row->algorithm)
        ws_report(audit, row->path, "the row in RECORD has no hash");
    else if (!is_strong(row->algorithm))
        ws_report(audit, row->path,
                  "RECORD hashes the file with \"%.20s\", which is not SHA-256 or stronger",
                  row->algorithm);
    else if (!parse_size(row, &size))
        ws_report(audit, row->path, "the size in RECORD is not a number");
    else if (compare_digest(row, member) == WS_DIGEST_MISSPELLED)
        ws_report_as(audit, WS_SEVERITY_WARNING, row->path,
                     "the digest is right, but is not spelled in unpadded URL-safe base64");
}

static void check_format(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autofree char *name = g_strconcat(wheel->dist_info, "/RECORD", NULL);
    if (!wheel->record) {
        ws_report(audit, name, "the file is absent or unreadable");
        return;
    }
    if (wheel->record->fault)
        ws_report(audit, name, "%s", wheel->record->fault);
    if (wheel->record->has_bom)
        ws_report_as(audit, WS_SEVERITY_WARNING, name,
                     "the file starts with a byte-order mark, which hides its first row from some "
                     "installers");
    WS_EACH_IN_ARRAY (const WsRecordRow, row, wheel->record->rows)
        check_row(audit, row);
}

const WsRule ws_rule_record_format = {
    "record-format",
    WS_SEVERITY_ERROR,
    "RECORD is absent or malformed",
    "RECORD must be UTF-8 CSV with three fields in every row, and a hash that is SHA-256 or "
    "stronger. Even a blank line stops pip. A right digest in the wrong spelling, a row for a "
    "folder and a byte-order mark are warnings.",
    "run `wheelseal reseal` on the wheel",
    check_format,
    WS_RULE_ON_RESEAL,
};
