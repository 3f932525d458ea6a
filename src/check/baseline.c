/* Rules about the users of the last release whom this one leaves out. Only file names count. */
#include "check/audit.h"

#define LAST_MINOR 40U

/* A kind of user that a wheel of the baseline served. */
typedef struct {
    const WsReleaseFile *wheel;
    const WsSystem *system;
    char kind[8]; /* of Python: "cp" */
    guint minor;  /* 0 for any */
    bool is_free_threaded;
} User;

/* The Pythons that a wheel for later ones too is followed through: those that the release names,
 * and one more. */
static void find_span(const GPtrArray *files, guint *first, guint *last)
{
    *first = LAST_MINOR;
    *last = 0;
    WS_EACH (const WsReleaseFile, file, files)
        WS_EACH (const char, tag, file->name->tags[WS_TAG_PYTHON]) {
            guint minor = ws_tag_python_minor(tag);
            *first = minor ? MIN(*first, minor) : *first;
            *last = minor ? MAX(*last, MIN(minor, LAST_MINOR) + 1) : *last;
        }
}

static void add_systems(GArray *users, User user)
{
    WS_EACH_IN_ARRAY (const WsSystem, system, user.wheel->systems) {
        user.system = system;
        g_array_append_val(users, user);
    }
}

/* Those whose Python Requires-Python has given up are left out: a project does that on purpose. */
static void add_users(GArray *users, const WsReleaseFile *wheel, const WsAudit *audit)
{
    WS_EACH (const char, tag, wheel->name->tags[WS_TAG_PYTHON]) {
        guint own = ws_tag_python_minor(tag);
        if (own > LAST_MINOR || (own == 0 && !g_str_equal(tag, "py3")))
            continue;
        User user = {wheel};
        g_snprintf(user.kind, sizeof user.kind, "%.*s", (int)strcspn(tag, "0123456789"),
                   g_str_has_prefix(tag, "py") ? "cp" : tag);
        user.is_free_threaded = !ws_name_suits(wheel->name, user.kind, own, false);
        guint first = own, last = own;
        if (ws_name_is_open_ended(wheel->name, tag))
            find_span(audit->in.release->files, &first, &last);
        /* So that a release of py3 wheels has a user too, whatever Requires-Python is. */
        if (first > last)
            add_systems(users, user);
        for (user.minor = own ? own : first; user.minor <= MAX(last, own); user.minor++)
            if (ws_python_is_allowed(audit->in.file->requires_python, user.minor, false))
                add_systems(users, user);
    }
}

/* Lends the oldest system on which the wheel serves this user; or NULL. */
static const WsSystem *find_system(const WsReleaseFile *wheel, const User *user)
{
    WS_EACH_IN_ARRAY (const WsSystem, system, wheel->systems)
        if ((g_str_equal(system->system, user->system->system) ||
             g_str_equal(system->tag, "any")) &&
            (!user->minor ||
             ws_name_suits(wheel->name, user->kind, user->minor, user->is_free_threaded)))
            return system;
    return NULL;
}

/* Lends the one of `wheels` that asks the least of this user's system; or NULL. */
static const WsReleaseFile *find_wheel(const GPtrArray *wheels, const User *user)
{
    const WsReleaseFile *best = NULL;
    const char *least = NULL;
    WS_EACH (const WsReleaseFile, wheel, wheels) {
        const WsSystem *system = find_system(wheel, user);
        if (system && (!best || ws_text_compare_versions(system->minimum, least) < 0)) {
            best = wheel;
            least = system->minimum;
        }
    }
    return best;
}

/* Those without a wheel get the sdist, so that answers for the release; or else the first file. */
static const WsReleaseFile *find_reporting_file(const GPtrArray *files)
{
    WS_EACH (const WsReleaseFile, file, files)
        if (file->is_sdist)
            return file;
    return files->pdata[0];
}

static bool has_python(const GPtrArray *wheels, const User *user)
{
    WS_EACH (const WsReleaseFile, wheel, wheels)
        if (ws_name_suits(wheel->name, user->kind, user->minor, user->is_free_threaded))
            return true;
    return false;
}

