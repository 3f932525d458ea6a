/* Tells how a file uses cuDNN and cuBLAS. A copy that was linked in with hidden symbols and then
 * stripped shows no symbol at all, but it still holds the library's internal strings. */
#pragma once

#include "binary/elf/facts.h"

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

/* What was seen in a file's bytes, which no edit of its needs changes. */
typedef struct {
    guint32 strings; /* a bit for each sign in vendor.c */
    bool defines_api[WS_VENDOR_COUNT];
} WsVendorSigns;

bool ws_vendor_find_signs(const WsElfImage *image, const WsElf *elf, WsVendorSigns *signs,
                          GError **error);

/* Appends what the verdict rests on to `evidence`, a string list, unless that is NULL. */
WsLinkage ws_vendor_linkage(WsVendor vendor, const WsElf *elf, const WsVendorSigns *signs,
                            GPtrArray *evidence);

const char *ws_vendor_name(WsVendor vendor);    /* "cuDNN" */
const char *ws_vendor_library(WsVendor vendor); /* "libcudnn" */
const char *ws_linkage_name(WsLinkage linkage); /* "dynamic" */
