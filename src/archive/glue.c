#include "archive/glue.h"

enum {
    STORED_BLOCK = 0,
    FIXED_BLOCK = 1,
    DYNAMIC_BLOCK = 2,
};

static void put(WsGlue *glue, guint value, guint width)
{
    for (guint i = 0; i < width; i++, glue->bit_count++)
        glue->bytes[glue->bit_count / 8] |= (guint8)((value >> i & 1) << glue->bit_count % 8);
}

static void put_header(WsGlue *glue, guint type)
{
    put(glue, 0, 1); /* not final */
    put(glue, type, 2);
}

/* Ten bits. */
static void put_fixed_block(WsGlue *glue)
{
    put_header(glue, FIXED_BLOCK);
    put(glue, 0, 7); /* end of block */
}

/* Ninety-five bits: the only way to an odd position. All three of its codes are complete, with two
 * symbols of one bit each, since some decoders reject any other. */
static void put_dynamic_block(WsGlue *glue)
{
    enum {
        LENGTH_ONE = 0, /* the code of symbol 1 */
        ZERO_RUN = 1,   /* the code of symbol 18: 11 zeros, and as many as its next 7 bits say */
    };
    put_header(glue, DYNAMIC_BLOCK);
    put(glue, 257 - 257, 5); /* literal and length symbols */
    put(glue, 2 - 1, 5);     /* distance symbols */
    put(glue, 19 - 4, 4);    /* code length symbols, among which 18 comes third and 1 eighteenth */
    for (guint place = 1; place <= 19; place++)
        put(glue, place == 3 || place == 18, 3);

    put(glue, LENGTH_ONE, 1); /* literal 0 */
    put(glue, ZERO_RUN, 1);   /* literals 1 to 255 */
    put(glue, 138 - 11, 7);
    put(glue, ZERO_RUN, 1);
    put(glue, 117 - 11, 7);
    for (guint i = 0; i < 3; i++)
        put(glue, LENGTH_ONE, 1); /* end of block, and the two distances */

    put(glue, 1, 1); /* end of block */
}

WsGlue ws_glue_to_byte(guint8 last_byte, guint used_bits)
{
    WsGlue glue = {0};
    if (used_bits == 0)
        return glue;
    put(&glue, last_byte, used_bits);
    put_header(&glue, STORED_BLOCK);
    put(&glue, 0, (8 - glue.bit_count % 8) % 8);
    put(&glue, 0, 16);      /* length */
    put(&glue, 0xffff, 16); /* its complement */
    return glue;
}

WsGlue ws_glue_from_byte(guint8 first_byte, guint skipped_bits)
{
    WsGlue glue = {0};
    if (skipped_bits % 2)
        put_dynamic_block(&glue);
    while (glue.bit_count % 8 != skipped_bits)
        put_fixed_block(&glue);
    put(&glue, (guint)first_byte >> skipped_bits, 8 - skipped_bits);
    return glue;
}
