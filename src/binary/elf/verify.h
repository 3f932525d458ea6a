/* The editor's last step: an independent reading of its result. */
#pragma once

#include "binary/elf/image.h"

/* Checks that `after`, whose content is that of `before` under patches, can still be mapped and has
 * the same code and data. A failure is WS_ERROR_REFUSED. */
bool ws_elf_verify_layout(const WsElfImage *before, const WsElfImage *after, GError **error);
