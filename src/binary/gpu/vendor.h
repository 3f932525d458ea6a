/* Tells how a file uses cuDNN and cuBLAS. A copy that was linked in with hidden symbols and then
 * stripped shows no symbol at all, but it still holds the library's internal strings. */
#pragma once

#include "binary/binary.h"

typedef enum {
    WS_VENDOR_CUDNN,
    WS_VENDOR_CUBLAS,
    WS_VENDOR_COUNT,
} WsVendor;

typedef enum {
    WS_LINKAGE_NONE,
    WS_LINKAGE_DYNAMIC,
    WS_LINKAGE_STATIC,
    WS_LINKAGE_BOTH,
    WS_LINKAGE_DLOPEN,
    WS_LINKAGE_UNKNOWN,
} WsLinkage;

/* For the reader, which fills in WsVendorSigns. */
void ws_vendor_find_strings(WsVendorSigns *signs, const char *bytes, gsize size);
void ws_vendor_find_exports(WsBinary *binary);
bool ws_vendor_is_hinted(WsVendor vendor, const WsBinary *binary);
GHashTable *ws_vendor_entry_points(WsVendor vendor); /* a set of names */

/* Appends what the verdict rests on to `evidence`, a string list, unless that is NULL. */
WsLinkage ws_vendor_linkage(WsVendor vendor, const WsBinary *binary, GPtrArray *evidence);

const char *ws_vendor_name(WsVendor vendor);    /* "cuDNN" */
const char *ws_vendor_library(WsVendor vendor); /* "libcudnn" */
const char *ws_linkage_name(WsLinkage linkage); /* "dynamic" */
