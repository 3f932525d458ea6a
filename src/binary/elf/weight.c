#include "binary/elf/weight.h"

#include "base/limits.h"
#include "base/list.h"
#include "base/size.h"

#include <string.h>

typedef struct {
    guint64 bytes;
    guint64 most;
} Sum;

/* Reads no more than the sum has room for. */
static void add_name(Sum *sum, const char *name)
{
    if (name && sum->bytes <= sum->most)
        sum->bytes += strlen(name);
}

static void add_symbols(Sum *sum, const GArray *symbols)
{
    WS_EACH_IN_ARRAY (const WsSymbol, symbol, symbols) {
        add_name(sum, symbol->name);
        add_name(sum, symbol->version);
        add_name(sum, symbol->file);
    }
}

static bool require_short(const char *what, const char *text, guint64 limit, GError **error)
{
    return !text || strlen(text) <= limit ||
           ws_fail(error, WS_ERROR_LIMIT, "%s has %s, and the limit is %s", what,
                   ws_size_exact(strlen(text)).text, ws_size_brief(limit).text);
}

static bool add_short_name(Sum *sum, const char *name, GError **error)
{
    add_name(sum, name);
    return require_short("the name of a library or version in it", name, WS_MAX_ELF_NAME_BYTES,
                         error);
}

static bool add_search_path(Sum *sum, const char *path, GError **error)
{
    add_name(sum, path);
    if (!require_short("its search path", path, WS_MAX_SEARCH_PATH_BYTES, error))
        return false;
    guint entries = 1;
    for (const char *at = path; *at; at++)
        entries += *at == ':' || *at == '\n';
    return entries <= WS_MAX_ELF_LIST_ITEMS ||
           ws_fail(error, WS_ERROR_LIMIT, "its search path has %s entries, and the limit is %s",
                   ws_count_text(entries).text, ws_count_text(WS_MAX_ELF_LIST_ITEMS).text);
}

static bool add_loader_names(Sum *sum, const WsBinary *binary, const WsElfImage *image,
                             GError **error)
{
    WS_EACH_IN_ARRAY (const Elf64_Dyn, entry, image->dynamic) {
        if (!ws_elf_tag_is_string(entry->d_tag))
            continue;
        const char *text = image->strings + entry->d_un.d_val;
        bool is_path = entry->d_tag == DT_RPATH || entry->d_tag == DT_RUNPATH;
        if (!(is_path ? add_search_path(sum, text, error) : add_short_name(sum, text, error)))
            return false;
    }
    WS_EACH_IN_ARRAY (const WsVersionNeed, need, binary->version_needs)
        if (!add_short_name(sum, need->file, error) || !add_short_name(sum, need->version, error))
            return false;
    WS_EACH (const char, version, binary->versions)
        if (!add_short_name(sum, version, error))
            return false;
    return add_short_name(sum, binary->interpreter, error);
}

static bool require_little_overlap(const char *what, Sum sum, GError **error)
{
    return sum.bytes <= sum.most ||
           ws_fail(error, WS_ERROR_LIMIT,
                   "its %s overlap, and add up to more than %d times its size, which is the limit",
                   what, WS_MAX_ELF_OVERLAP);
}

static guint64 array_bytes(GArray *array)
{
    return (guint64)array->len * g_array_get_element_size(array);
}

bool ws_elf_weigh(WsBinary *binary, const WsElfImage *image, GError **error)
{
    Sum names = {.most = WS_MAX_ELF_OVERLAP * ws_content_size(image->content)};
    Sum sections = names;
    Sum segments = names;
    if (!add_loader_names(&names, binary, image, error))
        return false;
    add_symbols(&names, binary->imports);
    add_symbols(&names, binary->exports);
    WS_EACH_IN_ARRAY (const WsSection, section, binary->sections) {
        add_name(&names, section->name);
        sections.bytes += section->size;
    }
    WS_EACH_IN_ARRAY (const Elf64_Phdr, segment, image->segments)
        segments.bytes += segment->p_type == PT_LOAD ? segment->p_filesz : 0;
    binary->weight = MAX(binary->weight, names.bytes) + array_bytes(binary->imports) +
                     array_bytes(binary->exports) + array_bytes(binary->version_needs) +
                     array_bytes(binary->sections) + array_bytes(image->segments) +
                     (binary->needed->len + binary->versions->len) * sizeof(char *);
    return require_little_overlap("names", names, error) &&
           require_little_overlap("sections", sections, error) &&
           require_little_overlap("segments", segments, error);
}
