/* The two sums that a wheel keeps of each member: the ZIP's CRC and RECORD's SHA-256. */
#pragma once

#include "base/digest.h"

typedef struct {
    guint32 crc;
    WsSha256 sha256;
} WsChecksums;

typedef struct {
    guint32 crc;
    WsHasher *hasher;
} WsChecksummer;

WsChecksummer ws_checksummer_start(void);
void ws_checksummer_update(WsChecksummer *summer, const void *bytes, gsize size);
WsChecksums ws_checksummer_finish(WsChecksummer *summer);
void ws_checksummer_clear(WsChecksummer *summer);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WsChecksummer, ws_checksummer_clear)

bool ws_checksums_of_content(const WsContent *content, WsChecksums *sums, GError **error);
