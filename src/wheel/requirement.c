#include "wheel/requirement.h"

#include "wheel/version.h"

#define DEEPEST_NESTING 32
#define LAST_MICRO 99
#define MOST_BOUNDS 32 /* each is tried against all the others */

typedef struct {
    const char *at;
    WsEnvironment environment;
    bool if_unknown;
    guint micro; /* the last part of python_full_version */
    bool is_malformed;
    guint depth;
} Marker;

typedef struct {
    char *text; /* NULL if it depends on the user's Python */
    bool is_extra;
    bool is_python_version;
} Operand;

static bool accept(Marker *marker, const char *token)
{
    marker->at += strspn(marker->at, " \t");
    if (!g_str_has_prefix(marker->at, token))
        return false;
    const char *end = marker->at + strlen(token);
    if (g_ascii_isalpha(*token) && (g_ascii_isalnum(*end) || *end == '_'))
        return false;
    marker->at = end;
    return true;
}

static Operand read_operand(Marker *marker)
{
    if (accept(marker, "'") || accept(marker, "\"")) {
        const char *start = marker->at;
        const char *end = strchrnul(start, start[-1]);
        marker->is_malformed |= !*end;
        marker->at = end + (*end != '\0');
        return (Operand){g_strndup(start, (gsize)(end - start))};
    }
    gsize length = strspn(marker->at, "abcdefghijklmnopqrstuvwxyz_.");
    g_autofree char *name = g_strdelimit(g_strndup(marker->at, length), ".", '_');
    marker->at += length;
    WsOs os = marker->environment.os;
    const char *const known[][2] = {
        {"os_name", os == WS_OS_WINDOWS ? "nt" : "posix"},
        {"sys_platform", os == WS_OS_WINDOWS ? "win32"
                         : os == WS_OS_MACOS ? "darwin"
                                             : "linux"},
        {"platform_system", os == WS_OS_MACOS ? "Darwin" : ws_os_name(os)},
        {"platform_machine", marker->environment.machine},
    };
    for (guint i = 0; i < G_N_ELEMENTS(known); i++)
        if (g_str_equal(name, known[i][0]))
            return (Operand){g_strdup(known[i][1])};
    guint minor = marker->environment.python_minor;
    if (minor && g_str_equal(name, "python_version"))
        return (Operand){g_strdup_printf("3.%u", minor), .is_python_version = true};
    if (minor && ws_text_matches("python_full_version|implementation_version", name))
        return (Operand){g_strdup_printf("3.%u.%u", minor, marker->micro),
                         .is_python_version = true};
    if (minor && ws_text_matches("(platform_)?python_implementation|implementation_name", name))
        return (Operand){g_strdup(*name == 'i' ? "cpython" : "CPython")};
    marker->is_malformed |= !ws_text_matches(
        "extra|python_(full_)?version|(platform_)?python_implementation|platform_(release|version)|"
        "implementation_(name|version)",
        name);
    return (Operand){.is_extra = g_str_equal(name, "extra")};
}

static bool compare_extra(const Marker *marker, const char *relation, const char *name)
{
    const GPtrArray *extras = marker->environment.extras;
    if (!extras || !name || !strchr("=!", *relation))
        return marker->if_unknown;
    g_autofree char *normal = ws_project_normalize(name);
    return ws_strings_contain(extras, normal) == (*relation == '=');
}

static bool read_comparison(Marker *marker)
{
    static const char *const relations[] = {"===", "==", "!=", "<=", ">=", "~=", "<", ">", "in"};
    Operand left = read_operand(marker);
    bool is_negated = accept(marker, "not");
    const char *relation = NULL;
    for (guint i = 0; i < G_N_ELEMENTS(relations) && !relation; i++)
        relation = accept(marker, relations[i]) ? relations[i] : NULL;
    Operand right = read_operand(marker);
    g_autofree char *a = left.text;
    g_autofree char *b = right.text;
    marker->is_malformed |= !relation || (is_negated && *relation != 'i');
    if (relation && (left.is_extra || right.is_extra))
        return compare_extra(marker, relation, a ? a : b);
    if (!relation || !a || !b)
        return marker->if_unknown;
    if (*relation == 'i')
        return (strstr(b, a) != NULL) != is_negated;
    if (left.is_python_version || right.is_python_version)
        return ws_version_satisfies(a, relation, b);
    return strchr("=!", *relation) ? g_str_equal(a, b) == (*relation == '=') : marker->if_unknown;
}

