/* The GPU inventory of one section, without an ELF file around it. */
#pragma once

#include "binary/gpu/code.h"

GArray *read_gpu_section(const char *name, const void *bytes, gsize size, GError **error);
