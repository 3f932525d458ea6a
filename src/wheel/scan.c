#include "wheel/scan.h"

#include "archive/inflate.h"
#include "base/ring.h"
#include "base/tempfile.h"
#include "binary/cpu/features.h"
#include "wheel/scheme.h"

#include <libdeflate.h>

#define RING_SLOTS 8
#define SMALLEST_SHARED_BYTES (8 * WS_MIB)

/* Takes a member's bytes as they are inflated: sums them and, if they are a binary or a static
 * library, keeps a copy that can be read at any offset. */
typedef struct {
    const WsMember *member;
    const char *temp_dir; /* NULL if no copy is wanted */
    guint64 written;
    WsOs os; /* known after the first piece; so for the next */
    bool is_static_library;
    guint32 crc;
    WsHasher *sha256;
    WsRecordRow *row;
    WsHasher *row_hasher; /* if the row has another algorithm */
    WsScratch copy;
    GError *failure;
} Sink;

typedef struct {
    WsWheel *wheel;
    const WsScanOptions *options;
    const WsWork *work;
    WsSpool *spool;
    GPtrArray *members; /* largest first */
    _Atomic guint64 facts_bytes;

    /* When one member outweighs a thread's share, task 0 inflates it and task 1 sums it. */
    WsRing *ring;
    Sink shared_sink;
} Scan;

static Sink start_sink(const Scan *scan, const WsMember *member)
{
    Sink sink = {member, .os = WS_OS_NONE, .sha256 = ws_hasher_new("sha256")};
    if (scan->options->examine_binaries && !member->content)
        sink.temp_dir = scan->work->temp_dir;
    /* Members of one name share a row, which only one thread may write to. */
    sink.row = ws_record_find(scan->wheel->record, member->name);
    if (sink.row && ws_wheel_find(scan->wheel, sink.row->path) == member &&
        !g_str_equal(sink.row->algorithm, "sha256"))
        sink.row_hasher = ws_hasher_new(sink.row->algorithm);
    return sink;
}

static void clear_sink(Sink *sink)
{
    ws_hasher_free(sink->sha256);
    ws_hasher_free(sink->row_hasher);
    ws_content_unref(sink->copy.content);
    g_clear_error(&sink->failure);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sink, clear_sink)

static void consume(const guint8 *piece, gsize length, void *data)
{
    Sink *sink = data;
    if (sink->written == 0) {
        sink->os = ws_binary_identify(piece, length);
        sink->is_static_library = ws_static_library_has_magic(piece, length);
        if (sink->temp_dir && (sink->os != WS_OS_NONE || sink->is_static_library))
            sink->copy = ws_scratch_new(sink->member->size, sink->temp_dir, &sink->failure);
    }
    sink->crc = libdeflate_crc32(sink->crc, piece, length);
    ws_hasher_update(sink->sha256, piece, length);
    if (sink->row_hasher)
        ws_hasher_update(sink->row_hasher, piece, length);
    if (sink->copy.content && !sink->failure)
        ws_scratch_append(&sink->copy, piece, length, &sink->failure);
    sink->written += length;
}

static bool finish_sums(Sink *sink, WsChecksums *sums, GError **error)
{
    if (sink->failure)
        return ws_fail_with(error, &sink->failure);
    sums->crc = sink->crc;
    ws_hasher_finish(sink->sha256, sums->sha256.bytes);
    if (sink->row_hasher) {
        guint8 digest[WS_MAX_DIGEST_BYTES];
        gsize size = ws_hasher_finish(sink->row_hasher, digest);
        g_bytes_unref(sink->row->computed);
        sink->row->computed = g_bytes_new(digest, size);
    }
    return true;
}

static bool produce(const Scan *scan, WsMember *member, WsRing *ring, GError **error)
{
    if (!member->content && scan->options->keep_binaries && member->size > WS_INFLATE_PIECE_BYTES &&
        member->entry->method == WS_ZIP_DEFLATED)
        member->checkpoints = ws_array_new(sizeof(WsCheckpoint), NULL);
    g_autoptr(WsInflater) inflater =
        member->content
            ? ws_inflater_new(member->content, WS_ZIP_STORED, member->size, NULL)
            : ws_inflater_for_entry(scan->wheel->zip, member->entry, member->checkpoints, error);
    if (!inflater)
        return false;
    for (gsize length = 0; !ws_inflater_is_done(inflater);) {
        if (!ws_inflater_read(inflater, ws_ring_slot(ring), &length, error))
            return false;
        ws_ring_push(ring, length);
        ws_work_advance(scan->work, length);
    }
    return true;
}

/* A fault in the member's bytes becomes *fault. Any other failure stays one. */
static bool blame_member(const WsMember *member, GError *failure, char **fault, GError **error)
{
    if (failure->code == WS_ERROR_CORRUPT)
        *fault = g_strdup(failure->message);
    else
        g_set_error(error, WS_ERROR, failure->code, "%s: %s", member->name, failure->message);
    return *fault != NULL;
}

