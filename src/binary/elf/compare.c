/* Are two ELF files one build? Tools that edit one move only the loader's tables. A second link
 * with another search path may also shift sections, so addresses are compared by what they point
 * at. */
#include "binary/elf/elf.h"

#define STEP_BYTES (256 * WS_KIB)
#define MOST_SHIFTS 128 /* a linked file has a few dozen mapped sections */

typedef struct {
    guint64 address, size, distance;
} Shift;

typedef struct {
    const WsElfImage *a, *b;
    GArray *shifts; /* Shift: the sections of `a` that are elsewhere in `b` */
} Pair;

static int compare_names(const void *a, const void *b, void *image)
{
    return strcmp(ws_elf_section_name(image, a), ws_elf_section_name(image, b));
}

/* By name, since patchelf reorders them. */
static GArray *list_sections(const WsElfImage *image, bool with_metadata)
{
    GArray *sections = ws_array_new(sizeof(Elf64_Shdr), NULL);
    WS_EACH_IN_ARRAY (const Elf64_Shdr, section, image->sections)
        if (with_metadata ? section->sh_flags & SHF_ALLOC
                          : ws_elf_section_is_of_build(image, section))
            g_array_append_vals(sections, section, 1);
    g_array_sort_with_data(sections, compare_names, (void *)image);
    return sections;
}

static void find_shifts(const Pair *pair)
{
    g_autoptr(GArray) ours = list_sections(pair->a, true);
    g_autoptr(GArray) theirs = list_sections(pair->b, true);
    g_array_set_size(ours, MIN(ours->len, MOST_SHIFTS));
    g_array_set_size(theirs, MIN(theirs->len, MOST_SHIFTS));
    WS_EACH_IN_ARRAY (const Elf64_Shdr, a, ours) {
        WS_EACH_IN_ARRAY (const Elf64_Shdr, b, theirs) {
            Shift shift = {a->sh_addr, a->sh_size, b->sh_addr - a->sh_addr};
            if (shift.distance && pair->shifts->len < MOST_SHIFTS &&
                g_str_equal(ws_elf_section_name(pair->a, a), ws_elf_section_name(pair->b, b)))
                g_array_append_val(pair->shifts, shift);
        }
    }
}

static bool is_same_value(const Pair *pair, guint64 a, guint64 b)
{
    WS_EACH_IN_ARRAY (const Shift, shift, pair->shifts)
        if (b - a == shift->distance && a - shift->address <= shift->size)
            return true;
    return a == b;
}

/* Data, pointer tables and relocations alike are words, some of which are addresses. */
static bool has_same_words(const Pair *pair, const guint8 *a, const guint8 *b, gsize size)
{
    WsCursor ours = {a, size, .big_endian = pair->a->format.big_endian};
    WsCursor theirs = {b, size, .big_endian = ours.big_endian};
    while (ws_cursor_left(&ours) > 0) {
        guint width = (guint)MIN(ws_cursor_left(&ours), pair->a->format.is_64 ? 8 : 4);
        if (!is_same_value(pair, ws_cursor_uint(&ours, width), ws_cursor_uint(&theirs, width)))
            return false;
    }
    return true;
}

static bool has_same_bytes(const Pair *pair, WsExtent a, WsExtent b, bool may_hold_addresses)
{
    for (guint64 done = 0; a.size == b.size && done < a.size; done += STEP_BYTES) {
        gsize size = MIN(a.size - done, STEP_BYTES);
        g_autofree guint8 *ours = ws_content_dup(pair->a->content, a.offset + done, size, NULL);
        g_autofree guint8 *theirs = ws_content_dup(pair->b->content, b.offset + done, size, NULL);
        if (!ours || !theirs ||
            (memcmp(ours, theirs, size) != 0 &&
             !(may_hold_addresses && has_same_words(pair, ours, theirs, size))))
            return false;
    }
    return a.size == b.size;
}

static bool has_same_sections(const Pair *pair)
{
    g_autoptr(GArray) ours = list_sections(pair->a, false);
    g_autoptr(GArray) theirs = list_sections(pair->b, false);
    if (ours->len != theirs->len)
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Shdr, a, ours) {
        const Elf64_Shdr *b = &g_array_index(theirs, Elf64_Shdr, a_index);
        if (a->sh_size != b->sh_size ||
            !has_same_bytes(pair, ws_elf_section_bytes(pair->a, a),
                            ws_elf_section_bytes(pair->b, b), !(a->sh_flags & SHF_EXECINSTR)))
            return false;
    }
    return true;
}

static guint64 value_of(const WsElfImage *image, gint64 tag)
{
    const Elf64_Dyn *entry = ws_elf_find_tag(image, tag);
    return entry ? entry->d_un.d_val : 0;
}

static bool has_same_entry_points(const Pair *pair)
{
    if (pair->a->symbols->len != pair->b->symbols->len)
        return false;
    WS_EACH_IN_ARRAY (const Elf64_Sym, a, pair->a->symbols) {
        const Elf64_Sym *b = &g_array_index(pair->b->symbols, Elf64_Sym, a_index);
        if (a->st_info != b->st_info || a->st_other != b->st_other ||
            !g_str_equal(pair->a->strings + a->st_name, pair->b->strings + b->st_name) ||
            (a->st_name && !is_same_value(pair, a->st_value, b->st_value)))
            return false;
    }
    return is_same_value(pair, pair->a->header.e_entry, pair->b->header.e_entry) &&
           is_same_value(pair, value_of(pair->a, DT_INIT), value_of(pair->b, DT_INIT)) &&
           is_same_value(pair, value_of(pair->a, DT_FINI), value_of(pair->b, DT_FINI));
}

bool ws_elf_is_same_build(const WsContent *a, const WsContent *b)
{
    g_autoptr(WsElfImage) ours = ws_elf_image_read((WsContent *)a, NULL);
    g_autoptr(WsElfImage) theirs = ws_elf_image_read((WsContent *)b, NULL);
    if (!ours || !theirs)
        return false;
    g_autoptr(GArray) shifts = ws_array_new(sizeof(Shift), NULL);
    Pair pair = {ours, theirs, shifts};
    if (ours->section_names_size > 0 && theirs->section_names_size > 0) {
        find_shifts(&pair);
        return has_same_entry_points(&pair) && has_same_sections(&pair);
    }
    g_autoptr(GBytes) our_id = ws_elf_read_build_id(ours);
    g_autoptr(GBytes) their_id = ws_elf_read_build_id(theirs);
    return (our_id && their_id && g_bytes_equal(our_id, their_id)) ||
           has_same_bytes(&pair, (WsExtent){0, ws_content_size(a)},
                          (WsExtent){0, ws_content_size(b)}, false);
}
