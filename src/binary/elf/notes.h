/* What a file's notes say about the processor that it needs. */
#pragma once

#include "binary/elf/image.h"

/* 2 to 4 for x86-64-v2 to v4, and 0 for the baseline or another machine. */
bool ws_elf_read_x86_isa_level(const WsElfImage *image, guint *level, GError **error);
