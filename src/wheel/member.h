/* One file of a wheel. */
#pragma once

#include "archive/zip.h"
#include "base/digest.h"
#include "binary/read.h"

typedef struct {
    char *name;
    guint64 size;
    WsDosTime time; /* 0 if it has none yet */
    bool is_executable;
    bool is_symlink;
    bool is_placed; /* by --add or from an unpacked folder, and not by the build */

    /* An untouched member has an entry, a new one has a content, and an edited one has both. The
     * scan also leaves a content to binaries that may be edited. */
    const WsZipEntry *entry;
    WsContent *content;
    WsContent *borrowed; /* instead of an entry: its deflate stream in another wheel; or NULL */
    GArray *checkpoints; /* WsCheckpoint, in either stream */
    bool is_changed;
    char *pack_key; /* members of any wheel that have the same key have the same bytes; or NULL */

    bool has_sums;
    WsChecksums sums;
    WsBinary *binary;         /* NULL unless it is one, and was examined */
    WsStaticLibrary archived; /* all zero unless it is one */
    char *damage;             /* why it cannot be inflated, or NULL */
    char *binary_fault;       /* why it starts like a binary but cannot be read as one, or NULL */
    WsOs os;                  /* whose format it then starts like */
} WsMember;

WsMember *ws_member_from_entry(const WsZipEntry *entry);
void ws_member_free(WsMember *member);

/* Gives it other bytes. `binary`, which describes them, may be NULL. */
void ws_member_replace(WsMember *member, WsContent *content, WsBinary *binary);

/* The same for a patched form of member->content, so that the old deflate stream can be reused. */
void ws_member_edit(WsMember *member, WsContent *patched, WsBinary *binary);

/* Gives it the bytes of `original`, a binary that was kept by the scan of another archive, along
 * with their compressed form. */
void ws_member_borrow(WsMember *member, const WsZip *zip, const WsMember *original);

/* Makes a scanned link the same as `target`, in all but name and time. */
void ws_member_become_copy(WsMember *link, const WsMember *target);

guint64 ws_member_debug_bytes(const WsMember *member);

/* In the archive that it was last read from or written to. */
guint64 ws_member_packed_size(const WsMember *member);
