/* Rules about the archive: its structure, and where its members' names have them installed. */
#include "check/audit.h"
#include "wheel/scheme.h"

typedef struct {
    const WsMember *member;
    char *path; /* with a slash at its end, so that what lies below it sorts right after it */
} Destination;

static void check_structure(WsAudit *audit)
{
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, audit->in.wheel->zip->flaws) {
        bool is_tolerated = flaw->level == WS_ZIP_UNUSUAL;
        WsSeverity severity =
            is_tolerated && !audit->in.options->pypi ? WS_SEVERITY_WARNING : WS_SEVERITY_ERROR;
        for (guint i = 0; i < MAX(flaw->names->len, 1); i++)
            ws_report_as(audit, severity, flaw->names->len ? flaw->names->pdata[i] : NULL, "%s%s",
                         flaw->description, is_tolerated ? "; PyPI rejects that" : "");
    }
    WS_EACH (const WsMember, member, audit->in.wheel->members)
        if (member->damage && !member->entry->is_misplaced)
            ws_report(audit, member->name, "%s", member->damage);
}

const WsRule ws_rule_zip_structure = {
    "zip-structure",
    WS_SEVERITY_ERROR,
    "The ZIP archive is damaged or irregular",
    "Headers disagree, members overlap or repeat, or a CRC is wrong, so that installers fail or "
    "see different files. What installers accept and only PyPI rejects, such as data descriptors, "
    "comments and stray bytes, is a warning, and an error under --pypi.",
    "`wheelseal reseal` fixes what is only irregular; a damaged or ambiguous wheel must be built "
    "again",
    check_structure,
    WS_RULE_ON_RESEAL,
};

static bool is_noncharacter(gunichar character)
{
    return (character & 0xfffe) == 0xfffe || (character >= 0xfdd0 && character <= 0xfdef);
}

/* uv rejects Unicode's category C, and installer ends a row of RECORD at a separator. */
static const char *describe_forbidden(gunichar character)
{
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
        return "a control character";
    case G_UNICODE_FORMAT:
        return "an invisible character";
    case G_UNICODE_PRIVATE_USE:
        return "a private-use character";
    default:
        return is_noncharacter(character) ? "a noncharacter" : NULL;
    }
}

/* A name that is not in UTF-8 is for zip-structure to report. */
static void check_characters(WsAudit *audit, const char *name)
{
    if (!g_utf8_validate(name, -1, NULL))
        return;
    gunichar unknown = 0;
    for (const char *at = name; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        const char *what = describe_forbidden(character);
        if (what) {
            ws_report(audit, name, "the name has %s in it, U+%04X", what, character);
            return;
        }
        if (!g_unichar_isdefined(character))
            unknown = character;
    }
    if (unknown)
        ws_report_as(audit, WS_SEVERITY_NOTE, name,
                     "the name has U+%04X in it, which is new or unassigned; uv takes only "
                     "characters that it knows",
                     unknown);
}

static void clear_destination(void *destination)
{
    g_free(((Destination *)destination)->path);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const Destination *)a)->path, ((const Destination *)b)->path);
}

/* Two members of one name are for zip-structure to report. */
static void check_collisions(WsAudit *audit, GArray *destinations)
{
    g_array_sort(destinations, compare_paths);
    const Destination *file = NULL;
    WS_EACH_IN_ARRAY (const Destination, next, destinations) {
        const char *name = next->member->name;
        if (!file || !g_str_has_prefix(next->path, file->path))
            file = next;
        else if (!g_str_equal(next->path, file->path))
            ws_report(audit, name, "%s is a file, and cannot be its folder too",
                      file->member->name);
        else if (!g_str_equal(name, file->member->name))
            ws_report(audit, name, "the file is installed to the same place as %s",
                      file->member->name);
    }
}

static void check_case(WsAudit *audit, const GArray *destinations)
{
    g_autoptr(GHashTable) firsts = ws_table_new(NULL);
    WS_EACH_IN_ARRAY (const Destination, next, destinations) {
        const Destination *first =
            ws_table_find_earlier(firsts, ws_text_fold_case(next->path), next);
        if (first && !g_str_equal(first->path, next->path))
            ws_report_as(audit, WS_SEVERITY_WARNING, next->member->name,
                         "the name differs from %s only by case", first->member->name);
    }
}

static void check_paths(WsAudit *audit)
{
    g_autoptr(GArray) destinations = ws_array_new(sizeof(Destination), clear_destination);
    WS_EACH (const WsMember, member, audit->in.wheel->members) {
        const char *fault = ws_member_name_fault(member->name);
        if (fault) {
            ws_report(audit, member->name, "%s", fault);
            continue;
        }
        check_characters(audit, member->name);
        if (member->is_symlink)
            ws_report_as(audit, WS_SEVERITY_WARNING, member->name,
                         "the member is a symbolic link, which installers turn into a file that "
                         "holds the link's text");
        g_autofree char *installed = ws_scheme_installed_path(member->name, 0);
        g_autofree char *normal = ws_path_normalize(installed);
        g_array_append_vals(destinations, &(Destination){member, g_strconcat(normal, "/", NULL)},
                            1);
    }
    check_case(audit, destinations);
    check_collisions(audit, destinations);
}

const WsRule ws_rule_zip_path = {
    "zip-path",
    WS_SEVERITY_ERROR,
    "A member cannot be installed where its name says",
    "A name is absolute, climbs out of the install folder, has a character or a place that an "
    "installer rejects, or collides with another once both are installed. Symbolic links, which "
    "wheels cannot have, and names that differ only by case are warnings. A character that is too "
    "new to be judged is a note.",
    "rename the member in the build, or leave the file out with `wheelseal reseal --remove`; if "
    "only an installer that you do not support rejects it, --ignore zip-path:GLOB",
    check_paths,
    WS_RULE_ON_RESEAL,
};
