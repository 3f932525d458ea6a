/* SipHash-1-3, by Aumasson and Bernstein. */
#include "base/hash.h"

#include <pthread.h>
#include <string.h>
#include <sys/random.h>

static guint64 key[2];

static void draw_key(void)
{
    if (getrandom(key, sizeof key, GRND_NONBLOCK) != sizeof key)
        key[0] = (guint64)g_get_real_time();
}

static inline guint64 rotate(guint64 word, guint bits)
{
    return word << bits | word >> (64 - bits);
}

static inline void mix(guint64 v[4])
{
    v[0] += v[1];
    v[2] += v[3];
    v[1] = rotate(v[1], 13) ^ v[0];
    v[3] = rotate(v[3], 16) ^ v[2];
    v[0] = rotate(v[0], 32) + v[3];
    v[2] += v[1];
    v[1] = rotate(v[1], 17) ^ v[2];
    v[3] = rotate(v[3], 21) ^ v[0];
    v[2] = rotate(v[2], 32);
}

static inline void absorb(guint64 v[4], guint64 word)
{
    v[3] ^= word;
    mix(v);
    v[0] ^= word;
}

static inline guint64 read_word(const char *bytes, gsize size)
{
    guint64 word = 0;
    memcpy(&word, bytes, size);
    return GUINT64_FROM_LE(word);
}

guint ws_hash_text(const void *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_key);
    guint64 v[4] = {key[0] ^ 0x736f6d6570736575, key[1] ^ 0x646f72616e646f6d,
                    key[0] ^ 0x6c7967656e657261, key[1] ^ 0x7465646279746573};
    const char *at = text;
    guint64 length = strlen(at);
    for (guint64 words = length / 8; words > 0; words--, at += 8)
        absorb(v, read_word(at, 8));
    absorb(v, read_word(at, length % 8) | length << 56);
    v[2] ^= 0xff;
    for (int round = 0; round < 3; round++)
        mix(v);
    return (guint)(v[0] ^ v[1] ^ v[2] ^ v[3]);
}

GHashTable *ws_index_new(void)
{
    return g_hash_table_new_full(ws_hash_text, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

void ws_index_add(GHashTable *index, const char *name, void *item)
{
    GPtrArray *items = g_hash_table_lookup(index, name);
    if (!items) {
        items = g_ptr_array_new();
        g_hash_table_insert(index, g_strdup(name), items);
    }
    if (items->len == 0 || items->pdata[items->len - 1] != item)
        g_ptr_array_add(items, item);
}
