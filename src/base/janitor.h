/* A process that removes a file if this one dies, even by kill -9, which no handler can catch. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef pid_t WsJanitor;
#define WS_NO_JANITOR 0

/* WS_NO_JANITOR if no process can be started, which is no reason to give up the work. */
WsJanitor ws_janitor_start(const char *path);

/* Leaves the file as it is. */
void ws_janitor_dismiss(WsJanitor janitor);
