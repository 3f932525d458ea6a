/* Relinks an ELF file, with patches and an appended segment. */
#pragma once

#include "binary/relink.h"

/* As ws_binary_relink(), but leaves result->binary to the caller. */
bool ws_elf_edit(const WsBinary *binary, WsContent *content, const WsRelink *relink,
                 WsRelinked *result, GError **error);
