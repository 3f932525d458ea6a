/* entry_points.txt, read as PyPI reads it: by Python's configparser, with "=" as the only
 * delimiter. */
#include "base/text.h"
#include "rules/pypi.h"

#include <string.h>

typedef struct {
    char *section;    /* NULL before the first */
    gsize key_indent; /* a line that is indented further continues the value */
    GHashTable *seen; /* "[section]" and "[section] key" */
} Reader;

/* Each of these returns what is wrong with the line, or NULL. */
static const char *read_section(Reader *reader, const char *line)
{
    g_free(reader->section);
    reader->section = g_strndup(line, (gsize)(strrchr(line, ']') + 1 - line));
    reader->key_indent = G_MAXSIZE;
    return g_hash_table_add(reader->seen, g_strdup(reader->section)) ? NULL : "repeats a section";
}

static const char *read_entry(Reader *reader, const char *line)
{
    if (!reader->section)
        return "comes before any [section]";
    if (*line == '=' || !strchr(line, '='))
        return "is not \"name = value\"";
    g_autofree char *key = g_strchomp(g_strndup(line, strcspn(line, "=")));
    if (!g_hash_table_add(reader->seen, g_strconcat(reader->section, " ", key, NULL)))
        return "repeats a name";
    bool is_script = g_str_equal(reader->section, "[console_scripts]") ||
                     g_str_equal(reader->section, "[gui_scripts]");
    return is_script && !ws_text_matches("[\\w.\\x80-\\xff-]+", key)
               ? "names a script with more than letters, digits, _, . and -"
               : NULL;
}

static const char *read_line(Reader *reader, char *line)
{
    gsize indent = strspn(line, " \t");
    g_strstrip(line);
    if (!*line || *line == '#' || *line == ';' || indent > reader->key_indent)
        return NULL;
    if (*line == '[' && strchr(line, ']'))
        return read_section(reader, line);
    reader->key_indent = indent;
    return read_entry(reader, line);
}

void ws_check_pypi_entry_points(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    if (!wheel->entry_points)
        return;
    g_autofree char *member = g_strconcat(wheel->dist_info, "/entry_points.txt", NULL);
    if (!g_utf8_validate(wheel->entry_points, -1, NULL)) {
        ws_report(audit, member, "it is not in UTF-8");
        return;
    }
    const char *text = ws_text_skip_bom(wheel->entry_points);
    if (text != wheel->entry_points)
        ws_report(audit, member, "it starts with a byte-order mark, which hides its first section");
    g_autoptr(GPtrArray) lines = ws_strings_split(text, "\n");
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Reader reader = {NULL, G_MAXSIZE, seen};
    WS_EACH (char, line, lines) {
        const char *fault = read_line(&reader, line);
        if (fault) {
            ws_report(audit, member, "line %u %s: %.80s", line_index + 1, fault, line);
            break;
        }
    }
    g_free(reader.section);
}
