/* Finds the options and variables that have no effect, and reports them as `option-unused`. A guard
 * or a waiver that meets nothing has had its effect. What a planner leaves unused, it reports. */
#include "command/config.h"
#include "command/jobs.h"
#include "command/settings/layer.h"
#include "platform/library.h"
#include "wheel/requirement.h"
#include "wheel/version.h"

bool ws_report_stray_variables(const GPtrArray *names, const WsSettings *settings, WsPlan *plan,
                               GError **error)
{
    WS_EACH (const char, name, names) {
        g_autofree char *typed = g_ascii_strdown(name + strlen(WS_VARIABLE_PREFIX), -1);
        const char *nearest = ws_option_suggest(g_strdelimit(typed, "_", '-'), WS_EVERY_COMMAND);
        const WsOption *option = nearest ? ws_option_find(nearest) : NULL;
        if (!option || option->is_flag_only) {
            /* Scripts keep the version to install in WHEELSEAL_VERSION. */
            ws_plan_report_as(plan, &ws_rule_option_unused,
                              g_str_equal(typed, "version") ? WS_SEVERITY_NOTE
                                                            : WS_SEVERITY_WARNING,
                              NULL, "the variable %s sets no option", name);
            continue;
        }
        g_autofree char *meant = ws_option_variable(option);
        g_autoptr(GString) letters = g_string_new(typed);
        g_autoptr(GString) meant_letters = g_string_new(nearest);
        g_string_replace(letters, "-", "", 0);
        g_string_replace(meant_letters, "-", "", 0);
        if (settings->in_place || g_string_equal(letters, meant_letters))
            return ws_fail(error, WS_ERROR_USAGE,
                           "the variable %s sets no option; did you mean %s?", name, meant);
        ws_plan_report(plan, &ws_rule_option_unused, NULL,
                       "the variable %s sets no option; did you mean %s?", name, meant);
    }
    return true;
}

static bool is_option(const WsAssignment *assignment, const char *pattern)
{
    return ws_text_matches(pattern, assignment->option->name);
}

/* A recipe serves many runs, so what one of them leaves unused is only a note. */
static void report(const WsJob *job, const WsAssignment *assignment, bool is_mistake,
                   const char *reason)
{
    bool is_flag = assignment->option->kind == WS_OPTION_FLAG;
    if (ws_option_is_off(assignment->option, assignment->value) ||
        assignment->source == WS_SOURCE_COMMON_VARIABLE)
        return;
    bool warns = is_mistake && assignment->source == WS_SOURCE_TYPED;
    ws_plan_report_as(job->result->plan, &ws_rule_option_unused,
                      warns ? WS_SEVERITY_WARNING : WS_SEVERITY_NOTE, NULL,
                      "%s%s%s has no effect, since %s", assignment->origin, is_flag ? "" : " ",
                      is_flag ? "" : assignment->value, reason);
}

/* Of several wheels, another may need what this one does not. */
static bool is_only_wheel(const WsJob *job)
{
    return job->session->wheel_count == 1;
}

/* Why the other options leave this one nothing to do; or NULL. */
static const char *find_overruled(const WsAssignment *assignment, const WsSettings *settings)
{
    const WsRepairOptions *options = &settings->repair;
    if (is_option(assignment, "strip-program") && !options->strip && !options->strip_debug &&
        !settings->shrink.split_debug)
        return "neither --strip nor --strip-debug is given";
    if (is_option(assignment, "cache-size") && !settings->cache_dir)
        return "--cache-dir is not given";
    if (is_option(assignment, "strip-debug") && options->strip)
        return "--strip removes all symbols";
    if (is_option(assignment, "only-plat") && g_str_equal(options->plat, "auto"))
        return "--plat names no tag";
    if (is_option(assignment, "only-plat") && options->no_update_tags)
        return "--no-update-tags keeps the tags";
    if (is_option(assignment, "ld-library-path") && (options->ldpaths || options->sysroot))
        return "--ldpaths or --sysroot is given";
    return NULL;
}

