/* --strip and --strip-debug, by the target's own strip. */
#pragma once

#include "base/content.h"
#include "binary/binary.h"
#include "change/options.h"

/* Has the file anything that the options ask to remove? */
bool ws_strip_has_work(const WsRepairOptions *options, const WsBinary *binary);

/* The program's output, which the caller must verify. */
WsContent *ws_strip(const WsRepairOptions *options, const WsArch *arch, const WsContent *content,
                    const char *temp_dir, GError **error);
