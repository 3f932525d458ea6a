#include "archive/writer.h"

#include "archive/stamp.h"
#include "archive/zip64.h"
#include "base/limits.h"
#include "base/list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>

#define BUFFER_BYTES (256 * WS_KIB)
#define WRITEBACK_BYTES (16 * WS_MIB)

typedef struct {
    WsOutput *output;
    FILE *file;
    guint64 unflushed;
    const WsWork *work;
    GError *failure; /* libzip's own errors cannot carry a file name */
    bool is_in_member;
    WsZip64Mender mender;
    WsStamper stamper;

    /* libzip pulls one member at a time, 8 KiB a call, so one read-ahead buffer serves them all. */
    guint64 fetched;
    gsize buffered;
    gsize served;
    guint8 read_buffer[BUFFER_BYTES];
    char write_buffer[BUFFER_BYTES];
} Writer;

typedef struct {
    Writer *writer;
    const WsZipItem *item;
} MemberSource;

static zip_int64_t report_error(void *data, zip_uint64_t length)
{
    zip_error_t error;
    zip_error_init_with_code(&error, ZIP_ER_WRITE);
    return zip_error_to_data(&error, data, length);
}

static zip_int64_t read_member(Writer *writer, const WsZipItem *item, void *data, gsize length)
{
    if (writer->served == writer->buffered) {
        writer->served = 0;
        writer->buffered = MIN(item->packed_size - writer->fetched, BUFFER_BYTES);
        if (!ws_content_read(item->source, item->offset + writer->fetched, writer->read_buffer,
                             writer->buffered, &writer->failure))
            return -1;
        writer->fetched += writer->buffered;
        ws_work_advance(writer->work, writer->buffered);
    }
    gsize count = MIN(length, writer->buffered - writer->served);
    memcpy(data, writer->read_buffer + writer->served, count);
    writer->served += count;
    return (zip_int64_t)count;
}

/* Told the method and the CRC, libzip takes the bytes as they are. */
static zip_int64_t describe_member(const WsZipItem *item, zip_stat_t *status)
{
    zip_stat_init(status);
    status->valid = ZIP_STAT_SIZE | ZIP_STAT_COMP_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
    status->size = item->size;
    status->comp_size = item->packed_size;
    status->crc = item->crc;
    status->comp_method = item->method;
    return sizeof *status;
}

static zip_int64_t serve_member(void *state, void *data, zip_uint64_t length,
                                zip_source_cmd_t command)
{
    const MemberSource *source = state;
    Writer *writer = source->writer;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_STAT:
        writer->stamper.current = source->item;
        return describe_member(source->item, data);
    case ZIP_SOURCE_OPEN:
        writer->fetched = writer->buffered = writer->served = 0;
        writer->is_in_member = true;
        return 0;
    case ZIP_SOURCE_CLOSE:
        writer->is_in_member = false;
        return 0;
    case ZIP_SOURCE_READ:
        return read_member(writer, source->item, data, length);
    case ZIP_SOURCE_ERROR:
        return report_error(data, length);
    default:
        return 0;
    }
}

static zip_int64_t checked(Writer *writer, bool succeeded, zip_int64_t result)
{
    if (!succeeded && !writer->failure)
        ws_set_errno_error(&writer->failure, "cannot write %s", ws_output_path(writer->output));
    return succeeded ? result : -1;
}

static zip_int64_t write_archive(Writer *writer, const void *data, gsize length)
{
    /* The disk works while we do, which leaves little for the final fsync(). */
    writer->unflushed += length;
    if (writer->unflushed >= WRITEBACK_BYTES) {
        sync_file_range(fileno(writer->file), 0, 0, SYNC_FILE_RANGE_WRITE);
        writer->unflushed = 0;
    }
    gsize size = length;
    if (!writer->is_in_member)
        data = ws_zip64_mend(&writer->mender, ws_stamp(&writer->stamper, data, size), &size);
    return checked(writer, fwrite(data, 1, size, writer->file) == size, (zip_int64_t)length);
}

/* To libzip this is an empty file that it then replaces. */
static zip_int64_t serve_archive(void *state, void *data, zip_uint64_t length,
                                 zip_source_cmd_t command)
{
    Writer *writer = state;
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    case ZIP_SOURCE_STAT:
        zip_stat_init(data);
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_WRITE:
        return write_archive(writer, data, length);
    case ZIP_SOURCE_SEEK_WRITE:
        return checked(writer, fseeko(writer->file, seek->offset, seek->whence) == 0, 0);
    case ZIP_SOURCE_TELL_WRITE:
        return ftello(writer->file);
    case ZIP_SOURCE_COMMIT_WRITE:
        return checked(writer, fflush(writer->file) == 0, 0);
    case ZIP_SOURCE_ERROR:
        return report_error(data, length);
    default:
        return 0;
    }
}

static bool add_member(zip_t *archive, MemberSource *state)
{
    const WsZipItem *item = state->item;
    zip_source_t *source = zip_source_function(archive, serve_member, state);
    zip_int64_t added = source ? zip_file_add(archive, item->name, source, ZIP_FL_ENC_GUESS) : -1;
    if (added < 0) {
        zip_source_free(source);
        return false;
    }
    zip_uint64_t index = (zip_uint64_t)added;
    guint32 mode = S_IFREG | (item->is_executable ? 0755 : 0644);
    return zip_set_file_compression(archive, index, item->method, 0) == 0 &&
           zip_file_set_external_attributes(archive, index, 0, ZIP_OPSYS_UNIX, mode << 16) == 0 &&
           zip_file_set_dostime(archive, index, (guint16)item->time, (guint16)(item->time >> 16),
                                0) == 0;
}

static bool write_members(Writer *writer, const GArray *items, GError **error)
{
    zip_source_t *sink = zip_source_function_create(serve_archive, writer, NULL);
    zip_t *archive = sink ? zip_open_from_source(sink, ZIP_CREATE | ZIP_TRUNCATE, NULL) : NULL;
    if (!archive)
        g_error("libzip cannot start");
    g_autofree MemberSource *sources = g_new(MemberSource, items->len);
    bool added = true;
    for (guint i = 0; i < items->len && added; i++) {
        sources[i] = (MemberSource){writer, &g_array_index(items, WsZipItem, i)};
        added = add_member(archive, &sources[i]);
    }
    if (added && zip_close(archive) == 0)
        return true;
    if (writer->failure)
        g_propagate_error(error, g_steal_pointer(&writer->failure));
    else
        g_set_error(error, WS_ERROR, WS_ERROR_SYSTEM, "cannot write %s: %s",
                    ws_output_path(writer->output), zip_strerror(archive));
    zip_discard(archive);
    return false;
}

bool ws_zip_write(WsOutput *output, const GArray *items, const WsWork *work, GError **error)
{
    guint64 total = 0;
    WS_EACH_IN_ARRAY (const WsZipItem, item, items)
        total += item->packed_size;
    ws_work_begin(work, "writing", total);

    g_autofree Writer *writer = g_new0(Writer, 1);
    writer->output = output;
    writer->work = work;
    writer->stamper.items = items;
    int fd = fcntl(ws_output_fd(output), F_DUPFD_CLOEXEC, 0);
    writer->file = fd >= 0 ? fdopen(fd, "wb") : NULL;
    if (!writer->file)
        return ws_fail_errno(error, "cannot write %s", ws_output_path(output));
    setvbuf(writer->file, writer->write_buffer, _IOFBF, sizeof writer->write_buffer);
    bool written = write_members(writer, items, error);
    fclose(writer->file); /* already flushed, and checked, on success */
    return written;
}
