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

void ws_layout_leave_purelib(const WsRepair *repair)
{
    const WsWheel *wheel = repair->wheel;
    const char *is_purelib = ws_headers_get(wheel->wheel_file, "Root-Is-Purelib");
    if (is_purelib && g_ascii_strcasecmp(is_purelib, "true") == 0)
        ws_plan_set_field(repair->steps, ws_wheel_find_info(wheel, "WHEEL")->name,
                          "Root-Is-Purelib", "false");
    if (!has_binary_in_purelib(repair))
        return;
    /* All of it moves, so that no package is split between two folders. */
    WS_EACH (const WsMember, member, wheel->members) {
        const char *rest = NULL;
        if (ws_scheme_of(member->name, &rest) == WS_SCHEME_PURELIB)
            ws_plan_add(repair->steps, WS_OP_MOVE, member->binary ? "move" : NULL, member->name,
                        "out of purelib, with all that was there")
                ->destination = g_strdup(rest);
    }
}

void ws_layout_move_script(const WsRepair *repair, const char *old_name, const char *new_name)
{
    WsOperation *move =
        ws_plan_add(repair->steps, WS_OP_MOVE, "move", old_name, "behind a launcher, %s", old_name);
    move->destination = g_strdup(new_name);
    g_autofree char *literal = g_strescape(new_name, NULL);
    GString *text = g_string_new(NULL);
    g_string_printf(text, LAUNCHER, literal);
    WsOperation *launcher = ws_plan_add(repair->steps, WS_OP_ADD, NULL, old_name, "%s", "");
    launcher->content = ws_content_take_string(text);
    launcher->is_executable = move->is_executable = true;
}
