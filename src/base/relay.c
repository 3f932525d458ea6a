#include "base/relay.h"

#include <pthread.h>

struct WsRelay {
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

WsRelay *ws_relay_new(gsize piece_bytes, guint slot_count, WsConsumeFunc consume, void *data)
{
    WsRelay *relay = g_new(WsRelay, 1);
    *relay = (WsRelay){.consume = consume,
                       .data = data,
                       .piece_bytes = piece_bytes,
                       .slot_count = slot_count,
                       .slots = g_malloc_n(slot_count, MAX(piece_bytes, 1)),
                       .lengths = g_new(gsize, slot_count),
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .changed = PTHREAD_COND_INITIALIZER};
    return relay;
}

void ws_relay_free(WsRelay *relay)
{
    if (!relay)
        return;
    pthread_cond_destroy(&relay->changed);
    pthread_mutex_destroy(&relay->lock);
    g_free(relay->lengths);
    g_free(relay->slots);
    g_free(relay);
}

guint8 *ws_relay_slot(WsRelay *relay)
{
    return relay->slots + relay->produced % relay->slot_count * relay->piece_bytes;
}

static void consume_next(WsRelay *relay)
{
    gsize slot = relay->consumed % relay->slot_count;
    relay->consume(relay->slots + slot * relay->piece_bytes, relay->lengths[slot], relay->data);
}

void ws_relay_push(WsRelay *relay, gsize length)
{
    pthread_mutex_lock(&relay->lock);
    relay->lengths[relay->produced++ % relay->slot_count] = length;
    if (!relay->is_helped) {
        consume_next(relay);
        relay->consumed++;
    }
    pthread_cond_broadcast(&relay->changed);
    while (relay->produced - relay->consumed == relay->slot_count)
        pthread_cond_wait(&relay->changed, &relay->lock);
    pthread_mutex_unlock(&relay->lock);
}

void ws_relay_close(WsRelay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->is_closed = true;
    pthread_cond_broadcast(&relay->changed);
    while (relay->consumed < relay->produced)
        pthread_cond_wait(&relay->changed, &relay->lock);
    pthread_mutex_unlock(&relay->lock);
}

void ws_relay_help(WsRelay *relay)
{
    pthread_mutex_lock(&relay->lock);
    relay->is_helped = true;
    while (!relay->is_closed || relay->consumed < relay->produced) {
        if (relay->consumed == relay->produced) {
            pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        pthread_mutex_unlock(&relay->lock);
        consume_next(relay);
        pthread_mutex_lock(&relay->lock);
        relay->consumed++;
        pthread_cond_broadcast(&relay->changed);
    }
    pthread_mutex_unlock(&relay->lock);
}
