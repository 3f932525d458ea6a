#include "unit/bytes.h"

#include <string.h>

#define LONGEST_PASSAGE 20000
#define FARTHEST_REPEAT 32768

void bytes_put(GByteArray *bytes, guint64 value, guint width)
{
    g_byte_array_set_size(bytes, bytes->len + width);
    bytes_set(bytes, bytes->len - width, value, width);
}

void bytes_put_text(GByteArray *bytes, const char *text)
{
    g_byte_array_append(bytes, (const guint8 *)text, (guint)strlen(text));
}

void bytes_set(GByteArray *bytes, gsize offset, guint64 value, guint width)
{
    g_assert_cmpuint(offset + width, <=, bytes->len);
    for (guint i = 0; i < width; i++, value >>= 8)
        bytes->data[offset + i] = (guint8)value;
}

bool bytes_equal(const GByteArray *a, const GByteArray *b)
{
    return a->len == b->len && (a->len == 0 || memcmp(a->data, b->data, a->len) == 0);
}

guint random_below(GRand *random, guint64 bound)
{
    return (guint)g_rand_int_range(random, 0, (gint32)bound);
}

static void fill_with_noise(GRand *random, guint8 *bytes, gsize size, guint8 mask)
{
    guint64 state = g_rand_int(random);
    for (gsize i = 0; i < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U; /* Knuth's MMIX */
        bytes[i] = (guint8)(state >> 56) & mask;
    }
}

GByteArray *bytes_sample(GRand *random, gsize size)
{
    static const guint8 masks[] = {0xff, 0x00, 0x0f, 0x3f};
    guint8 *bytes = g_malloc(size);
    for (gsize at = 0, length = 0; at < size; at += length) {
        length = 1 + random_below(random, MIN(LONGEST_PASSAGE, size - at));
        guint kind = random_below(random, 2 * G_N_ELEMENTS(masks));
        if (kind < G_N_ELEMENTS(masks) || at < FARTHEST_REPEAT) {
            fill_with_noise(random, bytes + at, length, masks[kind % G_N_ELEMENTS(masks)]);
        } else {
            gsize distance = FARTHEST_REPEAT - random_below(random, kind % 2 ? 512 : 32768);
            for (gsize i = at; i < at + length; i++)
                bytes[i] = bytes[i - distance];
        }
    }
    return g_byte_array_new_take(bytes, size);
}

WsContent *content_of(const void *bytes, gsize size)
{
    return ws_content_take(g_memdup2(bytes, size), size);
}

GByteArray *bytes_of(const WsContent *content)
{
    GError *error = NULL;
    guint8 *bytes = ws_content_dup(content, 0, ws_content_size(content), &error);
    g_assert_no_error(error);
    return g_byte_array_new_take(bytes, ws_content_size(content));
}
