/* The planned binaries, as operations for the executor; and notes on what is kept or left out. */
#include "change/repair/steps.h"

#include "platform/target.h"

/* It searches sys.path, since --user and --target install elsewhere than sysconfig says. An ignored
 * signal stays ignored across exec, and Python ignores these two. */
#define LAUNCHER                                              \
    "#!python\n"                                              \
    "import os\n"                                             \
    "import signal\n"                                         \
    "import sys\n"                                            \
    "\n"                                                      \
    "PROGRAM = b\"%s\"\n"                                     \
    "\n"                                                      \
    "for folder in sys.path:\n"                               \
    "    path = os.path.join(os.fsencode(folder), PROGRAM)\n" \
    "    if os.path.isfile(path):\n"                          \
    "        signal.signal(signal.SIGPIPE, signal.SIG_DFL)\n" \
    "        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n" \
    "        os.execv(path, sys.argv)\n"                      \
    "sys.exit(os.fsdecode(PROGRAM) + \" is not on Python's path\")\n"

/* `planned` is NULL for a static program, which can only be stripped. */
static void set_edits(const WsRepair *repair, const WsPlanned *planned, WsOperation *operation)
{
    operation->strips = repair->in.options->strip || repair->in.options->strip_debug;
    operation->relink = planned ? ws_relink_ref(planned->relink) : NULL;
}

static void add_alias(WsOperation *add, const char *alias)
{
    g_autofree char *own = ws_library_unhashed(add->member);
    g_autofree char *other = ws_library_unhashed(alias);
    if (!g_str_equal(own, other))
        ws_strings_add_once(add->provenance.aliases, other);
}

/* libfoo-*, which was meant for libfoo-extra.so, matches libfoo-1a2b3c4d.so too. */
static void add_if_unmatched(WsOperation *add, const char *pattern)
{
    g_autofree char *unhashed = ws_library_unhashed(add->member);
    if (ws_library_matches(pattern, add->member) && !ws_library_matches(pattern, unhashed))
        ws_strings_add_once(add->provenance.unmatched, pattern);
}

/* What a later repair cannot tell from the file: libopenblas.so.0 is bundled as
 * libopenblasp-r0-1a2b3c4d.3.21.so, which is then its SONAME too. */
static void note_names(const WsRepair *repair, const WsObject *source, WsOperation *add)
{
    add_alias(add, ws_object_soname(source));
    WS_EACH (const WsPlanned, dependent, repair->planned)
        WS_EACH (const WsDependency, dependency, dependent->dependencies)
            if (ws_dependency_found(dependency) == source && !dependency->is_dlopen)
                add_alias(add, dependency->name);
    const WsObject *predecessor = ws_predecessor(repair, source);
    g_autoptr(GPtrArray) inherited =
        ws_sbom_notes(repair->sbom, predecessor ? predecessor->member_name : NULL, WS_SBOM_ALIAS);
    WS_EACH (const char, alias, inherited)
        add_alias(add, alias);

    WS_EACH (const char, pattern, repair->in.options->drop)
        add_if_unmatched(add, pattern);
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (given->pattern && given->object != source)
            add_if_unmatched(add, given->pattern);
}

/* Below --sysroot as it was typed. */
static char *spell_source(const WsRepair *repair, const char *path)
{
    const char *sysroot = repair->in.options->sysroot;
    const char *below = sysroot ? ws_sysroot_within(repair->in.sysroot, path) : NULL;
    return below ? g_build_filename(sysroot, below, NULL) : g_strdup(path);
}

static WsOperation *bundle(const WsRepair *repair, const WsPlanned *planned, const char *name)
{
    const WsObject *source = planned->object;
    const char *displaced = NULL;
    WS_EACH_IN_ARRAY (const WsGiven, given, repair->given)
        if (!displaced && given->object == source && given->pattern)
            displaced = given->displaced;
    const WsMapEntry *parent = planned->entry->parent;
    const WsPlanned *dependent = parent ? ws_planned(repair, parent->object) : NULL;
    g_autofree char *old =
        displaced && !g_str_equal(displaced, name) ? spell_source(repair, displaced) : NULL;
    g_autofree char *reason = old ? g_strconcat("instead of ", old, NULL)
                              : dependent
                                  ? g_strconcat("for ", ws_path_base(dependent->member_name), NULL)
                                  : g_strdup("");

    const char *verb = displaced || ws_wheel_find(repair->in.wheel, name) ? "replace" : "bundle";
    WsOperation *add = ws_plan_add(repair->plan, WS_OP_ADD, verb, name, "%s", reason);
    add->provenance.path = ws_source_path(source);
    add->source = source->wheel ? g_strdup(ws_content_path(source->wheel->zip->content))
                                : spell_source(repair, source->path);
    g_autofree char *folder =
        source->wheel ? g_strdup(add->source) : g_path_get_dirname(add->source);
    add->brief = displaced ? NULL : g_strconcat("from ", folder, NULL);
    add->content = ws_content_ref(source->content);
    add->binary = ws_binary_ref(source->binary);
    add->is_executable = true;
    add->provenance.donor = source->wheel;
    add->provenance.original =
        source->wheel ? ws_wheel_find(source->wheel, source->member_name) : NULL;
    add->provenance.sha256 = source->sha256;
    set_edits(repair, planned, add);
    return add;
}

