/* The second half of reading an image: the tables that the dynamic section points at. */
#pragma once

#include "binary/elf/image.h"

bool ws_elf_read_tables(WsElfImage *image, GError **error);
