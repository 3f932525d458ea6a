/* Plans --remove, and then --add. */
#include "change/planners.h"
#include "change/sbom.h"
#include "wheel/open.h"
#include "wheel/scheme.h"
#include "wheel/version.h"

#define LARGEST_LAUNCHER_BYTES (32 * WS_KIB)

typedef struct {
    const WsWheel *wheel;
    const WsFilesRequest *request;
    WsPlan *plan;
    const char *data_folder; /* "demo-1.0.data", or NULL unless the wheel has just one */
    GHashTable *launchers; /* the WsMember of each program that has a launcher, to that launcher */
    GPtrArray *spared;     /* strings: what earlier repairs added */
    GHashTable *removed;   /* a set of WsMember */
} Planner;

typedef struct {
    const char *text;
    const char *below; /* a folder stands for all that it holds */
} Pattern;

static char *find_data_folder(const WsWheel *wheel)
{
    g_autofree char *folder = NULL;
    WS_EACH (const WsMember, member, wheel->members) {
        if (ws_scheme_of(member->name, NULL) == WS_SCHEME_ROOT)
            continue;
        if (!folder)
            folder = ws_path_top(member->name);
        else if (!ws_path_below(member->name, folder))
            return NULL;
    }
    return g_steal_pointer(&folder);
}

/* If the member of this name is a launcher, the program that it starts; else NULL. */
static WsMember *find_launched(const WsWheel *wheel, const char *name)
{
    const WsMember *script = ws_wheel_find(wheel, name);
    if (!script || ws_scheme_of(name, NULL) != WS_SCHEME_SCRIPTS)
        return NULL;
    g_autofree char *launched = ws_scheme_launched_name(wheel, name);
    WsMember *program = ws_wheel_find(wheel, launched);
    g_autofree char *text =
        program ? ws_wheel_read_text(wheel, script, LARGEST_LAUNCHER_BYTES, NULL) : NULL;
    return text && strstr(text, WS_LAUNCHED_FOLDER_SUFFIX) ? program : NULL;
}

static bool spells(const Pattern *pattern, const char *name)
{
    return g_str_equal(pattern->text, name) || ws_path_below(name, pattern->text);
}

static bool matches_name(const Pattern *pattern, const char *name)
{
    return ws_glob_matches(pattern->text, name) || ws_glob_matches(pattern->below, name);
}

static bool matches(const Pattern *pattern, const char *name)
{
    return spells(pattern, name) || matches_name(pattern, name);
}

/* pages/[id].js is the name of one file, and a pattern for others. */
static bool require_one_meaning(const WsWheel *wheel, const Pattern *pattern, GError **error)
{
    const char *spelled = NULL;
    const char *matched = NULL;
    WS_EACH (const WsMember, member, wheel->members)
        if (spells(pattern, member->name) != matches_name(pattern, member->name))
            *(spells(pattern, member->name) ? &spelled : &matched) = member->name;
    return !spelled || !matched ||
           ws_fail(error, WS_ERROR_USAGE,
                   "--remove %s is the name of %s, but as a pattern it matches %s; write [[] for a "
                   "literal bracket",
                   pattern->text, spelled, matched);
}

static bool remove_matches(const Planner *planner, const char *text, GError **error)
{
    g_autofree char *below = g_build_path("/", text, "*", NULL);
    Pattern pattern = {text, below};
    if (!require_one_meaning(planner->wheel, &pattern, error))
        return false;
    bool keeps = false;
    bool removes = false;
    WS_EACH (WsMember, member, planner->wheel->members) {
        const WsMember *launcher = g_hash_table_lookup(planner->launchers, member);
        bool must_go =
            g_str_equal(text, member->name) || (launcher && matches(&pattern, launcher->name));
        bool is_matched = must_go || matches(&pattern, member->name);
        const char *moved = NULL;
        if (!is_matched &&
            !(planner->request->is_for_repair &&
              ws_scheme_of(member->name, &moved) == WS_SCHEME_PURELIB && matches(&pattern, moved)))
            continue;
        if (!must_go && (launcher || ws_strings_contain(planner->spared, member->name))) {
            keeps = true;
            ws_plan_note(planner->plan, "keep", member->name,
                         "added by a repair, so --remove needs its full name");
        } else {
            removes = true;
            if (g_hash_table_add(planner->removed, member))
                ws_plan_add(planner->plan, WS_OP_REMOVE, "remove", member->name, "%s",
                            is_matched ? "" : "the pattern matches its installed name");
        }
    }
    if (!removes)
        ws_plan_report(planner->plan, &ws_rule_option_unused, NULL, "--remove %s %s", text,
                       keeps ? "matches only files that a repair added, which are kept; use "
                               "--drop, or the file's full name"
                             : "matches no member");
    return true;
}

/* Which member a name of --add stands for. The project's .dist-info and .data are the wheel's,
 * whatever version is typed, and a file of .data/purelib is at the root once it has moved there. */
