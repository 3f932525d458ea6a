/* A change of requirements, as lines of text. */
#pragma once

#include "report/pen.h"

/* `change` has "added" and "removed", or is NULL. The lines start at `column`. */
void ws_write_requirements(WsPen *pen, const json_t *change, guint column);