/* The error names no member, since which one comes last depends on the threads. */
static bool weigh_facts(Scan *scan, const WsMember *member, GError **error)
{
    guint64 facts_bytes = scan->facts_bytes += member->binary ? member->binary->weight : 0;
    return facts_bytes <= WS_MAX_BINARY_FACTS_BYTES ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "the wheel's binaries have more than %s of names, symbols and headers, "
                   "which is the limit",
                   ws_size_brief(WS_MAX_BINARY_FACTS_BYTES).text);
}

static bool examine(Scan *scan, WsMember *member, Sink *sink, GError **error)
{
    WsContent *copy = sink->copy.content;
    WsContent *bytes = copy ? copy : member->content;
    if (sink->is_static_library)
        return ws_static_library_read(bytes, &member->archived, error) ||
               ws_fail_within(error, member->name);
    if (sink->os == WS_OS_NONE)
        return true;
    member->os = sink->os;
    g_autoptr(GError) failure = NULL;
    member->binary = ws_binary_read(bytes, &scan->options->query, &failure);
    if (!member->binary)
        return blame_member(member, failure, &member->binary_fault, error);
    if (!weigh_facts(scan, member, error))
        return false;
    bool is_wanted = scan->options->keep_binaries ||
                     (scan->options->keep_code && ws_cpu_family(member->binary->arch));
    if (!copy || !is_wanted || member->binary->kind == WS_BINARY_OBJECT ||
        member->os != WS_OS_LINUX)
        return true;
    member->content = ws_spool_keep(scan->spool, copy, error);
    return member->content != NULL;
}

static bool scan_member(Scan *scan, WsMember *member, WsRing *ring, Sink *sink, GError **error)
{
    WsTwins *twins = scan->options->twins;
    if (twins && ws_twins_recall(twins, scan->wheel, member)) {
        ws_ring_close(ring);
        return weigh_facts(scan, member, error);
    }
    g_autoptr(GError) failure = NULL;
    bool ok = produce(scan, member, ring, &failure);
    ws_ring_close(ring);
    ok = ok && finish_sums(sink, &member->sums, &failure);
    if (ok && !member->content && member->sums.crc != member->entry->crc)
        ok = ws_fail(&failure, WS_ERROR_CORRUPT, "the CRC does not match the member's bytes");
    if (!ok)
        return blame_member(member, failure, &member->damage, error);
    member->has_sums = true;
    ok = !scan->options->examine_binaries || examine(scan, member, sink, error);
    if (ok && twins)
        ws_twins_remember(twins, scan->wheel, member);
    return ok;
}

static bool run_task(guint index, void *data, GError **error)
{
    Scan *scan = data;
    if (scan->ring && index == 0)
        return scan_member(scan, scan->members->pdata[0], scan->ring, &scan->shared_sink, error);
    if (scan->ring && index == 1) {
        ws_ring_help(scan->ring);
        return true;
    }
    WsMember *member = scan->members->pdata[scan->ring ? index - 1 : index];
    g_auto(Sink) sink = start_sink(scan, member);
    g_autoptr(WsRing) ring =
        ws_ring_new(MIN(member->size, WS_INFLATE_PIECE_BYTES), 1, consume, &sink);
    return scan_member(scan, member, ring, &sink, error);
}

bool ws_wheel_scan(WsWheel *wheel, const WsScanOptions *options, const WsWork *work, GError **error)
{
    g_autoptr(GPtrArray) by_size = ws_wheel_members_by_size(wheel, false);
    g_autoptr(GPtrArray) members = g_ptr_array_new();
    guint64 total = 0;
    WS_EACH (WsMember, member, by_size) {
        if (!member->has_sums && !member->damage) {
            g_ptr_array_add(members, member);
            total += member->size;
        }
    }
    g_autoptr(WsSpool) spool = ws_spool_new(work->temp_dir);
    Scan scan = {wheel, options, work, spool, members};
    const WsMember *largest = members->len ? members->pdata[0] : NULL;
    if (largest && largest->size > MAX(total / work->jobs, SMALLEST_SHARED_BYTES)) {
        scan.shared_sink = start_sink(&scan, largest);
        scan.ring = ws_ring_new(WS_INFLATE_PIECE_BYTES, RING_SLOTS, consume, &scan.shared_sink);
    }
    ws_work_begin(work, "reading", total);
    bool ok = ws_work_run(work->jobs, members->len + (scan.ring != NULL), run_task, &scan, error);
    ws_ring_free(scan.ring);
    clear_sink(&scan.shared_sink);
    return ok;
}

bool ws_wheel_require_sound_binaries(const WsWheel *wheel, WsOs os, GError **error)
{
    WS_EACH (const WsMember, member, wheel->members) {
        const char *file_name = ws_path_base(member->name);
        if (member->binary_fault && member->os == os &&
            (ws_text_matches("(?s).*\\.(so|so\\.\\d.*|dylib|pyd|(?i)dll)", file_name) ||
             ws_scheme_of(member->name, NULL) == WS_SCHEME_SCRIPTS))
            return ws_fail(error, WS_ERROR_CORRUPT, "%s is a broken %s file: %s; build it again",
                           member->name, ws_os_format(os), member->binary_fault);
    }
    return true;
}
