/* Reads PE, the format of Windows. The layouts are those of Microsoft's "PE Format". */
#pragma once

#include "binary/binary.h"

bool ws_pe_has_magic(const void *bytes, gsize size);

WsBinary *ws_pe_describe(const WsContent *content, GError **error);
