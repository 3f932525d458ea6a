/* Reads any bytes as an archive. What can be read must also be written without a flaw. */
#include "target.h"

#include "archive/writer.h"
#include "base/cursor.h"
#include "base/list.h"
#include "base/text.h"
#include "unit/bytes.h"
#include "unit/streams.h"

#include <zlib.h>

#define MOST_PLAIN_BYTES WS_MIB

static void check_placement(const WsZip *zip)
{
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, zip->entries) {
        if (entry->is_misplaced)
            continue;
        g_assert_true(
            ws_range_fits(entry->data_offset, entry->packed_size, ws_content_size(zip->content)));
        WS_EACH_IN_ARRAY (const WsZipEntry, other, zip->entries)
            g_assert_true(other == entry || other->is_misplaced ||
                          !ws_ranges_overlap(entry->data_offset, entry->packed_size,
                                             other->data_offset, other->packed_size));
    }
}

static bool is_ambiguous(const WsZip *zip)
{
    WS_EACH_IN_ARRAY (const WsZipFlaw, flaw, zip->flaws)
        if (flaw->level == WS_ZIP_AMBIGUOUS)
            return true;
    return false;
}

static GByteArray *read_member(const WsZip *zip, const WsZipEntry *entry)
{
    if (entry->size > MOST_PLAIN_BYTES)
        return NULL;
    g_autoptr(WsInflater) inflater = ws_inflater_for_entry(zip, entry, NULL, NULL);
    return inflater ? drain_inflater(inflater, NULL) : NULL;
}

/* The members that a wheel could keep, as WsZipItem. */
static GArray *sound_members(const WsZip *zip)
{
    GArray *items = ws_array_new(sizeof(WsZipItem), NULL);
    WS_EACH_IN_ARRAY (const WsZipEntry, entry, zip->entries) {
        g_autoptr(GByteArray) plain = read_member(zip, entry);
        g_autofree char *printable = ws_text_printable(entry->name);
        if (!plain || entry->is_directory || !*entry->name || !g_str_equal(printable, entry->name))
            continue;
        g_assert_cmpuint(plain->len, ==, entry->size);
        WsZipItem item = {.name = entry->name,
                          .source = zip->content,
                          .offset = entry->data_offset,
                          .packed_size = entry->packed_size,
                          .size = entry->size,
                          .crc = (guint32)crc32(0, plain->data, plain->len),
                          .time = ws_dos_time_normalize(entry->time),
                          .method = entry->method,
                          .is_executable = entry->is_executable};
        g_array_append_val(items, item);
    }
    return items;
}

static void check_round_trip(const GArray *items)
{
    GError *error = NULL;
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "never-published.zip", NULL);
    g_autoptr(WsOutput) output = ws_output_new(path, &error);
    g_assert_no_error(error);
    ws_zip_write(output, items, &(WsWork){.jobs = 1}, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(WsContent) content = ws_output_content(output, &error);
    g_autoptr(WsZip) zip = ws_zip_read(content, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(zip->flaws->len, ==, 0);
    g_assert_cmpuint(zip->entries->len, ==, items->len);
    WS_EACH_IN_ARRAY (const WsZipItem, item, items) {
        const WsZipEntry *entry = &g_array_index(zip->entries, WsZipEntry, item_index);
        g_assert_cmpstr(entry->name, ==, item->name);
        g_assert_true(entry->size == item->size && entry->crc == item->crc &&
                      entry->method == item->method && entry->is_executable == item->is_executable);
        g_autoptr(GByteArray) plain = read_member(zip, entry);
        g_assert_nonnull(plain);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(WsContent) content = content_of(data, size);
    g_autoptr(GError) error = NULL;
    g_autoptr(WsZip) zip = ws_zip_read(content, &error);
    g_assert_true(!zip != !error);
    if (!zip)
        return 0;
    check_placement(zip);
    g_autoptr(GArray) items = sound_members(zip);
    if (items->len > 0 && !is_ambiguous(zip))
        check_round_trip(items);
    return 0;
}
