/* Interprets the headers, imports and exports of PE as the facts that every format has. */
#include "binary/pe/pe.h"

#include "binary/parser.h"

#include <stdlib.h>

#define DOS_MAGIC 0x5a4d
#define HEADER_POINTER_OFFSET 0x3c
#define PE_MAGIC 0x4550
#define MAGIC_64 0x20b
#define FILE_HEADER_BYTES 24
#define SECTION_HEADER_BYTES 40
#define COFF_SYMBOL_BYTES 18
#define NAME_BYTES 8

enum {
    MACHINE_I386 = 0x14c,
    MACHINE_AMD64 = 0x8664,
    MACHINE_ARM64 = 0xaa64,
    FILE_IS_DLL = 0x2000,
    SECTION_EXECUTE = 0x20000000,
    SUBSYSTEM_GUI = 2,
    SUBSYSTEM_CONSOLE = 3,
    CLR_IL_ONLY = 1,

    SEARCH_DLL_LOAD_DIR = 0x100,
    SEARCH_APPLICATION_DIR = 0x200,
    SEARCH_USER_DIRS = 0x400,
    SEARCH_DEFAULT_DIRS = 0x1000,
};

enum {
    EXPORTS = 0,
    IMPORTS = 1,
    LOAD_CONFIGURATION = 10,
    DELAYED_IMPORTS = 13,
    CLR_HEADER = 14,
    DIRECTORY_COUNT
};

typedef struct {
    guint64 address;
    WsExtent bytes;
} Mapping;

typedef struct {
    WsParser parser;
    guint word; /* in bytes */
    guint64 base;
    guint64 directories[DIRECTORY_COUNT]; /* addresses; 0 where there is none */
    GArray *mappings;                     /* Mapping; the format has them by address */
} Image;

bool ws_pe_has_magic(const void *bytes, gsize size)
{
    WsCursor stub = ws_cursor(bytes, MIN(size, WS_PARSER_WINDOW_BYTES));
    WsCursor header = stub;
    bool is_program = ws_cursor_u16(&stub) == DOS_MAGIC;
    ws_cursor_take(&stub, HEADER_POINTER_OFFSET - 2);
    ws_cursor_take(&header, ws_cursor_u32(&stub));
    return is_program && ws_cursor_u32(&header) == PE_MAGIC;
}

static int compare_with_mapping(const void *key, const void *item)
{
    guint64 address = *(const guint64 *)key;
    const Mapping *mapping = item;
    return address < mapping->address ? -1 : address - mapping->address >= mapping->bytes.size;
}

static guint64 offset_of(Image *image, guint64 address, const char *part)
{
    const GArray *all = image->mappings;
    const Mapping *mapping =
        all->len ? bsearch(&address, all->data, all->len, sizeof *mapping, compare_with_mapping)
                 : NULL;
    ws_parser_expect(&image->parser, mapping != NULL, part);
    return mapping ? mapping->bytes.offset + (address - mapping->address) : 0;
}

static WsCursor peek_at(Image *image, guint64 address, gsize size, const char *part)
{
    return ws_parser_peek(&image->parser, offset_of(image, address, part), size);
}

/* `strings` has the names that are too long for a header, which then says "/4". */
static void read_sections(Image *image, WsCursor table, guint64 strings)
{
    WsParser *parser = &image->parser;
    while (ws_cursor_left(&table) > 0 && !parser->failure) {
        const char *name = ws_parser_keep(parser, ws_cursor_take(&table, NAME_BYTES), NAME_BYTES);
        guint64 long_name = *name == '/' ? strings + g_ascii_strtoull(name + 1, NULL, 10) : 0;
        if (strings && long_name && long_name < ws_content_size(parser->content))
            name = ws_parser_string(parser, long_name);
        guint64 mapped_size = ws_cursor_u32(&table);
        Mapping mapping = {ws_cursor_u32(&table)};
        mapping.bytes.size = ws_cursor_u32(&table);
        mapping.bytes.offset = ws_cursor_u32(&table);
        ws_cursor_take(&table, 12);
        bool is_code = ws_cursor_u32(&table) & SECTION_EXECUTE;
        g_array_append_val(image->mappings, mapping);

        guint64 size = mapped_size ? MIN(mapped_size, mapping.bytes.size) : mapping.bytes.size;
        bool is_debug = g_str_has_prefix(name, ".debug_") || g_str_has_prefix(name, ".zdebug_");
        ws_parser_add_section(parser,
                              (WsSection){name, mapping.bytes.offset, size, !is_debug, is_code});
        parser->binary->debug_bytes += is_debug ? size : 0;
        parser->binary->code_bytes += g_str_equal(name, ".text") ? size : 0;
    }
}

