/* --strip and --strip-debug, by the target's own strip. */
#pragma once

#include "change/repair/context.h"

/* False if no option asks for it or there is nothing to take; and, with a warning, if strip would
 * cut off a payload. */
bool ws_strip_applies(const WsRepair *repair, const char *member_name, const WsBinary *elf);

/* Replaces *content and *binary with their stripped forms, unless strip breaks the file. */
bool ws_strip(const WsRepair *repair, WsContent **content, WsBinary **binary, GError **error);
