/* What the user asks of the rules. command/settings/options.c says what each field means. */
#pragma once

#include "binary/cpu/features.h"

typedef struct {
    guint64 max_size;
    guint64 max_unpacked_size;
    guint64 max_lib_size;
    char *max_growth;
    GPtrArray *require_dynamic;
    GPtrArray *forbid_lib;
    GPtrArray *forbid_symbol;
    char *cuda_arch;
    GPtrArray *cpu_baseline;
    GPtrArray *exclude;
    GPtrArray *preload;
    bool disable_isa_ext_check;
    bool pypi;
    GPtrArray *ignore;
    bool strict;
} WsCheckOptions;

static inline guint ws_allowed_isa_level(const WsCheckOptions *options)
{
    return options->disable_isa_ext_check ? G_MAXUINT : ws_cpu_x86_level(options->cpu_baseline);
}