/* Windows takes a name in any case, and adds the suffix to one that has none. */
static const char *read_dll_name(Image *image, guint64 address)
{
    WsParser *parser = &image->parser;
    const char *spelled = ws_parser_string(parser, offset_of(image, address, "table of imports"));
    g_autofree char *whole = g_strconcat(spelled, strchr(spelled, '.') ? "" : ".dll", NULL);
    g_autofree char *name = g_ascii_strdown(whole, -1);
    return ws_parser_keep(parser, name, strlen(name));
}

/* The addresses of an old linker's delayed imports include the `base` of the image. */
static void read_thunks(Image *image, guint64 address, guint64 base, WsSymbol symbol)
{
    WsParser *parser = &image->parser;
    for (address -= base; !parser->failure; address += image->word) {
        WsCursor entry = peek_at(image, address, image->word, "table of imports");
        guint64 thunk = ws_cursor_uint(&entry, image->word);
        if (thunk == 0)
            return;
        char number[8];
        g_snprintf(number, sizeof number, "#%u", (guint)(thunk & 0xffff));
        symbol.name =
            thunk >> (8 * image->word - 1)
                ? ws_parser_keep(parser, number, sizeof number)
                : ws_parser_string(parser, offset_of(image, thunk - base + 2, "table of imports"));
        ws_parser_add_symbol(parser, parser->binary->imports, symbol);
    }
}

static void read_imports(Image *image, bool are_delayed)
{
    WsParser *parser = &image->parser;
    gsize fields = are_delayed ? 8 : 5;
    guint64 address = image->directories[are_delayed ? DELAYED_IMPORTS : IMPORTS];
    for (; address && !parser->failure; address += 4 * fields) {
        WsCursor entry = peek_at(image, address, 4 * fields, "table of imports");
        guint32 field[5];
        for (guint i = 0; i < G_N_ELEMENTS(field); i++)
            field[i] = ws_cursor_u32(&entry);
        guint64 name = field[are_delayed ? 1 : 3];
        guint64 thunks = field[are_delayed || !field[0] ? 4 : 0];
        guint64 base = are_delayed && !(field[0] & 1) ? image->base : 0;
        if (!name || !thunks)
            return;
        WsSymbol symbol = {.file = read_dll_name(image, name - base), .is_lazy = are_delayed};
        WsBinary *binary = parser->binary;
        ws_parser_add_name(parser, are_delayed ? binary->optional : binary->needed, symbol.file);
        read_thunks(image, thunks, base, symbol);
    }
}

static void read_exports(Image *image)
{
    const char *part = "table of exports";
    WsParser *parser = &image->parser;
    WsCursor header = peek_at(image, image->directories[EXPORTS], 40, part);
    ws_cursor_take(&header, 16);
    parser->binary->first_ordinal = ws_cursor_u32(&header);
    parser->binary->ordinal_count = ws_cursor_u32(&header);
    guint64 count = ws_cursor_u32(&header);
    ws_cursor_take(&header, 4);
    guint64 address = ws_cursor_u32(&header);
    WsCursor names =
        ws_parser_table(parser, count ? offset_of(image, address, part) : 0, 4 * count);
    while (ws_cursor_left(&names) > 0 && !parser->failure) {
        WsSymbol symbol = {ws_parser_string(parser, offset_of(image, ws_cursor_u32(&names), part))};
        ws_parser_add_symbol(parser, parser->binary->exports, symbol);
    }
}

/* /DEPENDENTLOADFLAG replaces the search for the file's own imports. */
static void read_load_flags(Image *image)
{
    const char *part = "load configuration";
    guint64 address = image->directories[LOAD_CONFIGURATION];
    guint64 place = image->word == 8 ? 78 : 54;
    WsCursor size = peek_at(image, address, 4, part);
    if (ws_cursor_u32(&size) < place + 2)
        return;
    WsCursor field = peek_at(image, address + place, 2, part);
    guint flags = ws_cursor_u16(&field);
    WsBinary *binary = image->parser.binary;
    guint own =
        binary->kind == WS_BINARY_PROGRAM ? SEARCH_APPLICATION_DIR | SEARCH_DEFAULT_DIRS : 0;
    if (flags >= SEARCH_DLL_LOAD_DIR && !(flags & (SEARCH_DLL_LOAD_DIR | own)))
        binary->features |= WS_FEATURE_NO_OWN_FOLDER;
    if (flags >= SEARCH_DLL_LOAD_DIR && !(flags & (SEARCH_USER_DIRS | SEARCH_DEFAULT_DIRS)))
        binary->features |= WS_FEATURE_NO_ADDED_FOLDERS;
}