static bool read_alternatives(Marker *marker);

static bool read_term(Marker *marker)
{
    if (marker->depth == DEEPEST_NESTING || !accept(marker, "("))
        return read_comparison(marker);
    marker->depth++;
    bool holds = read_alternatives(marker);
    marker->depth--;
    marker->is_malformed |= !accept(marker, ")");
    return holds;
}

static bool read_alternatives(Marker *marker)
{
    bool any = false;
    do {
        bool all = true;
        do
            all &= read_term(marker);
        while (!marker->is_malformed && accept(marker, "and"));
        any |= all;
    } while (!marker->is_malformed && accept(marker, "or"));
    return any;
}

static bool marker_is_valid(const char *text)
{
    Marker marker = {.at = text, .environment.machine = ""};
    read_alternatives(&marker);
    return !marker.is_malformed && accept(&marker, "") && !*marker.at;
}

bool ws_requirement_applies(const WsRequirement *requirement, WsEnvironment environment,
                            bool if_unknown)
{
    Marker first = {requirement->marker, environment, if_unknown, 0};
    Marker last = {requirement->marker, environment, if_unknown, LAST_MICRO};
    if (!requirement->marker)
        return true;
    bool holds = read_alternatives(&first);
    return holds == read_alternatives(&last) ? holds : if_unknown;
}

/* Lends the version of ">= 1.2", and returns the relation. */
static char *split_specifier(char *text, const char **version)
{
    gsize length = strspn(g_strstrip(text), "=!<>~");
    *version = text + length + strspn(text + length, " \t");
    return g_strndup(text, length);
}

bool ws_requirement_admits(const WsRequirement *requirement, const char *version)
{
    g_autoptr(GPtrArray) specifiers =
        ws_strings_split(requirement->is_url ? "" : requirement->versions, ",");
    WS_EACH (char, specifier, specifiers) {
        const char *bound = NULL;
        g_autofree char *relation = split_specifier(specifier, &bound);
        if (*relation && !ws_version_satisfies(version, relation, bound))
            return false;
    }
    return true;
}

/* If there is such a version, one lies at an end of the range: at a bound, or just above it. */
bool ws_requirement_admits_major(const WsRequirement *requirement, const char *major)
{
    g_autoptr(GPtrArray) bounds = ws_strings_split(requirement->versions, "=!<>~*, \t");
    g_autofree char *series = g_strconcat(major, ".*", NULL);
    g_ptr_array_insert(bounds, 0, g_strdup(major));
    g_ptr_array_insert(bounds, 0, g_strconcat(major, ".99999", NULL));
    WS_EACH (char, bound, bounds) {
        if (bound_index == MOST_BOUNDS)
            break;
        if (g_str_has_suffix(bound, "."))
            bound[strlen(bound) - 1] = '\0';
        g_autofree char *above = g_strconcat(bound, ".0.0.0.1", NULL);
        if (*bound && ws_version_satisfies(bound, "==", series) &&
            (ws_requirement_admits(requirement, bound) ||
             ws_requirement_admits(requirement, above)))
            return true;
    }
    return false;
}

