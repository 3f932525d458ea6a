/* Interprets the header and load commands of Mach-O as the facts that every format has. */
#include "binary/macho/macho.h"

#define MAGIC_32 0xfeedface
#define MAGIC_64 0xfeedfacf
#define FAT_MAGIC_32 0xcafebabe
#define FAT_MAGIC_64 0xcafebabf
#define FIRST_JAVA_VERSION 45 /* a class file has a fat one's magic, and this for its count */
#define NAME_BYTES 16
#define LC_REQ_DYLD 0x80000000
#define S_ATTR_INSTRUCTIONS 0x80000400 /* PURE or SOME */

enum {
    CPU_X86_64 = 0x1000007,
    CPU_ARM64 = 0x100000c,
    SUBTYPE_ARM64E = 2,
    PLATFORM_MACOS = 1,

    MH_OBJECT = 1,
    MH_EXECUTE = 2,
    MH_DYLIB = 6,
    MH_BUNDLE = 8,
    MH_TWOLEVEL = 0x80,

    S_ZEROFILL = 1,
    S_MOD_INIT_FUNC_POINTERS = 9,
    S_GB_ZEROFILL = 0xc,
    S_THREAD_LOCAL_ZEROFILL = 0x12,
    S_INIT_FUNC_OFFSETS = 0x16,

    N_EXT = 0x01,
    N_WEAK_REF = 0x40,
    N_WEAK_DEF = 0x80,
    EXECUTABLE_ORDINAL = 0xff,
};

/* Without LC_REQ_DYLD. */
enum {
    LC_SEGMENT = 0x01,
    LC_SYMTAB = 0x02,
    LC_DYSYMTAB = 0x0b,
    LC_LOAD_DYLIB = 0x0c,
    LC_ID_DYLIB = 0x0d,
    LC_LOAD_WEAK_DYLIB = 0x18,
    LC_SEGMENT_64 = 0x19,
    LC_RPATH = 0x1c,
    LC_CODE_SIGNATURE = 0x1d,
    LC_REEXPORT_DYLIB = 0x1f,
    LC_DYLD_INFO = 0x22,
    LC_LOAD_UPWARD_DYLIB = 0x23,
    LC_VERSION_MIN_MACOSX = 0x24,
    LC_VERSION_MIN_IPHONEOS = 0x25,
    LC_BUILD_VERSION = 0x32,
    LC_DYLD_EXPORTS_TRIE = 0x33,
};

typedef struct {
    WsParser parser;
    guint word; /* in bytes */
    bool is_for_other_system;
    GPtrArray *libraries; /* imports refer to them by number, from 1 on */
    guint64 symbols, strings;
    WsExtent defined, undefined; /* in symbols */
    WsExtent trie, signature;
} Image;

static WsCursor big_endian(WsCursor cursor)
{
    cursor.big_endian = true;
    return cursor;
}

static bool is_thin(guint32 magic)
{
    return magic == MAGIC_32 || magic == MAGIC_64;
}

bool ws_macho_has_magic(const void *bytes, gsize size)
{
    WsCursor fat = big_endian(ws_cursor(bytes, size));
    guint32 magic = ws_cursor_u32(&fat);
    guint32 count = ws_cursor_u32(&fat);
    return is_thin(GUINT32_SWAP_LE_BE(magic)) ||
           ((magic == FAT_MAGIC_32 || magic == FAT_MAGIC_64) && count > 0 &&
            count < FIRST_JAVA_VERSION);
}