static bool has_preloaded(const GPtrArray *wheels, char *pattern)
{
    g_autoptr(GPtrArray) patterns = g_ptr_array_new();
    g_ptr_array_add(patterns, pattern);
    WS_EACH (const WsWheel, wheel, wheels)
        WS_EACH (const WsMember, member, wheel->members)
            if (member->binary && member->binary->kind == WS_BINARY_LIBRARY &&
                (ws_glob_matches(pattern, member->name) ||
                 ws_library_match(patterns, ws_path_base(member->name), member->binary)))
                return true;
    return false;
}

/* Adds the projects that a wheel requires, and the libraries that it needs, to a set. */
static void add_needs(GHashTable *needs, const WsWheel *wheel)
{
    g_autoptr(GPtrArray) values = ws_headers_get_all(wheel->metadata, "Requires-Dist");
    WS_EACH (const char, value, values) {
        g_autoptr(WsRequirement) requirement = ws_requirement_parse(value);
        if (requirement)
            g_hash_table_add(needs, g_strdup(requirement->project));
    }
    WS_EACH (const WsMember, member, wheel->members)
        for (guint i = 0; member->binary && i < member->binary->needed->len; i++)
            g_hash_table_add(needs, g_strdup(member->binary->needed->pdata[i]));
}

static bool is_needed(const WsWheel *companion, const GPtrArray *wheels)
{
    g_autoptr(GHashTable) needs = ws_table_new(NULL);
    WS_EACH (const WsWheel, wheel, wheels)
        if (wheel != companion)
            add_needs(needs, wheel);
    WS_EACH (const WsMember, member, companion->members)
        if (member->binary &&
            (g_hash_table_contains(needs, ws_path_base(member->name)) ||
             (member->binary->soname && g_hash_table_contains(needs, member->binary->soname))))
            return true;
    g_autofree char *project = ws_project_normalize(companion->name->project);
    return g_hash_table_contains(needs, project);
}

/* One wheel that is needed justifies a pattern. */
static bool names_needed_wheel(const WsJob *job, const char *pattern, const GPtrArray *wheels)
{
    g_autoptr(GPtrArray) paths = ws_strings_new();
    ws_pattern_expand(pattern, paths, NULL);
    WS_EACH (const char, path, paths) {
        const WsWheel *companion = g_hash_table_lookup(job->session->companions, path);
        if (companion && is_needed(companion, wheels))
            return true;
    }
    return false;
}

bool ws_job_report_unused(WsJob *job, const WsWheel *wheel, GError **error)
{
    const GPtrArray *companions = ws_job_companions(job, wheel, error);
    if (!companions)
        return false;
    g_autoptr(GPtrArray) wheels = g_ptr_array_copy((GPtrArray *)companions, NULL, NULL);
    g_ptr_array_add(wheels, (WsWheel *)wheel);
    /* One command line often serves the wheels of every system, and is written for Linux's. */
    bool is_mistake = is_only_wheel(job) && ws_wheel_platform(wheel).arch;
    WS_EACH (const WsAssignment, assignment, job->settings->assignments) {
        const char *overruled = find_overruled(assignment, job->settings);
        if (overruled)
            report(job, assignment, true, overruled);
        else if (is_option(assignment, "preload") && !has_preloaded(wheels, assignment->value))
            report(job, assignment, is_mistake, "the pattern matches no library");
        else if (is_option(assignment, "with") &&
                 !names_needed_wheel(job, assignment->value, wheels))
            report(job, assignment, is_mistake,
                   "nothing requires that project or needs its libraries");
    }
    return true;
}

void ws_job_report_unused_by_copy(WsJob *job)
{
    WS_EACH (const WsAssignment, assignment, job->settings->assignments) {
        /* These ask for a change to this wheel; the rest say how to treat any binaries. */
        bool is_order = is_option(
            assignment,
            "zip-compression-level|source-date-epoch|add-lib|replace|drop|(remove-)?rpath|"
            "bundle-from|unbundle");
        if (is_order || (assignment->option->commands & ~(guint)WS_SHRINK) == WS_REPAIR)
            report(job, assignment, is_order && is_only_wheel(job),
                   "a pure wheel is copied as it is");
    }
}

