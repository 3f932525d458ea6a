/* A bar on stderr, for work that keeps a person waiting. */
#pragma once

#include "base/work.h"

typedef struct {
    WsProgress progress;
    gint64 next_draw; /* in microseconds, on the monotonic clock */
    bool is_drawn;
} WsBar;

/* Returns what to tell of the work, or NULL if nobody is watching stderr. */
WsProgress *ws_bar_start(WsBar *bar);

/* Makes way for other output. The bar returns if the next piece of work is long too. */
void ws_bar_erase(WsBar *bar);

/* Is this a terminal that understands escape sequences? */
bool ws_is_terminal(int fd);