GArray *ws_macho_find_slices(const WsContent *content, GError **error)
{
    guint8 bytes[8 + 32 * FIRST_JAVA_VERSION];
    guint64 size = ws_content_size(content);
    WsCursor header = big_endian(ws_cursor(bytes, MIN(size, sizeof bytes)));
    if (!ws_content_read(content, 0, bytes, header.size, error))
        return NULL;
    g_autoptr(GArray) slices = ws_array_new(sizeof(WsExtent), NULL);
    guint32 magic = ws_cursor_u32(&header);
    if (is_thin(GUINT32_SWAP_LE_BE(magic)))
        return g_array_append_vals(g_steal_pointer(&slices), &(WsExtent){0, size}, 1);
    guint word = magic == FAT_MAGIC_64 ? 8 : 4;
    guint64 total = 0;
    for (guint32 count = ws_cursor_u32(&header); count > 0; count--) {
        ws_cursor_take(&header, 8); /* the machine, which the slice tells again */
        WsExtent slice = {.offset = ws_cursor_uint(&header, word)};
        slice.size = ws_cursor_uint(&header, word);
        ws_cursor_take(&header, word);
        total += slice.size;
        if (header.overrun || !ws_range_fits(slice.offset, slice.size, size) || total > size)
            return ws_fail_null(error, WS_ERROR_CORRUPT, "its slices do not fit into it");
        g_array_append_val(slices, slice);
    }
    return g_steal_pointer(&slices);
}

static WsExtent take_extent(WsCursor *command, guint64 skipped)
{
    ws_cursor_take(command, skipped);
    guint64 offset = ws_cursor_u32(command);
    return (WsExtent){offset, ws_cursor_u32(command)};
}

/* A command has the offset of its string, which follows it. */
static char *take_string(Image *image, WsCursor *command)
{
    guint64 offset = ws_cursor_u32(command);
    bool fits = ws_parser_expect(&image->parser, offset < command->size, "list of load commands");
    return ws_parser_keep(&image->parser, fits ? command->bytes + offset : NULL,
                          command->size - offset);
}

static guint take_version(WsCursor *command)
{
    guint32 version = ws_cursor_u32(command);
    return WS_VERSION_LEVEL(version >> 16, MIN(version >> 8 & 0xff, 99));
}

static void read_section(Image *image, WsCursor *command, bool is_debug, bool is_in_file)
{
    WsBinary *binary = image->parser.binary;
    WsSection section = {
        ws_parser_keep(&image->parser, ws_cursor_take(command, NAME_BYTES), NAME_BYTES),
        .is_mapped = !is_debug};
    ws_cursor_take(command, NAME_BYTES + image->word);
    guint64 size = ws_cursor_uint(command, image->word);
    section.offset = ws_cursor_u32(command);
    ws_cursor_take(command, 12);
    guint32 flags = ws_cursor_u32(command);
    guint type = flags & 0xff;
    section.is_code = flags & S_ATTR_INSTRUCTIONS;
    ws_cursor_take(command, image->word + 4);
    bool is_zeros = type == S_ZEROFILL || type == S_GB_ZEROFILL || type == S_THREAD_LOCAL_ZEROFILL;
    section.size = is_in_file && section.offset && !is_zeros ? size : 0;
    ws_parser_add_section(&image->parser, section);
    binary->debug_bytes += is_debug ? section.size : 0;
    binary->code_bytes += g_str_equal(section.name, "__text") ? section.size : 0;
    if (type == S_MOD_INIT_FUNC_POINTERS || type == S_INIT_FUNC_OFFSETS)
        binary->constructors += section.size / (type == S_INIT_FUNC_OFFSETS ? 4 : image->word);
}

static void read_segment(Image *image, WsCursor *command)
{
    const char *name =
        ws_parser_keep(&image->parser, ws_cursor_take(command, NAME_BYTES), NAME_BYTES);
    ws_cursor_take(command, image->word);
    guint64 mapped = ws_cursor_uint(command, image->word);
    ws_cursor_take(command, image->word);
    bool is_in_file = ws_cursor_uint(command, image->word) > 0;
    ws_cursor_take(command, 8);
    guint32 count = ws_cursor_u32(command);
    ws_cursor_take(command, 4);
    bool is_debug = g_str_equal(name, "__DWARF");
    if (is_in_file && !is_debug && !g_str_equal(name, "__LINKEDIT"))
        image->parser.binary->mapped_span += mapped;
    for (; count > 0 && !command->overrun && !image->parser.failure; count--)
        read_section(image, command, is_debug, is_in_file);
}