void ws_job_report_unused_tags(WsJob *job, const WsWheelName *name)
{
    static const char *const options[] = {"python-tag", "abi-tag", "platform-tag"};
    WS_EACH (const WsAssignment, assignment, job->settings->assignments) {
        for (WsTagKind kind = 0; kind < WS_TAG_KINDS; kind++) {
            if (!is_option(assignment, options[kind]) || *assignment->value != '-')
                continue;
            g_autoptr(GPtrArray) tags = ws_strings_split(assignment->value + 1, ".");
            bool removes = false;
            WS_EACH (const char, tag, tags)
                removes |= ws_strings_contain(name->tags[kind], tag);
            if (!removes)
                report(job, assignment, is_only_wheel(job), "the wheel has no such tag");
        }
    }
}

static bool has_action(const WsPlan *plan, const char *verb)
{
    WS_EACH (const WsOperation, operation, plan->operations)
        if (g_strcmp0(operation->verb, verb) == 0)
            return true;
    return false;
}

void ws_job_report_unused_steps(WsJob *job)
{
    static const struct {
        const char *options, *verb, *reason;
    } steps[] = {
        {"prune-gpu", "prune", "the wheel's own binaries have no GPU code that can be removed"},
        {"compress-gpu", "compress",
         "no Linux binary of its own has CUDA code that would get smaller"},
        {"split-debug", "split", "no Linux binary has debug sections that can be split off"},
        {"strip|strip-debug", "strip", "no Linux binary has anything that can be stripped"},
        {"dedupe", "remove", "no Linux library is a duplicate that can be removed"},
    };
    WS_EACH (const WsAssignment, assignment, job->settings->assignments) {
        if (is_option(assignment, "cuda-arch") && !job->settings->shrink.prune_gpu)
            report(job, assignment, true, "--prune-gpu is not given");
        for (guint i = 0; i < G_N_ELEMENTS(steps); i++)
            if (is_option(assignment, steps[i].options) &&
                !has_action(job->result->plan, steps[i].verb))
                report(job, assignment, false, steps[i].reason);
    }
}

static bool has_folders(const WsSysroot *sysroot, const char *list)
{
    g_autoptr(GPtrArray) folders = ws_strings_split(list, ":");
    WS_EACH (const char, folder, folders) {
        g_autofree char *path = ws_sysroot_typed_path(sysroot, folder);
        g_autofree char *resolved = ws_sysroot_resolve(sysroot, path);
        if (resolved)
            return true;
    }
    return false;
}

/* Why the operations give an option nothing to act on; or NULL. */
static const char *find_idle(const WsAssignment *assignment, const WsPlan *plan)
{
    bool bundles = false, writes_path = false, clears = false, removes = false;
    WS_EACH (const WsOperation, operation, plan->operations) {
        bundles |= operation->provenance.path != NULL;
        writes_path |= operation->relink && operation->relink->search_path;
        clears |= operation->relink && operation->relink->clears_executable_stack;
        removes |= operation->kind == WS_OP_REMOVE;
    }
    if (!bundles && is_option(assignment, "hash-salt|lib-dir|lib-sdir"))
        return "no library is bundled";
    if (!writes_path && is_option(assignment, "runpath"))
        return "no search path is written";
    if (!clears && is_option(assignment, "clear-execstack"))
        return "no library asks for an executable stack";
    return !removes && is_option(assignment, "dedupe") ? "no two libraries are identical" : NULL;
}

void ws_job_report_unused_by_repair(WsJob *job, const WsSysroot *sysroot, const WsRepair *repair)
{
    WS_EACH (const WsAssignment, assignment, job->settings->assignments) {
        const char *idle = find_idle(assignment, job->result->plan);
        if (idle)
            report(job, assignment, false, idle);
        if (is_option(assignment, "library-path|ldpaths") &&
            !has_folders(sysroot, assignment->value))
            report(job, assignment, true, "there is no such folder");
        const GPtrArray *patterns = is_option(assignment, "exclude")
                                        ? job->settings->check.exclude
                                        : job->settings->repair.keep_name;
        WS_EACH (const char, pattern, patterns)
            if (is_option(assignment, "exclude|keep-name") && *pattern &&
                g_strcmp0(pattern, assignment->value) == 0 && !ws_repair_has_used(repair, pattern))
                report(job, assignment, is_only_wheel(job), "the pattern matches no library");
    }
}
