/* The bulk of an ELF file's facts. Names, sections and segments may overlap, so a small file could
 * otherwise make every pass over them take hours. */
#pragma once

#include "binary/elf/image.h"

/* Holds the facts to their limits, and completes binary->weight, which so far counts the bytes that
 * were copied from the file. */
bool ws_elf_weigh(WsBinary *binary, const WsElfImage *image, GError **error);
