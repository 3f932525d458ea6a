/* Reads a gzip file as a stream. libarchive could, but it does not compare the CRC. */
#pragma once

#include "base/content.h"

typedef struct WsGunzip WsGunzip;

/* Borrows `content`. */
WsGunzip *ws_gunzip_new(const WsContent *content);
void ws_gunzip_free(WsGunzip *gunzip);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WsGunzip, ws_gunzip_free)

/* Lends the next bytes until the next call. At the end, *length is 0. */
const void *ws_gunzip_read(WsGunzip *gunzip, gsize *length, GError **error);
