/* Moves binaries to where a relative search path can reach their libraries once they are installed.
 */
#pragma once

#include "change/repair/context.h"

/* purelib and platlib are different folders on some systems, and binaries belong in the second. */
void ws_layout_leave_purelib(const WsRepair *repair);

/* Moves a program out of .data/scripts, and puts a launcher in its place. */
void ws_layout_move_script(const WsRepair *repair, const char *old_name, const char *new_name);