static bool specifier_is_valid(char *text)
{
    const char *version = NULL;
    g_autofree char *relation = split_specifier(text, &version);
    if (g_str_equal(relation, "==="))
        return !strpbrk(version, " \t");
    bool is_equality = g_str_equal(relation, "==") || g_str_equal(relation, "!=");
    if (is_equality && g_str_has_suffix(version, ".*"))
        return ws_text_matches("[vV]?(\\d+!)?(\\d+\\.)+\\*", version);
    g_autofree char *normal = ws_version_normalize(version);
    if (!normal || is_equality)
        return normal != NULL;
    return !strchr(normal, '+') &&
           (g_str_equal(relation, "~=") ? ws_text_matches("(\\d+!)?\\d+\\.\\d.*", normal)
                                        : ws_text_matches("[<>]=?", relation));
}

bool ws_specifiers_are_valid(const char *text)
{
    g_autoptr(GPtrArray) specifiers = ws_strings_split(text, ",");
    WS_EACH (char, specifier, specifiers)
        if (*g_strstrip(specifier) && !specifier_is_valid(specifier))
            return false;
    return true;
}

static bool read_extras(WsRequirement *requirement, const char *text)
{
    g_autoptr(GPtrArray) extras = ws_strings_split(text, ",");
    WS_EACH (char, extra, extras) {
        if (!ws_project_is_valid(g_strstrip(extra)))
            return false;
        g_ptr_array_add(requirement->extras, ws_project_normalize(extra));
    }
    return true;
}

WsRequirement *ws_requirement_parse(const char *text)
{
    enum {
        PROJECT = 1,
        EXTRAS,
        URL,
        SPECIFIERS,
        MARKER
    };
    g_auto(GStrv) group =
        ws_text_capture("\\s*([\\w.-]++)\\s*+(?:\\[\\s*+([^]]*+)\\])?\\s*+"
                        "(?:(@\\s*\\S++)|(?|\\(([^;()]*+)\\)|([^;()]*+)))\\s*+(;.*)?",
                        text);
    if (!group)
        return NULL;
    g_autoptr(WsRequirement) requirement = g_new0(WsRequirement, 1);
    requirement->project = ws_project_normalize(group[PROJECT]);
    requirement->extras = ws_strings_new();
    requirement->marker = *group[MARKER] ? g_strdup(group[MARKER] + 1) : NULL;
    requirement->is_url = *group[URL];
    requirement->versions = g_strdup(group[requirement->is_url ? URL : SPECIFIERS]);
    bool is_valid = ws_project_is_valid(group[PROJECT]) &&
                    read_extras(requirement, group[EXTRAS]) &&
                    ws_specifiers_are_valid(group[SPECIFIERS]) &&
                    !ws_text_matches("(.*,)?\\s*+,.*", group[SPECIFIERS]) &&
                    (!requirement->marker || marker_is_valid(requirement->marker));
    return is_valid ? g_steal_pointer(&requirement) : NULL;
}

static char *remove_spaces(const char *text)
{
    GString *dense = g_string_new(text);
    g_string_replace(dense, " ", "", 0);
    return g_string_free(dense, false);
}

char *ws_specifiers_normalize(const char *text)
{
    g_autofree char *dense = remove_spaces(text);
    g_autoptr(GPtrArray) items = ws_strings_split(dense, ",");
    ws_strings_sort(items);
    return ws_strings_join(items, ",");
}

char *ws_requirement_normalize(const WsRequirement *requirement)
{
    g_autofree char *listed = ws_strings_join(requirement->extras, ",");
    g_autofree char *extras = ws_specifiers_normalize(listed);
    g_autofree char *versions = ws_specifiers_normalize(requirement->versions);
    g_autofree char *marker = g_strdelimit(remove_spaces(requirement->marker), "'", '"');
    g_autofree char *project = g_strdelimit(g_strdup(requirement->project), "_", '-');
    return g_strconcat(project, *extras ? "[" : "", extras, *extras ? "]" : "", versions,
                       *marker ? ";" : "", marker, NULL);
}

void ws_requirement_free(WsRequirement *requirement)
{
    if (!requirement)
        return;
    g_free(requirement->project);
    g_ptr_array_unref(requirement->extras);
    g_free(requirement->versions);
    g_free(requirement->marker);
    g_free(requirement);
}
