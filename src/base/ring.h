/* A ring buffer that hands pieces of a stream from a producer to a consumer. The producer consumes
 * them itself until a second thread offers help, so it never waits for one that may not come. */
#pragma once

#include "base/base.h"

typedef struct WsRing WsRing;

/* Called for each piece in order, on one thread at a time. */
typedef void (*WsConsumeFunc)(const guint8 *piece, gsize length, void *data);

WsRing *ws_ring_new(gsize piece_bytes, guint slot_count, WsConsumeFunc consume, void *data);
void ws_ring_free(WsRing *ring);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsRing, ws_ring_free)

/* The producer fills this and pushes it. */
guint8 *ws_ring_slot(WsRing *ring);
void ws_ring_push(WsRing *ring, gsize length);

/* Returns once every piece has been consumed. The producer must call it, whatever happens. */
void ws_ring_close(WsRing *ring);

/* For the second thread: consumes until the ring is closed. */
void ws_ring_help(WsRing *ring);
