#include "base/ring.h"
#include "unit/bytes.h"
#include "unit/unit.h"

#include <pthread.h>
#include <string.h>

#define PIECE_BYTES 16
#define PIECES 2000

static void collect(const guint8 *piece, gsize length, void *bytes)
{
    g_byte_array_append(bytes, piece, (guint)length);
}

static void *help(void *ring)
{
    ws_ring_help(ring);
    return NULL;
}

/* A helper that would join at piece PIECES or later comes only after the end. */
static void check_ring(guint slot_count, guint helper_joins_at)
{
    g_autoptr(GByteArray) sent = g_byte_array_new();
    g_autoptr(GByteArray) received = g_byte_array_new();
    g_autoptr(WsRing) ring = ws_ring_new(PIECE_BYTES, slot_count, collect, received);
    pthread_t helper = {0};
    for (guint i = 0; i < PIECES; i++) {
        if (i == helper_joins_at)
            assert_int_equal(pthread_create(&helper, NULL, help, ring), 0);
        guint length = i % (PIECE_BYTES + 1);
        g_byte_array_append(sent, memset(ws_ring_slot(ring), (int)i, length), length);
        ws_ring_push(ring, length);
    }
    ws_ring_close(ring);
    assert_true(bytes_equal(received, sent));
    if (helper_joins_at < PIECES)
        pthread_join(helper, NULL);
    else
        ws_ring_help(ring);
    assert_true(bytes_equal(received, sent));
}

TEST(pieces_arrive_in_order_whenever_help_comes)
{
    for (guint slot_count = 1; slot_count <= 4; slot_count++)
        for (guint joins_at = 0; joins_at <= PIECES; joins_at += PIECES / 4)
            check_ring(slot_count, joins_at);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_arrive_in_order_whenever_help_comes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
