/* For the fuzz targets of Mach-O and PE. */
#pragma once

#include "binary/arch.h"

/* If the bytes are in this system's format, reads them and checks what the upper layers rely on. */
void assert_facts_hold(const guint8 *bytes, gsize size, WsOs os);
