#include "wheel/sdist.h"

#include "archive/gzip.h"

#include <archive.h>
#include <archive_entry.h>
#include <locale.h>

#define PIECE_BYTES (64 * WS_KIB)

typedef struct {
    WsWheel *wheel;
    WsContent *content;
    WsGunzip *gunzip; /* NULL for ZIP, which is read from `position` */
    guint64 position;
    struct archive *archive;
    GError *failure; /* of a callback, which libarchive cannot pass on */
    guint64 entry_count;
    guint64 name_bytes;
    guint64 unpacked_bytes;
    guint8 input[PIECE_BYTES];
    guint8 piece[PIECE_BYTES];
} Reader;

static la_ssize_t supply(struct archive *archive G_GNUC_UNUSED, void *data, const void **bytes)
{
    Reader *reader = data;
    gsize length = MIN(ws_content_size(reader->content) - reader->position, PIECE_BYTES);
    if (reader->failure)
        return ARCHIVE_FATAL;
    if (reader->gunzip)
        *bytes = ws_gunzip_read(reader->gunzip, &length, &reader->failure);
    else if (ws_content_read(reader->content, reader->position, reader->input, length,
                             &reader->failure))
        *bytes = reader->input;
    reader->position += reader->gunzip ? 0 : length;
    return reader->failure ? ARCHIVE_FATAL : (la_ssize_t)length;
}

static la_int64_t seek(struct archive *archive G_GNUC_UNUSED, void *data, la_int64_t offset,
                       int whence)
{
    Reader *reader = data;
    guint64 size = ws_content_size(reader->content);
    guint64 origin = whence == SEEK_END ? size : whence == SEEK_CUR ? reader->position : 0;
    reader->position = MIN(origin + (guint64)offset, size);
    return (la_int64_t)reader->position;
}

static bool fail_to_read(Reader *reader, GError **error)
{
    const char *cause = archive_error_string(reader->archive);
    return reader->failure
               ? ws_fail_with(error, &reader->failure)
               : ws_fail(error, WS_ERROR_CORRUPT, "%s", cause ? cause : "the archive is damaged");
}

/* Why pip would not unpack it, or NULL. A hard link names its target from the archive's top. */
static char *find_fault(struct archive_entry *entry, const char *name)
{
    const char *symlink = archive_entry_symlink(entry);
    const char *target = symlink ? symlink : archive_entry_hardlink(entry);
    if (!target)
        return archive_entry_filetype(entry) == AE_IFREG
                   ? NULL
                   : g_strdup("the member is neither a file, a folder nor a link");
    g_autofree char *top = ws_path_top(name);
    g_autofree char *folder = symlink ? ws_path_parent(name) : g_strdup("");
    g_autofree char *joined = g_build_path("/", folder, target, NULL);
    g_autofree char *normal = *target == '/' ? NULL : ws_path_normalize(joined);
    return normal && (g_str_equal(normal, top) || ws_path_below(normal, top))
               ? NULL
               : g_strdup_printf("the link leads out of the sdist, to %.200s", target);
}

/* Lends its first bytes in reader->piece. */
static bool read_start(Reader *reader, const WsMember *member, GError **error)
{
    la_ssize_t length = archive_read_data(reader->archive, reader->piece, PIECE_BYTES);
    if (length > 0 && (ws_binary_identify(reader->piece, (gsize)length) != WS_OS_NONE ||
                       ws_static_library_has_magic(reader->piece, (gsize)length)))
        g_ptr_array_add(reader->wheel->sdist->binaries, member->name);
    return length >= 0 || fail_to_read(reader, error);
}

/* Only reading to its end compares the CRC of a ZIP member. */
static bool read_rest(Reader *reader, const WsMember *member, GError **error)
{
    const void *block = NULL;
    gsize length = 0;
    la_int64_t offset = 0;
    int status = ARCHIVE_OK;
    while (status == ARCHIVE_OK && (guint64)offset <= member->size)
        status = archive_read_data_block(reader->archive, &block, &length, &offset);
    return status == ARCHIVE_EOF || fail_to_read(reader, error);
}

static bool read_metadata(Reader *reader, const WsMember *member, GError **error)
{
    if (!ws_require_size(member->name, member->size, WS_MAX_METADATA_BYTES, error))
        return false;
    g_autofree char *text = g_malloc0(member->size + 1);
    if (archive_read_data(reader->archive, text, member->size) < 0)
        return fail_to_read(reader, error);
    reader->wheel->dist_info = ws_path_top(member->name);
    reader->wheel->metadata = ws_headers_read(member->name, text, member->size, error);
    return reader->wheel->metadata != NULL;
}

