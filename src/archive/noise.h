/* Finds the stretches of a file that are not worth compressing. Half of a CUDA library is GPU code
 * that is compressed already, and libdeflate takes as long to gain nothing as to gain much. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    gsize size;
    bool is_noise;
} WsStretch;

/* The stretch that `bytes` start with. It is empty only if they are. */
WsStretch ws_first_stretch(const guint8 *bytes, gsize size);