static void read_library(Image *image, WsCursor *command, guint32 type)
{
    enum {
        USE_MARKER = 0x1a741800, /* in the place of the time: flags follow the versions */
        USE_WEAK = 1,
        USE_REEXPORT = 2,
    };
    WsBinary *binary = image->parser.binary;
    const char *name = take_string(image, command);
    bool has_flags = ws_cursor_u32(command) == USE_MARKER;
    ws_cursor_take(command, 8);
    guint32 flags = has_flags ? ws_cursor_u32(command) : 0;
    bool is_weak = type == LC_LOAD_WEAK_DYLIB || (flags & USE_WEAK);
    if (type == LC_REEXPORT_DYLIB || (flags & USE_REEXPORT))
        binary->features |= WS_FEATURE_REEXPORTS;
    ws_parser_add_name(&image->parser, image->libraries, name);
    ws_parser_add_name(&image->parser, is_weak ? binary->optional : binary->needed, name);
}

static void read_versions(Image *image, WsCursor *command, bool is_for_macos)
{
    image->is_for_other_system |= !is_for_macos;
    if (!is_for_macos)
        return;
    image->parser.binary->minimum_system = take_version(command);
    image->parser.binary->sdk = take_version(command);
}

static void read_command(Image *image, WsCursor *command, guint32 type)
{
    WsBinary *binary = image->parser.binary;
    switch (type) {
    case LC_SEGMENT:
    case LC_SEGMENT_64:
        read_segment(image, command);
        break;
    case LC_LOAD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
    case LC_LOAD_UPWARD_DYLIB:
        read_library(image, command, type);
        break;
    case LC_ID_DYLIB:
        binary->soname = take_string(image, command);
        break;
    case LC_RPATH:
        ws_parser_add_name(&image->parser, binary->search_folders, take_string(image, command));
        break;
    case LC_VERSION_MIN_MACOSX:
    case LC_VERSION_MIN_IPHONEOS:
        read_versions(image, command, type == LC_VERSION_MIN_MACOSX);
        break;
    case LC_BUILD_VERSION:
        read_versions(image, command, ws_cursor_u32(command) == PLATFORM_MACOS);
        break;
    case LC_SYMTAB:
        image->symbols = take_extent(command, 0).offset;
        image->strings = take_extent(command, 0).offset;
        break;
    case LC_DYSYMTAB:
        image->defined = take_extent(command, 8);
        image->undefined = take_extent(command, 0);
        break;
    case LC_DYLD_INFO:
    case LC_DYLD_EXPORTS_TRIE:
        image->trie = take_extent(command, type == LC_DYLD_INFO ? 32 : 0);
        break;
    case LC_CODE_SIGNATURE:
        image->signature = take_extent(command, 0);
        break;
    default:
        break;
    }
}

static void read_commands(Image *image, WsCursor commands, guint32 count)
{
    for (; count > 0 && !image->parser.failure; count--) {
        WsCursor ahead = commands;
        guint32 type = ws_cursor_u32(&ahead) & ~LC_REQ_DYLD;
        guint32 size = ws_cursor_u32(&ahead);
        const guint8 *bytes = ws_cursor_take(&commands, size);
        WsCursor command = ws_cursor(bytes, bytes ? size : 0);
        if (ws_cursor_take(&command, 8))
            read_command(image, &command, type);
        ws_parser_expect(&image->parser, !command.overrun, "list of load commands");
    }
}

