#include "change/repair/layout.h"

#include "platform/target.h"
#include "wheel/scheme.h"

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

static bool has_binary_in_purelib(const WsRepair *repair)
{
    WS_EACH (const WsMember, member, repair->wheel->members)
        if (ws_scheme_of(member->name, NULL) == WS_SCHEME_PURELIB &&
            ws_platform_runs(repair->platform, member->binary))
            return true;
    return false;
}

bool ws_layout_leave_purelib(const WsRepair *repair, GError **error)
{
    WsWheel *wheel = repair->wheel;
    const char *is_purelib = ws_headers_get(wheel->wheel_file, "Root-Is-Purelib");
    if (is_purelib && g_ascii_strcasecmp(is_purelib, "true") == 0)
        ws_headers_set(wheel->wheel_file, "Root-Is-Purelib", "false");
    if (!has_binary_in_purelib(repair))
        return true;
    /* All of it moves, so that no package is split between two folders. */
    WS_EACH (WsMember, member, wheel->members) {
        const char *rest = NULL;
        if (ws_scheme_of(member->name, &rest) != WS_SCHEME_PURELIB)
            continue;
        g_autofree char *name = g_strdup(rest);
        if (!ws_wheel_rename(wheel, member, name, error))
            return ws_label_refusal(error, &ws_rule_member_conflict);
        if (member->binary)
            ws_journal_add(repair->journal, "move", name,
                           "out of purelib, with all that was there");
    }
    return true;
}

bool ws_layout_move_script(const WsRepair *repair, WsMember *program, const char *new_name,
                           GError **error)
{
    g_autofree char *old_name = g_strdup(program->name);
    if (!ws_wheel_rename(repair->wheel, program, new_name, error))
        return ws_label_refusal(error, &ws_rule_member_conflict);
    g_autofree char *literal = g_strescape(new_name, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, LAUNCHER, literal);
    ws_wheel_put_text(repair->wheel, old_name, text);
    WsMember *launcher = ws_wheel_find(repair->wheel, old_name);
    launcher->is_executable = program->is_executable = true;
    launcher->time = program->time;
    ws_journal_add(repair->journal, "move", new_name, "behind a launcher, %s", old_name);
    return true;
}