static bool require_limits(Reader *reader, const char *name, guint64 size, GError **error)
{
    reader->name_bytes += strlen(name);
    reader->unpacked_bytes += size;
    return ws_require_count("it", ++reader->entry_count, WS_MAX_MEMBERS, "members", error) &&
           ws_require_size("a member's name", strlen(name), WS_MAX_NAME_BYTES, error) &&
           ws_require_size("the list of members", reader->name_bytes, WS_MAX_DIRECTORY_BYTES,
                           error) &&
           ws_require_size("the unpacked archive", MAX(reader->unpacked_bytes, size),
                           WS_MAX_UNPACKED_BYTES, error);
}

static bool read_entry(Reader *reader, struct archive_entry *entry, GError **error)
{
    WsWheel *wheel = reader->wheel;
    const char *name = archive_entry_pathname(entry);
    guint64 size = (guint64)archive_entry_size(entry);
    if (!name)
        return fail_to_read(reader, error);
    if (!require_limits(reader, name, size, error))
        return false;
    g_ptr_array_add(wheel->sdist->tops, ws_path_top(name));
    if (archive_entry_filetype(entry) == AE_IFDIR)
        return true;

    WsMember *member = g_new(WsMember, 1);
    *member = (WsMember){g_strdup(name), size, .damage = find_fault(entry, name)};
    ws_wheel_append(wheel, member);
    if (size == 0 || archive_entry_filetype(entry) != AE_IFREG)
        return true;
    bool is_metadata = !wheel->metadata && g_strcmp0(strchr(name, '/'), "/PKG-INFO") == 0;
    return (is_metadata ? read_metadata : read_start)(reader, member, error) &&
           read_rest(reader, member, error);
}

static bool read_entries(Reader *reader, GError **error)
{
    if (reader->gunzip) {
        archive_read_support_format_tar(reader->archive);
    } else {
        archive_read_support_format_zip_seekable(reader->archive);
        archive_read_set_seek_callback(reader->archive, seek);
    }
    int status = archive_read_open(reader->archive, reader, NULL, supply, NULL);
    struct archive_entry *entry = NULL;
    /* It warns of a name that is not in UTF-8, and gives its bytes. */
    while (status == ARCHIVE_OK || status == ARCHIVE_WARN) {
        if (entry && !read_entry(reader, entry, error))
            return false;
        status = archive_read_next_header(reader->archive, &entry);
    }
    if (status != ARCHIVE_EOF || reader->failure)
        return fail_to_read(reader, error);
    /* gzip's CRC comes after the end of the archive. */
    for (gsize length = 1; reader->gunzip && length > 0;)
        if (!ws_gunzip_read(reader->gunzip, &length, error))
            return false;
    return true;
}

/* libarchive gives names in the thread's locale, which must not decide a verdict. */
static bool read_in_utf8(Reader *reader, GError **error)
{
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    locale_t before = uselocale(utf8);
    reader->archive = archive_read_new();
    bool is_read = read_entries(reader, error);
    archive_read_free(reader->archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return is_read;
}

WsWheel *ws_sdist_read(WsContent *content, const char *file_name, GError **error)
{
    g_autoptr(WsWheel) wheel = ws_wheel_new();
    WsSdist sdist = {ws_content_size(content), ws_strings_new(), g_ptr_array_new()};
    wheel->sdist = g_memdup2(&sdist, sizeof sdist);
    wheel->file_name = g_strdup(file_name);
    wheel->name = ws_sdist_name_parse(file_name, error);
    if (!wheel->name)
        return NULL;

    g_autoptr(WsGunzip) gunzip =
        g_str_has_suffix(file_name, ".zip") ? NULL : ws_gunzip_new(content);
    g_autofree Reader *reader = g_new(Reader, 1);
    *reader = (Reader){wheel, content, gunzip};
    g_autoptr(GError) failure = NULL;
    bool is_read = read_in_utf8(reader, &failure);
    if (!is_read && failure->code == WS_ERROR_CORRUPT)
        return ws_fail_null(error, WS_ERROR_CORRUPT,
                            "it is not a valid %s archive (%s); build the sdist again",
                            gunzip ? ".tar.gz" : "ZIP", g_strchomp(failure->message));
    if (!is_read)
        return ws_fail_null(error, failure->code, "%s", failure->message);
    ws_strings_remove_repeats(sdist.tops);
    if (!wheel->dist_info)
        wheel->dist_info = g_strconcat(wheel->name->project, "-", wheel->name->version, NULL);
    return g_steal_pointer(&wheel);
}

WsWheel *ws_sdist_open(const char *path, GError **error)
{
    g_autoptr(WsContent) content = ws_content_open(path, error);
    return content ? ws_sdist_read(content, ws_path_base(path), error) : NULL;
}
