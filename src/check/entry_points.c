/* The first fault of entry_points.txt, for two rules, and the rule about where its scripts lead.
 * PyPI, uv and installer all read it as Python's configparser does, with "=" as the only delimiter,
 * and then ask different things. */
#include "check/audit.h"
#include "platform/data.h"
#include "wheel/requirement.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

#define DOTTED_NAME "[\\w.\\x80-\\xff]++"

typedef struct {
    WsEntryPointsReader who;
    GString *section;    /* empty before the first */
    gsize key_indent;    /* a line that is indented further continues the value */
    GHashTable *seen;    /* "[section]" and "[section] key" */
    GHashTable *scripts; /* the names that are taken in bin/ */
    GPtrArray *targets;  /* strings: "module=script", for each that was read */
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
    value += strspn(value, " \t");
    ws_strings_add(reader->targets, "%.*s=%s", (int)strcspn(value, ":"), value, name);
    return g_hash_table_add(reader->scripts, g_strdup(name))
               ? NULL
               : "defines a script that the wheel has already";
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

/* Returns the first fault, or NULL. */
static char *read_lines(const WsWheel *wheel, WsEntryPointsReader who, GPtrArray *targets)
{
    g_autoptr(GString) section = g_string_new(NULL);
    g_autoptr(GHashTable) seen = ws_table_new(NULL);
    g_autoptr(GHashTable) scripts = ws_table_new(NULL);
    const char *name = NULL;
    WS_EACH (const WsMember, file, wheel->members)
        if (ws_scheme_of(file->name, &name) == WS_SCHEME_SCRIPTS)
            g_hash_table_add(scripts, g_strdup(name));
    Reader reader = {who, section, G_MAXSIZE, seen, scripts, targets};
    g_autoptr(GString) line = g_string_new(NULL);
    const char *at = ws_text_skip_bom(wheel->entry_points);
    for (guint number = 1; *at; number++) {
        gsize length = strcspn(at, "\n");
        g_string_append_len(g_string_truncate(line, 0), at, (gssize)length);
        at += length + (at[length] == '\n');
        const char *fault = read_line(&reader, line->str);
        if (fault)
            return g_strdup_printf("line %u %s: %.80s", number, fault, line->str);
    }
    return NULL;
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
    g_autoptr(GPtrArray) targets = ws_strings_new();
    g_autofree char *fault = read_lines(audit->in.wheel, who, targets);
    if (fault)
        ws_report(audit, member->name, "%s", fault);
}

/* What can be imported, by path and without a suffix; a package has the module __init__. NULL if a
 * .pth file may bring more. */
static GHashTable *list_modules(const WsWheel *wheel)
{
    g_autoptr(GHashTable) modules = ws_table_new(NULL);
    const char *path = NULL;
    WS_EACH (const WsMember, member, wheel->members) {
        if (!ws_scheme_is_site(ws_scheme_of(member->name, &path)))
            continue;
        const char *suffix = strchrnul(ws_path_base(path), '.');
        if (!strchr(path, '/') && g_str_has_suffix(path, ".pth"))
            return NULL;
        if (g_str_equal(suffix, ".py") || ws_text_matches(".*\\.(pyc|pyd|so|fwork)", suffix))
            g_hash_table_add(modules, g_strndup(path, (gsize)(suffix - path)));
    }
    return g_steal_pointer(&modules);
}

/* A module on the way will do, since it can make others, as an extension module often does. */
static bool has_module(GHashTable *modules, const char *module)
{
    g_autofree char *path = g_strdelimit(g_strndup(module, WS_MAX_NAME_BYTES), ".", '/');
    g_autofree char *package = g_strconcat(path, "/__init__", NULL);
    for (char *end = strchr(path, '\0'); end; end = strrchr(path, '/')) {
        *end = '\0';
        if (g_hash_table_contains(modules, path))
            return true;
    }
    return g_hash_table_contains(modules, package);
}

/* A set of their normalised names, without the project's own, which an extra may require. */
static GHashTable *list_requirements(const WsWheel *wheel)
{
    GHashTable *projects = ws_table_new(NULL);
    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    WS_EACH (const char, value, values) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
        if (requirement && !ws_projects_equal(requirement->project, wheel->name->project))
            g_hash_table_add(projects, g_steal_pointer(&requirement->project));
    }
    return projects;
}

static void check_target(WsAudit *audit, GHashTable *modules, GHashTable *required,
                         const char *module, const char *script)
{
    g_autofree char *top = g_strndup(module, strcspn(module, "."));
    g_autofree char *package = g_strconcat(top, "/__init__", NULL);
    g_autofree char *project = ws_project_normalize(top);
    bool is_own = g_hash_table_contains(modules, package) ||
                  ws_projects_equal(top, audit->in.wheel->name->project);
    if (has_module(modules, module) || (!is_own && ws_name_is_known("standard-module", top)))
        return;
    WsSeverity severity = g_hash_table_contains(required, project) ? WS_SEVERITY_NOTE
                          : g_hash_table_size(required) && !is_own ? WS_SEVERITY_WARNING
                                                                   : WS_SEVERITY_ERROR;
    ws_report_as(audit, severity, ws_wheel_find_info(audit->in.wheel, "entry_points.txt")->name,
                 "the script %.80s imports %.200s, which is not in the wheel%s", script, module,
                 severity == WS_SEVERITY_ERROR ? "" : "; a requirement may have it");
}

static void check_scripts(WsAudit *audit)
{
    const WsWheel *wheel = audit->in.wheel;
    g_autoptr(GHashTable) modules = wheel->entry_points ? list_modules(wheel) : NULL;
    if (!modules)
        return;
    g_autoptr(GPtrArray) targets = ws_strings_new();
    g_free(read_lines(wheel, WS_READER_INSTALLERS, targets));
    g_autoptr(GHashTable) required = list_requirements(wheel);
    WS_EACH (const char, target, targets) {
        const char *script = NULL;
        g_autofree char *module = ws_text_split_pair(target, &script);
        check_target(audit, modules, required, module, script);
    }
}

const WsRule ws_rule_script_missing = {
    "script-missing",
    WS_SEVERITY_ERROR,
    "A script names a module that is not in the wheel",
    "The wheel installs, and its command then fails with ModuleNotFoundError. A module of another "
    "package is a warning if the wheel has requirements, and a note if one has that package's "
    "name. The function is not looked for, nor any module of a wheel that has a .pth file.",
    "correct [project.scripts] in pyproject.toml, or add the module to the build",
    check_scripts,
    WS_RULE_GATE_ONLY,
};