static void read_symbols(Image *image, WsExtent range, bool are_imports)
{
    WsParser *parser = &image->parser;
    WsBinary *binary = parser->binary;
    guint64 each = 8 + image->word;
    WsCursor table =
        ws_parser_table(parser, image->symbols + range.offset * each, range.size * each);
    while (ws_cursor_left(&table) > 0 && !parser->failure) {
        const char *name = ws_parser_string(parser, image->strings + ws_cursor_u32(&table));
        guint type = ws_cursor_u16(&table) & 0xff;
        guint description = ws_cursor_u16(&table);
        ws_cursor_take(&table, image->word);
        WsSymbol symbol = {ws_macho_plain_name(name),
                           .is_weak = description & (are_imports ? N_WEAK_REF : N_WEAK_DEF)};
        guint ordinal = description >> 8;
        if (are_imports && !(binary->features & WS_FEATURE_FLAT_NAMESPACE) && ordinal > 0 &&
            ordinal <= image->libraries->len && ordinal < EXECUTABLE_ORDINAL - 1)
            symbol.file = image->libraries->pdata[ordinal - 1];
        if (type & N_EXT)
            ws_parser_add_symbol(parser, are_imports ? binary->imports : binary->exports, symbol);
    }
}

static const WsArch *find_arch(guint32 cpu, guint32 subtype)
{
    return cpu == CPU_X86_64                                        ? &ws_macos_x86_64
           : cpu == CPU_ARM64 && (subtype & 0xff) != SUBTYPE_ARM64E ? &ws_macos_arm64
                                                                    : NULL;
}

static void read_image(Image *image)
{
    WsParser *parser = &image->parser;
    WsBinary *binary = parser->binary;
    WsCursor header = ws_parser_peek(parser, 0, 28);
    guint32 magic = ws_cursor_u32(&header);
    guint32 cpu = ws_cursor_u32(&header);
    guint32 subtype = ws_cursor_u32(&header);
    guint32 type = ws_cursor_u32(&header);
    guint32 count = ws_cursor_u32(&header);
    guint32 size = ws_cursor_u32(&header);
    binary->features = ws_cursor_u32(&header) & MH_TWOLEVEL ? 0 : WS_FEATURE_FLAT_NAMESPACE;
    /* A slice may also be a static library, or for PowerPC. A .dSYM file has a type of its own. */
    binary->kind = !is_thin(magic)                         ? WS_BINARY_OTHER
                   : type == MH_DYLIB || type == MH_BUNDLE ? WS_BINARY_LIBRARY
                   : type == MH_EXECUTE                    ? WS_BINARY_PROGRAM
                   : type == MH_OBJECT                     ? WS_BINARY_OBJECT
                                                           : WS_BINARY_OTHER;
    if (binary->kind == WS_BINARY_OTHER)
        return;
    image->word = magic == MAGIC_64 ? 8 : 4;
    read_commands(image, ws_parser_table(parser, 24 + image->word, size), count);
    if (binary->minimum_system || !image->is_for_other_system)
        binary->arch = find_arch(cpu, subtype);
    if (binary->kind == WS_BINARY_OBJECT)
        return;
    binary->is_dynamic = true;
    read_symbols(image, image->undefined, true);
    /* dyld reads the trie, and strip may have taken the names from the other table. */
    if (image->trie.size > 0)
        ws_macho_read_trie(parser, image->trie);
    else
        read_symbols(image, image->defined, false);
    if (binary->arch == &ws_macos_arm64)
        binary->signature_fault = ws_macho_find_signature_fault(parser, image->signature);
}

WsBinary *ws_macho_describe(const WsContent *slice, GError **error)
{
    g_autoptr(GPtrArray) libraries = g_ptr_array_new();
    Image image = {ws_parser_start(slice, WS_OS_MACOS), .libraries = libraries};
    read_image(&image);
    WsBinary *binary = image.parser.binary;
    g_autofree char *rpath = ws_strings_join(binary->search_folders, ":");
    binary->rpath = *rpath ? ws_parser_keep(&image.parser, rpath, strlen(rpath)) : NULL;
    return ws_parser_finish(&image.parser, error);
}