/* Says whether the file is for an ordinary process, unlike a driver. */
static bool read_optional_header(Image *image, WsCursor header)
{
    image->word = ws_cursor_u16(&header) == MAGIC_64 ? 8 : 4;
    guint64 linker = ws_cursor_uint(&header, 1);
    guint64 linker_minor = ws_cursor_uint(&header, 1);
    image->parser.binary->sdk = (guint)WS_VERSION_LEVEL(linker, MIN(linker_minor, 99));
    ws_cursor_take(&header, 28 - image->word);
    image->base = ws_cursor_uint(&header, image->word);
    ws_cursor_take(&header, 24);
    image->parser.binary->mapped_span = ws_cursor_u32(&header);
    ws_cursor_take(&header, 8);
    guint subsystem = ws_cursor_u16(&header);
    ws_cursor_take(&header, 6 + 4 * image->word);
    guint32 count = ws_cursor_u32(&header);
    for (guint i = 0; i < MIN(count, DIRECTORY_COUNT); i++)
        image->directories[i] = ws_cursor_u64(&header) & G_MAXUINT32;
    ws_parser_expect(&image->parser, !header.overrun, "header");
    return subsystem == SUBSYSTEM_GUI || subsystem == SUBSYSTEM_CONSOLE;
}

/* An assembly of .NET and a file of resources name a machine, but serve any. */
static bool has_machine_code(Image *image)
{
    if (!image->directories[CLR_HEADER])
        return image->directories[IMPORTS] || image->directories[EXPORTS] ||
               image->parser.binary->code_bytes > 0;
    WsCursor flags = peek_at(image, image->directories[CLR_HEADER] + 16, 4, "header for .NET");
    return !(ws_cursor_u32(&flags) & CLR_IL_ONLY) && image->directories[IMPORTS];
}

static void read_image(Image *image)
{
    WsParser *parser = &image->parser;
    WsBinary *binary = parser->binary;
    WsCursor pointer = ws_parser_peek(parser, HEADER_POINTER_OFFSET, 4);
    guint64 offset = ws_cursor_u32(&pointer);
    WsCursor header = ws_parser_table(parser, offset, FILE_HEADER_BYTES);
    ws_cursor_take(&header, 4);
    guint machine = ws_cursor_u16(&header);
    guint64 section_count = ws_cursor_u16(&header);
    ws_cursor_take(&header, 4);
    guint64 strings = ws_cursor_u32(&header);
    strings += (guint64)ws_cursor_u32(&header) * COFF_SYMBOL_BYTES;
    guint64 optional_size = ws_cursor_u16(&header);
    bool is_dll = ws_cursor_u16(&header) & FILE_IS_DLL;

    offset += FILE_HEADER_BYTES;
    bool is_ordinary = read_optional_header(image, ws_parser_table(parser, offset, optional_size));
    read_sections(
        image,
        ws_parser_table(parser, offset + optional_size, section_count * SECTION_HEADER_BYTES),
        strings);
    binary->is_dynamic = (is_dll || is_ordinary) && has_machine_code(image);
    binary->kind = !binary->is_dynamic ? WS_BINARY_OTHER
                   : is_dll            ? WS_BINARY_LIBRARY
                                       : WS_BINARY_PROGRAM;
    if (!binary->is_dynamic)
        return;
    binary->arch = machine == MACHINE_AMD64   ? &ws_windows_amd64
                   : machine == MACHINE_ARM64 ? &ws_windows_arm64
                   : machine == MACHINE_I386  ? &ws_windows_x86
                                              : NULL;
    read_imports(image, false);
    read_imports(image, true);
    if (image->directories[EXPORTS])
        read_exports(image);
    if (image->directories[LOAD_CONFIGURATION])
        read_load_flags(image);
}

WsBinary *ws_pe_describe(const WsContent *content, GError **error)
{
    g_autoptr(GArray) mappings = ws_array_new(sizeof(Mapping), NULL);
    Image image = {ws_parser_start(content, WS_OS_WINDOWS), .mappings = mappings};
    read_image(&image);
    return ws_parser_finish(&image.parser, error);
}
