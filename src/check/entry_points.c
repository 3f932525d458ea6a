/* The first fault of entry_points.txt, for two rules. PyPI, uv and installer all read it as
 * Python's configparser does, with "=" as the only delimiter, and then ask different things. */
#include "check/audit.h"
#include "wheel/scheme.h"

#define DOTTED_NAME "[\\w.\\x80-\\xff]++"

typedef struct {
    WsEntryPointsReader who;
    GString *section;    /* empty before the first */
    gsize key_indent;    /* a line that is indented further continues the value */
    GHashTable *seen;    /* "[section]" and "[section] key" */
    GHashTable *scripts; /* the names that are taken in bin/ */
} Reader;

static bool is_in_scripts(const Reader *reader)
{
    return g_str_equal(reader->section->str, "[console_scripts]") ||
           g_str_equal(reader->section->str, "[gui_scripts]");
}

static bool is_interpreter(const char *name)
{
    return g_str_has_prefix(name, "py") && ws_text_matches("python(3(\\.\\d+)?)?|pypy", name);
}

/* Each of these returns what is wrong with the line, or NULL. */
static const char *read_script(Reader *reader, const char *name, const char *value)
{
    if (reader->who == WS_READER_PYPI)
        return ws_text_matches("[\\w.\\x80-\\xff-]+", name)
                   ? NULL
                   : "names a script with more than letters, digits, _, . and -";
    if (!ws_text_matches("\\s*+" DOTTED_NAME ":" DOTTED_NAME "\\s*+(\\[.*\\])?", value))
        return "does not name a function as module:main does";
    if (strchr(name, '/') || is_interpreter(name))
        return "gives a script a name that uv refuses";
    return g_hash_table_add(reader->scripts, g_strdup(name))
               ? NULL
               : "names a script that the wheel has already";
}

static const char *read_section(Reader *reader, const char *line)
{
    g_string_printf(reader->section, "%.*s", (int)(strrchr(line, ']') + 1 - line), line);
    reader->key_indent = G_MAXSIZE;
    return g_hash_table_add(reader->seen, g_strdup(reader->section->str)) ? NULL
                                                                          : "repeats a section";
}

static const char *read_entry(Reader *reader, const char *line)
{
    const char *equals = strchr(line, '=');
    if (reader->section->len == 0)
        return "comes before any [section]";
    if (!equals || equals == line)
        return "is not \"name = value\"";
    g_autofree char *key = g_strchomp(g_strndup(line, (gsize)(equals - line)));
    if (!g_hash_table_add(reader->seen, g_strconcat(reader->section->str, " ", key, NULL)))
        return "repeats a name";
    return is_in_scripts(reader) ? read_script(reader, key, equals + 1) : NULL;
}

/* pip knows neither continued values nor comments after ";", and takes both for entries. */
static const char *read_aside(const Reader *reader, const char *line)
{
    bool stops_pip = *line != '[' && !strchr(line, '=') && reader->section->len > 0;
    if (reader->who == WS_READER_PYPI || (!stops_pip && !is_in_scripts(reader)))
        return NULL;
    return *line == ';' ? "is a comment that starts with ; and not with #"
                        : "is indented, and so continues the line before";
}

static const char *read_line(Reader *reader, char *line)
{
    gsize indent = strspn(line, " \t");
    g_strstrip(line);
    if (!*line || *line == '#')
        return NULL;
    if (*line == ';' || indent > reader->key_indent)
        return read_aside(reader, line);
    if (*line == '[' && strchr(line, ']'))
        return read_section(reader, line);
    reader->key_indent = indent;
    return read_entry(reader, line);
}

static void check_lines(WsAudit *audit, WsEntryPointsReader who, const char *member, const char *at)
{
    g_autoptr(GString) section = g_string_new(NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) scripts = g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, NULL);
    const char *name = NULL;
    WS_EACH (const WsMember, file, audit->in.wheel->members)
        if (ws_scheme_of(file->name, &name) == WS_SCHEME_SCRIPTS)
            g_hash_table_add(scripts, g_strdup(name));
    Reader reader = {who, section, G_MAXSIZE, seen, scripts};
    g_autoptr(GString) line = g_string_new(NULL);
    const char *fault = NULL;
    for (guint number = 1; *at && !fault; number++) {
        gsize length = strcspn(at, "\n");
        g_string_append_len(g_string_truncate(line, 0), at, (gssize)length);
        at += length + (at[length] == '\n');
        fault = read_line(&reader, line->str);
        if (fault)
            ws_report(audit, member, "line %u %s: %.80s", number, fault, line->str);
    }
}

void ws_check_entry_points(WsAudit *audit, WsEntryPointsReader who)
{
    const char *text = audit->in.wheel->entry_points;
    const WsMember *member = ws_wheel_find_info(audit->in.wheel, "entry_points.txt");
    if (!text)
        return;
    if (!g_utf8_validate_len(text, member->size, NULL)) {
        ws_report(audit, member->name, "the file is not in UTF-8");
        return;
    }
    if (ws_text_skip_bom(text) != text)
        ws_report(audit, member->name,
                  "the file starts with a byte-order mark, which hides its first section");
    check_lines(audit, who, member->name, ws_text_skip_bom(text));
}
