/* The editor's last step: an independent reading of its result. */
#pragma once

#include "binary/elf/edit.h"

/* Checks that `after`, read from `content`, is `before` with exactly the requested changes, and
 * that it can still be mapped. A failure is WS_ERROR_REFUSED. */
bool ws_elf_verify_edit(const WsElf *before, const WsElf *after, const WsContent *content,
                        const WsElfEdit *edit, GError **error);
