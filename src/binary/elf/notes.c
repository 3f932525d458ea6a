/* What a file's notes say. */
#include "binary/elf/image.h"

#define X86_ISA_1_NEEDED 0xc0008002
#define MOST_NOTE_BYTES (64 * WS_KIB) /* those that matter come first, and take a few dozen */

typedef struct {
    char owner[4]; /* empty if it is of another length */
    guint32 type;
    WsCursor description;
} Note;

static void skip_padding(WsCursor *cursor, guint64 alignment)
{
    ws_cursor_take(cursor, MIN(-cursor->position % alignment, ws_cursor_left(cursor)));
}

/* Some linkers put notes of both alignments in one segment, so zeros between two are skipped. */
static bool next_note(WsCursor *notes, const Elf64_Phdr *segment, Note *note)
{
    guint32 name_size = 0;
    while (name_size == 0 && ws_cursor_left(notes) > 0)
        name_size = ws_cursor_u32(notes);
    if (name_size == 0)
        return false;
    guint32 size = ws_cursor_u32(notes);
    *note = (Note){.type = ws_cursor_u32(notes)};
    const guint8 *name = ws_cursor_take(notes, name_size);
    skip_padding(notes, segment->p_align == 8 && name_size != sizeof note->owner ? 8 : 4);
    note->description = ws_cursor(ws_cursor_take(notes, size), size);
    skip_padding(notes, 4);
    if (name && name_size == sizeof note->owner)
        memcpy(note->owner, name, name_size - 1);
    return !notes->overrun;
}

/* The description of the first GNU note of this type. */
static GBytes *find_note(const WsElfImage *image, guint32 type)
{
    guint64 budget = MOST_NOTE_BYTES;
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments) {
        if (segment->p_type != PT_NOTE && segment->p_type != WS_ELF_PT_GNU_PROPERTY)
            continue;
        guint64 size = MIN(segment->p_filesz, budget / 2); /* leaves some for the next */
        budget -= size;
        g_autofree guint8 *bytes = ws_content_dup(image->content, segment->p_offset, size, NULL);
        WsCursor notes = {bytes, size, .big_endian = image->format.big_endian};
        for (Note note; bytes && next_note(&notes, segment, &note);)
            if (note.type == type && g_str_equal(note.owner, "GNU"))
                return g_bytes_new(note.description.bytes, note.description.size);
    }
    return NULL;
}

GBytes *ws_elf_read_build_id(const WsElfImage *image)
{
    return find_note(image, NT_GNU_BUILD_ID);
}

guint ws_elf_read_x86_isa_level(const WsElfImage *image)
{
    g_autoptr(GBytes) note =
        image->header.e_machine == EM_X86_64 ? find_note(image, NT_GNU_PROPERTY_TYPE_0) : NULL;
    if (!note)
        return 0;
    WsCursor properties = ws_cursor(g_bytes_get_data(note, NULL), g_bytes_get_size(note));
    while (ws_cursor_left(&properties) > 0) {
        guint32 type = ws_cursor_u32(&properties);
        guint32 size = ws_cursor_u32(&properties);
        if (type == X86_ISA_1_NEEDED && size == 4) {
            guint32 levels = ws_cursor_u32(&properties) & 0xe; /* 1 is the baseline */
            return levels ? g_bit_storage(levels) : 0;
        }
        ws_cursor_take(&properties, size);
        skip_padding(&properties, 8);
    }
    return 0;
}

bool ws_elf_notes_are_standard(const WsElfImage *image, const Elf64_Phdr *segment)
{
    static const char *const owners[] = {"GNU", "Go", "FDO", NULL};
    guint64 size = MIN(segment->p_filesz, MOST_NOTE_BYTES);
    g_autofree guint8 *bytes = ws_content_dup(image->content, segment->p_offset, size, NULL);
    WsCursor notes = {bytes, size, .big_endian = image->format.big_endian};
    for (Note note; bytes && next_note(&notes, segment, &note);)
        if (!g_strv_contains(owners, note.owner))
            return false;
    return bytes && !notes.overrun && size == segment->p_filesz;
}
