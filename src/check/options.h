/* What the user asks of the rules. command/settings/options.c says what each field means. */
#pragma once

#include "base/base.h"

typedef struct {
    guint64 max_size;
    guint64 max_unpacked_size;
    guint64 max_lib_size;
    char *max_growth;
    GPtrArray *require_dynamic;
    GPtrArray *forbid_lib;
    GPtrArray *forbid_symbol;
    char *cuda_arch;
    GPtrArray *exclude;
    GPtrArray *preload;
    bool disable_isa_ext_check;
    bool pypi;
    GPtrArray *ignore;
    bool strict;
} WsCheckOptions;
