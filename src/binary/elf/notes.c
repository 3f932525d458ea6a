#include "binary/elf/notes.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "base/list.h"

#include <string.h>

#define X86_ISA_1_NEEDED 0xc0008002
#define MOST_NOTE_BYTES (64 * WS_KIB) /* properties come first, and take a few dozen bytes */

static void skip_padding(WsCursor *cursor, guint64 alignment)
{
    ws_cursor_take(cursor, ws_round_up(cursor->position, alignment) - cursor->position);
}

static guint32 needed_isa_bits(WsCursor properties)
{
    while (ws_cursor_left(&properties) > 0) {
        guint32 type = ws_cursor_u32(&properties);
        guint32 size = ws_cursor_u32(&properties);
        if (type == X86_ISA_1_NEEDED && size == 4)
            return ws_cursor_u32(&properties);
        ws_cursor_take(&properties, size);
        skip_padding(&properties, 8);
    }
    return 0;
}

static guint32 scan_notes(WsCursor notes, guint64 alignment)
{
    while (ws_cursor_left(&notes) > 0) {
        guint32 name_size = ws_cursor_u32(&notes);
        guint32 size = ws_cursor_u32(&notes);
        guint32 type = ws_cursor_u32(&notes);
        const guint8 *name = ws_cursor_take(&notes, name_size);
        skip_padding(&notes, alignment);
        const guint8 *description = ws_cursor_take(&notes, size);
        if (name && description && type == NT_GNU_PROPERTY_TYPE_0 && name_size == sizeof "GNU" &&
            memcmp(name, "GNU", name_size) == 0)
            return needed_isa_bits(ws_cursor(description, size));
        skip_padding(&notes, alignment);
    }
    return 0;
}

bool ws_elf_read_x86_isa_level(const WsElfImage *image, guint *level, GError **error)
{
    guint32 bits = 0; /* 1 is the baseline, then one bit for each level */
    guint64 budget = MOST_NOTE_BYTES;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        guint64 size = MIN(segment->p_filesz, budget / 2); /* leaves some for the next */
        if (image->header.e_machine != EM_X86_64 ||
            (segment->p_type != PT_NOTE && segment->p_type != PT_GNU_PROPERTY) ||
            !ws_range_fits(segment->p_offset, size, ws_content_size(image->content)))
            continue;
        g_autofree guint8 *bytes = ws_content_dup(image->content, segment->p_offset, size, error);
        if (!bytes)
            return false;
        budget -= size;
        bits |= scan_notes(ws_cursor(bytes, size), segment->p_align == 8 ? 8 : 4);
    }
    *level = bits & 0xe ? g_bit_storage(bits & 0xe) : 0;
    return true;
}
