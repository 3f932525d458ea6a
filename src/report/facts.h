/* The "facts" object of docs/json.md, which `show` and `diff` make for every format. */
#pragma once

#include "base/json.h"
#include "check/audit.h"
#include "report/printer.h"

/* `repaired` has the binaries that count towards the tag. */
json_t *ws_show_facts(const WsAudit *audit, const WsWheel *repaired);
void ws_write_show(WsPrinter *printer, const json_t *facts);

/* "10.13", or NULL if the binary does not say. */
json_t *ws_fact_of_minimum_system(const WsBinary *binary);

/* The machine of each slice, or NULL unless it is Mach-O or PE. */
json_t *ws_fact_of_machines(WsBinary *binary);

/* Both wheels must be scanned with digests, and undamaged. */
json_t *ws_diff_facts(const WsAudit *was, const WsAudit *is);
void ws_write_diff(WsPrinter *printer, const json_t *facts);

/* The "estimates" object, from `shrink`. */
void ws_write_estimates(WsPrinter *printer, const json_t *estimates);

/* cpu_facts.c: adds to `object` what a member, or with NULL the wheel, needs of the processor;
 * and with `binary`, what else it holds. `startup` may be NULL. */
void ws_add_cpu_needs(json_t *object, const WsStartup *startup, const char *member,
                      const WsBinary *binary);

/* The keys that are read back. A misspelt one does not compile, and a required one that is absent
 * fails an assertion. One that may be absent is written through WS_KEY() too. */
typedef struct {
    char added, binaries, blas, change, cpu, cpu_dispatched, cpu_needed, cuda_linkage, dlopen,
        earned_tag, evidence, floors, gpu_targets, how, kind, library, linkage, loaded_by,
        mapped_span, member, members, mode, name, needed, needs, new, new_size, old, old_name,
        old_size, openmp, platform_tags, project, reason, removed, requirements, requires_python,
        rpath, runpath, sections, size, soname, source, sum, symbol_versions, tag, tags, unchanged,
        unpacked_size, version;
    char arguments, command, cost, folders, limit, obstacle, saving, steps, unpacked_saving;
    char machine, machines, minimum_system;
} WsFactKeys;

#define WS_KEY(key) (&#key[0 * offsetof(WsFactKeys, key)])

#define ws_fact(object, key) ws_json_require((object), WS_KEY(key))
#define ws_fact_text(object, key) json_string_value(ws_fact(object, key))
#define ws_fact_count(object, key) ((guint64)json_integer_value(ws_fact(object, key)))
#define ws_fact_or_null(object, key) json_object_get((object), WS_KEY(key))
#define ws_fact_text_or_null(object, key) json_string_value(ws_fact_or_null(object, key))
