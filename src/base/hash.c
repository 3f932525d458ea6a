#include "base/base.h"

#include <pthread.h>

#define SECRET_WORDS 64

static guint64 secret[SECRET_WORDS + 2];

static void draw_secret(void)
{
    g_autoptr(GRand) random = g_rand_new();
    for (gsize i = 0; i < G_N_ELEMENTS(secret); i++) {
        secret[i] = (guint64)g_rand_int(random) << 32;
        secret[i] |= g_rand_int(random);
    }
}

/* Multilinear hashing: the top half of a sum of 32-bit words, each times a random 64-bit one. Any
 * two texts collide for about one secret in 2^32. A long text goes on from the hash so far. */
guint ws_hash_text(const void *text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, draw_secret);
    gsize length = strlen(text);
    guint64 sum = 0;
    for (gsize at = 0; at < length; at += 4) {
        guint32 word = 0;
        if (length - at >= 3) /* the fourth may be the NUL */
            memcpy(&word, (const char *)text + at, 4);
        else
            memcpy(&word, (const char *)text + at, 2);
        if (at / 4 % SECRET_WORDS == 0)
            sum = secret[SECRET_WORDS] + secret[SECRET_WORDS + 1] * (sum >> 32);
        sum += secret[at / 4 % SECRET_WORDS] * word;
    }
    return (guint)(sum >> 32);
}

GHashTable *ws_table_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(ws_hash_text, g_str_equal, g_free, free_value);
}

void *ws_table_find_earlier(GHashTable *table, char *key, const void *value)
{
    void *earlier = g_hash_table_lookup(table, key);
    g_hash_table_insert(table, key, earlier ? earlier : (void *)value);
    return earlier;
}

GHashTable *ws_index_new(void)
{
    return ws_table_new((GDestroyNotify)g_ptr_array_unref);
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
