#include "base/base.h"

#include <pthread.h>

#define KEY_WORDS 64

static guint64 key[KEY_WORDS + 2];

static void draw_key(void)
{
    g_autoptr(GRand) random = g_rand_new();
    for (gsize i = 0; i < G_N_ELEMENTS(key); i++) {
        key[i] = (guint64)g_rand_int(random) << 32;
        key[i] |= g_rand_int(random);
    }
}

/* Multilinear hashing: the top half of a sum of 32-bit words, each times a random 64-bit one. Any
 * two texts collide for about one key in 2^32. A long text goes on from the hash so far. */
guint ws_hash_text(const void *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_key);
    gsize length = strlen(text);
    guint64 sum = 0;
    for (gsize at = 0; at < length; at += 4) {
        guint32 word = 0;
        if (length - at >= 3) /* the fourth may be the NUL */
            memcpy(&word, (const char *)text + at, 4);
        else
            memcpy(&word, (const char *)text + at, 2);
        if (at / 4 % KEY_WORDS == 0)
            sum = key[KEY_WORDS] + key[KEY_WORDS + 1] * (sum >> 32);
        sum += key[at / 4 % KEY_WORDS] * word;
    }
    return (guint)(sum >> 32);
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
