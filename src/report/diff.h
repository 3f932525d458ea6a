/* The facts of `diff`, as one screen of text. */
#pragma once

#include "report/pen.h"

void ws_write_diff(WsPen *pen, const json_t *facts);
