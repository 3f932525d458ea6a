/* Tells which member of a wheel became which member of the next. */
#pragma once

#include "wheel/wheel.h"

typedef struct {
    const WsMember *before; /* NULL if it was added */
    const WsMember *after;  /* NULL if it was removed */
} WsMatch;

/* Returns WsMatch, with every member of either wheel once: by name, or else across a change of
 * version or hash in the name. */
GArray *ws_match_members(const WsWheel *before, const WsWheel *after);
