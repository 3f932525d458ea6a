/* The facts of `show`, as one screen of text. */
#pragma once

#include "report/pen.h"

void ws_write_show(WsPen *pen, const json_t *facts);