/* In the widest terms that are true, so that one cause gives one message. */
static char *describe_loss(const GPtrArray *wheels, const User *user)
{
    const char *system = user->system->system;
    if (!find_wheel(wheels, &(User){.system = user->system}))
        return g_strdup(system);
    bool is_elsewhere = has_python(wheels, user);
    return g_strdup_printf("%s3%u%s%s%s", user->kind, user->minor,
                           user->is_free_threaded ? "t" : "", is_elsewhere ? " on " : "",
                           is_elsewhere ? system : "");
}

static void report_losses(WsAudit *audit, const WsReleaseFile *old)
{
    const GPtrArray *files = audit->in.release->files;
    g_autoptr(GArray) users = ws_array_new(sizeof(User), NULL);
    add_users(users, old, audit);
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL); /* its first Python speaks for it */
    g_autoptr(GPtrArray) losses = ws_strings_new();
    WS_EACH_IN_ARRAY (const User, user, users)
        if (!find_wheel(files, user) && g_hash_table_add(lost, (WsSystem *)user->system))
            g_ptr_array_add(losses, describe_loss(files, user));
    ws_strings_remove_repeats(losses);
    WS_EACH (const char, loss, losses)
        ws_report(audit, old->file_name, "the release has no wheel for %s", loss);
    if (old->is_sdist && !audit->in.file->is_sdist)
        ws_report(audit, old->file_name, "the release has no sdist");
}

static void find_losses(WsAudit *audit)
{
    const WsReleaseFile *file = audit->in.file;
    if (!audit->in.release->baseline || file != find_reporting_file(audit->in.release->files))
        return;
    if (audit->in.release->baseline->len == 0)
        ws_report_as(audit, WS_SEVERITY_NOTE, NULL,
                     "this was not checked, since --baseline has no file of %s",
                     file->name->project);
    WS_EACH (const WsReleaseFile, old, audit->in.release->baseline)
        report_losses(audit, old);
}

const WsRule ws_rule_platform_missing = {
    "platform-missing",
    WS_SEVERITY_WARNING,
    "A platform of the last release has no wheel",
    "The --baseline release had a wheel for a system, architecture and Python that this release "
    "has none for, so pip there builds from source or installs the old version. A Python that "
    "Requires-Python now excludes does not count. The finding names the old file, and is reported "
    "on the sdist, or else on the first wheel.",
    "look for the job that failed or was not collected; if this is intended, --ignore "
    "'platform-missing:GLOB' waives it by the old file's name",
    find_losses,
    WS_RULE_COMPARES,
};

static bool has_risen(const WsReleaseFile *wheel, const WsSystem *old)
{
    WS_EACH_IN_ARRAY (const WsSystem, system, wheel->systems)
        if (g_str_equal(system->system, old->system) &&
            ws_text_compare_versions(system->minimum, old->minimum) > 0)
            return true;
    return false;
}

static void find_rises(WsAudit *audit)
{
    const WsReleaseFile *file = audit->in.file;
    if (!audit->in.release->baseline)
        return;
    g_autoptr(GArray) users = ws_array_new(sizeof(User), NULL);
    WS_EACH (const WsReleaseFile, old, audit->in.release->baseline)
        WS_EACH_IN_ARRAY (const WsSystem, system, old->systems)
            if (has_risen(file, system))
                add_users(users, old, audit);
    g_autoptr(GPtrArray) rises = ws_strings_new();
    WS_EACH_IN_ARRAY (const User, user, users)
        if (has_risen(file, user->system) && find_wheel(audit->in.release->files, user) == file)
            ws_strings_add(rises, "the minimum for %s has risen from %s to %s since version %s",
                           user->system->system, user->system->minimum,
                           find_system(file, user)->minimum, user->wheel->version);
    ws_strings_remove_repeats(rises);
    WS_EACH (const char, rise, rises)
        ws_report(audit, NULL, "%s", rise);
}

const WsRule ws_rule_minimum_raised = {
    "minimum-raised",
    WS_SEVERITY_WARNING,
    "The release needs a newer system than the last one",
    "For some architecture and Python, the oldest glibc, musl, macOS, iOS or Android that the tags "
    "allow is newer than in --baseline. A new build image or runner does that silently, and users "
    "of the systems in between lose their wheel.",
    "build in the old image or set MACOSX_DEPLOYMENT_TARGET; if this is intended, --ignore "
    "minimum-raised",
    find_rises,
    WS_RULE_COMPARES,
};
