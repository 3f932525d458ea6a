/* --strip, --strip-debug and --split-debug, by the target's own strip. */
#pragma once

#include "base/content.h"
#include "binary/binary.h"
#include "change/options.h"

/* Has the file anything that the options ask to remove? */
bool ws_strip_has_work(const WsRepairOptions *options, const WsBinary *binary);

/* The program's output, which the caller must verify. Without --strip, only the debug sections go.
 * Unless `debug_file` is NULL, it gets what a debugger needs of the input. */
WsContent *ws_strip(const WsRepairOptions *options, const WsArch *arch, const WsContent *content,
                    const char *temp_dir, WsContent **debug_file, GError **error);
