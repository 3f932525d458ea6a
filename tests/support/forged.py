"""Shared libraries for x86-64, put together byte by byte in shapes that no linker would make."""

import struct

DT_NEEDED, DT_HASH, DT_STRTAB, DT_SYMTAB, DT_STRSZ, DT_RUNPATH = 1, 4, 5, 6, 10, 29
PT_LOAD, PT_DYNAMIC, PT_GNU_STACK = 1, 2, 0x6474E551
PLATFORM = "manylinux_2_28_x86_64"


def library(
    *, needs=(), runpath=None, imports=(), exports=(), blanks=0, padding=0, loads=1, sections=0
):
    """Equal names share their bytes.

    `blanks` is a number of nameless symbols, and `padding` of unused bytes among the strings.
    Each of the `loads` segments, and of the `sections`, covers the whole file.
    """
    strings, offsets = bytearray(1 + padding), {}

    def intern(name):
        if name not in offsets:
            offsets[name] = len(strings)
            strings.extend(name.encode() + b"\0")
        return offsets[name]

    tags = [(DT_NEEDED, intern(name)) for name in needs]
    tags += [(DT_RUNPATH, intern(runpath))] if runpath else []
    symbols = bytes(24 * (1 + blanks)) + b"".join(
        struct.pack("<IBBH16x", intern(name), 0x12, 0, section)
        for section, names in enumerate([imports, exports])
        for name in names
    )
    count = len(symbols) // 24
    hashes = struct.pack("<II", 1, count) + bytes(8 * (count // 2 + 1))
    sections_at = 64 + 56 * (loads + 2)
    dynamic_at, dynamic_size = sections_at + 64 * sections, 16 * (len(tags) + 5)
    hashes_at = dynamic_at + dynamic_size
    strings_at = hashes_at + len(hashes) + len(symbols)
    size = strings_at + len(strings)
    tags += [(DT_HASH, hashes_at), (DT_SYMTAB, hashes_at + len(hashes))]
    tags += [(DT_STRTAB, strings_at), (DT_STRSZ, len(strings)), (0, 0)]

    def segment(kind, at, length):
        return struct.pack("<II6Q", kind, 6, at, at, at, length, length, 4096)

    header = 3, 62, 1, 0, 64, sections and sections_at, 0, 64, 56, loads + 2, 64, sections, 0
    return b"".join(
        [
            struct.pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", *header),
            segment(PT_LOAD, 0, size) * loads,
            segment(PT_DYNAMIC, dynamic_at, dynamic_size),
            segment(PT_GNU_STACK, 0, 0),
            struct.pack("<II24xQ24x", 0, 1, size) * sections,
            *(struct.pack("<QQ", *tag) for tag in tags),
            hashes,
            symbols,
            strings,
        ]
    )


def module(name, **shape):
    """An extension module, as a member of a wheel."""
    return {f"demo/{name}.abi3.so": library(exports=[f"PyInit_{name}"], **shape)}