static void move(const WsRepair *repair, const char *old_name, const char *new_name)
{
    if (ws_scheme_of(old_name, NULL) != WS_SCHEME_SCRIPTS) {
        ws_plan_add(repair->plan, WS_OP_MOVE, "rename", old_name,
                    "to %s, as its dependencies have changed", new_name)
            ->destination = g_strdup(new_name);
        return;
    }
    WsOperation *program =
        ws_plan_add(repair->plan, WS_OP_MOVE, "move", old_name, "behind a launcher, %s", old_name);
    program->destination = g_strdup(new_name);
    g_autofree char *literal = g_strescape(new_name, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, LAUNCHER, literal);
    WsOperation *launcher = ws_plan_add(repair->plan, WS_OP_ADD, NULL, old_name, NULL);
    launcher->content = ws_content_take_string(text);
    launcher->is_executable = program->is_executable = true;
}

static void edit(const WsRepair *repair, const WsPlanned *planned, const char *name)
{
    set_edits(repair, planned, ws_plan_add(repair->plan, WS_OP_EDIT, "edit", name, NULL));
}

static void take_out(const WsRepair *repair, WsObject *member)
{
    const WsObject *successor = ws_successor(repair, member);
    const WsPlanned *heir = ws_planned(repair, successor);
    const char *name = member->member_name;
    if (successor && ws_is_from_companion(repair, successor))
        ws_plan_add(repair->plan, WS_OP_REMOVE, "unbundle", name, "%s %s has it",
                    successor->wheel->name->project, successor->wheel->name->version);
    else if (heir)
        ws_plan_add(repair->plan, WS_OP_REMOVE, "remove", name, "replaced by %s",
                    heir->member_name);
    else
        ws_plan_add(repair->plan, WS_OP_REMOVE, successor ? "remove" : "drop", name, "%s",
                    successor ? "nothing needs it now" : "");
}

/* NULL if there is nothing to tell. */
static const char *name_provider(const WsDependency *dependency)
{
    switch (dependency->kind) {
    case WS_DEPENDENCY_PROVIDED:
        return dependency->how;
    case WS_DEPENDENCY_HOST:
        return "the user's system, whose drivers it must match";
    case WS_DEPENDENCY_EXCLUDED:
        return "the user's system";
    case WS_DEPENDENCY_DROPPED:
        return ws_library_is_python(dependency->name) ? "the interpreter" : NULL;
    default:
        return NULL;
    }
}

/* Python code that loads such a member first would have made the loader take it. */
static void note_passed_over(const WsRepair *repair, const WsDependency *dependency,
                             GHashTable *told)
{
    g_autoptr(GPtrArray) namesakes = ws_tree_find_anywhere(repair->tree, dependency->name, false);
    WS_EACH (const WsObject, member, namesakes)
        if (g_str_equal(ws_path_base(member->path), dependency->name) &&
            member->wheel == repair->in.wheel && ws_planned(repair, member) &&
            g_hash_table_add(told, member->member_name))
            ws_plan_note(repair->plan, "keep", member->member_name,
                         "the loader finds %s instead; if Python loads this copy first, name it in "
                         "--preload",
                         ws_object_label(dependency->target));
}

static void note_dependency(const WsRepair *repair, const WsDependency *dependency,
                            GHashTable *told)
{
    const char *provider = name_provider(dependency);
    bool is_member = dependency->target && !ws_is_source(repair, dependency->target);
    if (provider && g_hash_table_add(told, dependency->name))
        ws_plan_note(repair->plan, "leave", NULL, "%s to %s", dependency->name, provider);
    else if (dependency->kind == WS_DEPENDENCY_DROPPED && !is_member &&
             g_hash_table_add(told, dependency->name))
        ws_plan_note(repair->plan, "drop", NULL, "%s", dependency->name);
    else if (ws_dependency_found(dependency) && !is_member)
        note_passed_over(repair, dependency, told);
}

void ws_append_operations(const WsRepair *repair)
{
    g_autoptr(GHashTable) bundled = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsPlanned, planned, repair->planned) {
        if (planned->is_bundled && g_hash_table_add(bundled, planned->member_name))
            note_names(repair, planned->object, bundle(repair, planned, planned->member_name));
        WS_EACH (char, name, planned->more_names)
            if (g_hash_table_add(bundled, name))
                bundle(repair, planned, name);
    }
    WS_EACH (WsObject, object, repair->tree->objects) {
        const WsPlanned *planned = ws_planned(repair, object);
        if (planned && !ws_planned_stays(planned))
            move(repair, object->member_name, planned->member_name);
        if (planned)
            edit(repair, planned, planned->member_name);
    }
    WS_EACH (const WsMember, member, repair->in.wheel->members)
        if (ws_platform_runs(repair->in.platform, member->binary) && !member->binary->is_dynamic)
            edit(repair, NULL, member->name);
    WS_EACH (WsObject, object, repair->tree->objects)
        if (!ws_planned(repair, object) && !g_hash_table_contains(bundled, object->member_name))
            take_out(repair, object);

    g_autoptr(GHashTable) told = g_hash_table_new(ws_hash_text, g_str_equal);
    WS_EACH (const WsPlanned, planned, repair->planned)
        WS_EACH (const WsDependency, dependency, planned->dependencies)
            note_dependency(repair, dependency, told);
}