static char *resolve_name(const Planner *planner, const char *name)
{
    const WsWheel *wheel = planner->wheel;
    g_autofree char *top = ws_path_top(name);
    const char *own = ws_glob_matches("*-*.dist-info", top) ? wheel->dist_info
                      : ws_glob_matches("*-*.data", top)    ? planner->data_folder
                                                            : NULL;
    g_autofree char *typed = g_strndup(top, strcspn(top, "-"));
    g_autofree char *typed_project = ws_project_normalize(typed);
    g_autofree char *project = ws_project_normalize(wheel->name->project);
    g_autofree char *respelled = g_strconcat(own && g_str_equal(typed_project, project) ? own : top,
                                             name + strlen(top), NULL);
    const char *rest = NULL;
    bool has_moved = ws_scheme_of(respelled, &rest) == WS_SCHEME_PURELIB &&
                     !ws_wheel_find(wheel, respelled) && ws_wheel_find(wheel, rest);
    return g_strdup(has_moved ? rest : respelled);
}

/* As with cp, a file keeps its own name if `place` is written as a folder. */
static bool collect(const WsFilesRequest *request, WsWheel *files, const char *path,
                    const char *place, GError **error)
{
    g_autofree char *name = ws_path_normalize(place);
    if (!name || *name == '/')
        return ws_fail(error, WS_ERROR_USAGE,
                       "%s is not within the wheel; give a name such as pkg/data.txt", place);
    g_autofree char *prefix = g_strconcat(name, *name ? "/" : "", NULL);
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return ws_wheel_add_folder(files, path, prefix, request->wheel_dir, request->input, error);
    g_autofree char *within = g_strconcat(prefix, ws_path_base(path), NULL);
    return ws_wheel_add_file(files, path, *name && !g_str_has_suffix(place, "/") ? name : within,
                             error);
}

/* A new program takes the place of a launcher, and so of the program behind it. */
static void remove_launched(const Planner *planner, const char *name, const WsContent *content)
{
    WsMember *program = find_launched(planner->wheel, name);
    char magic[WS_BINARY_MAGIC_BYTES];
    if (program && ws_content_read(content, 0, magic, sizeof magic, NULL) &&
        ws_binary_identify(magic, sizeof magic) == WS_OS_LINUX &&
        g_hash_table_add(planner->removed, program))
        ws_plan_add(planner->plan, WS_OP_REMOVE, "remove", program->name, "%s is added again",
                    name);
}

static bool add_files(const Planner *planner, const char *pair, GError **error)
{
    const char *place = NULL;
    g_autofree char *path = ws_text_split_pair(pair, &place);
    g_autoptr(WsWheel) files = ws_wheel_new();
    if (!collect(planner->request, files, path, place, error)) {
        g_prefix_error(error, "--add: ");
        return ws_label_refusal(error, &ws_rule_file_unsupported);
    }
    if (files->members->len == 0)
        ws_plan_report(planner->plan, &ws_rule_option_unused, NULL, "--add finds no file in %s",
                       path);
    WS_EACH (const WsMember, file, files->members) {
        g_autofree char *name = resolve_name(planner, file->name);
        remove_launched(planner, name, file->content);
        WsMember *old = ws_wheel_find(planner->wheel, name);
        bool replaces = old && !g_hash_table_contains(planner->removed, old);
        WsOperation *add =
            ws_plan_add(planner->plan, WS_OP_ADD, replaces ? "replace" : "add", name, NULL);
        add->source = g_strdup(path);
        add->content = ws_content_ref(file->content);
        add->is_executable = file->is_executable;
        add->is_placed = true;
    }
    return true;
}

static int compare_kinds(const void *a, const void *b)
{
    return WS_COMPARE((*(const WsOperation *const *)a)->kind == WS_OP_ADD,
                      (*(const WsOperation *const *)b)->kind == WS_OP_ADD);
}

bool ws_plan_files(const WsWheel *wheel, const WsFilesRequest *request, WsPlan *plan,
                   GError **error)
{
    const WsFileOptions *options = request->options;
    if (options->add->len + options->remove->len == 0)
        return true;
    g_autofree char *data_folder = find_data_folder(wheel);
    g_autoptr(GHashTable) launchers = g_hash_table_new(NULL, NULL);
    WS_EACH (WsMember, member, wheel->members) {
        WsMember *program = find_launched(wheel, member->name);
        if (program)
            g_hash_table_insert(launchers, program, member);
    }
    g_autoptr(GPtrArray) spared =
        request->is_for_repair ? ws_sbom_list_members(wheel) : ws_strings_new();
    g_autoptr(GHashTable) removed = g_hash_table_new(NULL, NULL);
    Planner planner = {wheel, request, plan, data_folder, launchers, spared, removed};
    WS_EACH (const char, glob, options->remove)
        if (!remove_matches(&planner, glob, error))
            return false;
    WS_EACH (const char, pair, options->add)
        if (!add_files(&planner, pair, error))
            return false;
    /* The program behind a launcher may be among the added files, so it too goes before any. */
    g_assert(plan->executed == 0);
    g_ptr_array_sort(plan->operations, compare_kinds);
    return true;
}
