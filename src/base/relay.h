/* Hands pieces of a stream from a producer to a consumer. The producer consumes them itself until a
 * second thread offers help, so it never waits for a thread that may not come. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct WsRelay WsRelay;

/* Called for each piece in order, on one thread at a time. */
typedef void (*WsConsumeFunc)(const guint8 *piece, gsize length, void *data);

WsRelay *ws_relay_new(gsize piece_bytes, guint slot_count, WsConsumeFunc consume, void *data);
void ws_relay_free(WsRelay *relay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRelay, ws_relay_free)

/* The producer fills this and pushes it. */
guint8 *ws_relay_slot(WsRelay *relay);
void ws_relay_push(WsRelay *relay, gsize length);

/* Returns once every piece has been consumed. The producer must call it, whatever happens. */
void ws_relay_close(WsRelay *relay);

/* For the second thread: consumes until the relay is closed. */
void ws_relay_help(WsRelay *relay);
