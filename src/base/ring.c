#include "base/ring.h"

#include <pthread.h>

struct WsRing {
    WsConsumeFunc consume;
    void *data;
    gsize piece_bytes;
    guint slot_count;
    guint8 *slots;
    gsize *lengths;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    guint64 produced;
    guint64 consumed;
    bool is_helped;
    bool is_closed;
};

WsRing *ws_ring_new(gsize piece_bytes, guint slot_count, WsConsumeFunc consume, void *data)
{
    WsRing *ring = g_new(WsRing, 1);
    *ring = (WsRing){.consume = consume,
                     .data = data,
                     .piece_bytes = piece_bytes,
                     .slot_count = slot_count,
                     .slots = g_malloc_n(slot_count, MAX(piece_bytes, 1)),
                     .lengths = g_new(gsize, slot_count),
                     .lock = PTHREAD_MUTEX_INITIALIZER,
                     .changed = PTHREAD_COND_INITIALIZER};
    return ring;
}

void ws_ring_free(WsRing *ring)
{
    if (!ring)
        return;
    pthread_cond_destroy(&ring->changed);
    pthread_mutex_destroy(&ring->lock);
    g_free(ring->lengths);
    g_free(ring->slots);
    g_free(ring);
}

guint8 *ws_ring_slot(WsRing *ring)
{
    return ring->slots + ring->produced % ring->slot_count * ring->piece_bytes;
}

static void consume_next(WsRing *ring)
{
    gsize slot = ring->consumed % ring->slot_count;
    ring->consume(ring->slots + slot * ring->piece_bytes, ring->lengths[slot], ring->data);
}

void ws_ring_push(WsRing *ring, gsize length)
{
    pthread_mutex_lock(&ring->lock);
    ring->lengths[ring->produced++ % ring->slot_count] = length;
    if (!ring->is_helped) {
        consume_next(ring);
        ring->consumed++;
    }
    pthread_cond_broadcast(&ring->changed);
    while (ring->produced - ring->consumed == ring->slot_count)
        pthread_cond_wait(&ring->changed, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
}

void ws_ring_close(WsRing *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->is_closed = true;
    pthread_cond_broadcast(&ring->changed);
    while (ring->consumed < ring->produced)
        pthread_cond_wait(&ring->changed, &ring->lock);
    pthread_mutex_unlock(&ring->lock);
}

void ws_ring_help(WsRing *ring)
{
    pthread_mutex_lock(&ring->lock);
    ring->is_helped = true;
    while (!ring->is_closed || ring->consumed < ring->produced) {
        if (ring->consumed == ring->produced) {
            pthread_cond_wait(&ring->changed, &ring->lock);
            continue;
        }
        pthread_mutex_unlock(&ring->lock);
        consume_next(ring);
        pthread_mutex_lock(&ring->lock);
        ring->consumed++;
        pthread_cond_broadcast(&ring->changed);
    }
    pthread_mutex_unlock(&ring->lock);
}
