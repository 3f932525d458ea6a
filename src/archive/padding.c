#include "archive/padding.h"

enum {
    STORED_BLOCK = 0,
    FIXED_BLOCK = 1,
    DYNAMIC_BLOCK = 2,
};

static void put(WsPadding *padding, guint value, guint width)
{
    for (guint i = 0; i < width; i++, padding->bit_count++)
        padding->bytes[padding->bit_count / 8] |=
            (guint8)((value >> i & 1) << padding->bit_count % 8);
}

static void put_header(WsPadding *padding, guint type)
{
    put(padding, 0, 1); /* not final */
    put(padding, type, 2);
}

/* Ten bits. */
static void put_fixed_block(WsPadding *padding)
{
    put_header(padding, FIXED_BLOCK);
    put(padding, 0, 7); /* end of block */
}

/* Ninety-five bits: the only way to an odd position. All three of its codes are complete, with two
 * symbols of one bit each, since some decoders reject any other. */
static void put_dynamic_block(WsPadding *padding)
{
    enum {
        LENGTH_ONE = 0, /* the code of symbol 1 */
        ZERO_RUN = 1,   /* the code of symbol 18: 11 zeros, and as many as its next 7 bits say */
    };
    put_header(padding, DYNAMIC_BLOCK);
    put(padding, 257 - 257, 5); /* literal and length symbols */
    put(padding, 2 - 1, 5);     /* distance symbols */
    put(padding, 19 - 4, 4); /* code length symbols, among which 18 comes third and 1 eighteenth */
    for (guint place = 1; place <= 19; place++)
        put(padding, place == 3 || place == 18, 3);

    put(padding, LENGTH_ONE, 1); /* literal 0 */
    put(padding, ZERO_RUN, 1);   /* literals 1 to 255 */
    put(padding, 138 - 11, 7);
    put(padding, ZERO_RUN, 1);
    put(padding, 117 - 11, 7);
    for (guint i = 0; i < 3; i++)
        put(padding, LENGTH_ONE, 1); /* end of block, and the two distances */

    put(padding, 1, 1); /* end of block */
}

WsPadding ws_padding_to_byte(guint8 last_byte, guint used_bits)
{
    WsPadding padding = {0};
    if (used_bits == 0)
        return padding;
    put(&padding, last_byte, used_bits);
    put_header(&padding, STORED_BLOCK);
    put(&padding, 0, (8 - padding.bit_count % 8) % 8);
    put(&padding, 0, 16);      /* length */
    put(&padding, 0xffff, 16); /* its complement */
    return padding;
}

WsPadding ws_padding_from_byte(guint8 first_byte, guint skipped_bits)
{
    WsPadding padding = {0};
    if (skipped_bits % 2)
        put_dynamic_block(&padding);
    while (padding.bit_count % 8 != skipped_bits)
        put_fixed_block(&padding);
    put(&padding, (guint)first_byte >> skipped_bits, 8 - skipped_bits);
    return padding;
}
