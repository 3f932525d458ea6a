"""Gives a 64-bit little-endian file a layout that no installed linker makes."""

import struct
from pathlib import Path

PHOFF, SHOFF, PHNUM, SHNUM = (32, "<Q"), (40, "<Q"), (56, "<H"), (60, "<H")
SEGMENT_BYTES, SECTION_BYTES = 56, 64
PT_NULL, PT_LOAD, PT_DYNAMIC, PT_NOTE, PT_GNU_STACK = 0, 1, 2, 4, 0x6474E551
PT_UNKNOWN = 0x60000000  # loaders ignore it, but it is not free


def get(data, field):
    return struct.unpack_from(field[1], data, field[0])[0]


def put(data, field, value):
    struct.pack_into(field[1], data, field[0], value)


def move_table(path: Path, offset_field, size, to):
    data = bytearray(path.read_bytes())
    table = data[get(data, offset_field) :][:size]
    put(data, offset_field, to)
    with path.open("r+b") as file:
        file.write(data)
        file.seek(to)
        file.write(table)


def move_program_headers_to_end(path: Path):
    data = path.read_bytes()
    move_table(path, PHOFF, get(data, PHNUM) * SEGMENT_BYTES, len(data) + -len(data) % 8)


def move_section_headers(path: Path, to):
    move_table(path, SHOFF, get(path.read_bytes(), SHNUM) * SECTION_BYTES, to)


def headers_of_type(data, kind):
    """The offsets of the program headers of this type."""
    offsets = (get(data, PHOFF) + i * SEGMENT_BYTES for i in range(get(data, PHNUM)))
    return [offset for offset in offsets if get(data, (offset, "<I")) == kind]


def retype_segments(path: Path, kind, new_kind):
    data = bytearray(path.read_bytes())
    for offset in headers_of_type(data, kind):
        put(data, (offset, "<I"), new_kind)
    path.write_bytes(data)


def span_notes(path: Path):
    """Stretches the first PT_NOTE over the notes in the first page, so that headers overlap."""
    data = bytearray(path.read_bytes())
    notes = [at for at in headers_of_type(data, PT_NOTE) if get(data, (at + 8, "<Q")) < 4096]
    first, last = notes[0], notes[-1]
    size = get(data, (last + 8, "<Q")) + get(data, (last + 32, "<Q")) - get(data, (first + 8, "<Q"))
    put(data, (first + 32, "<Q"), size)
    put(data, (first + 40, "<Q"), size)
    path.write_bytes(data)


def remove_section_headers(path: Path):
    """As sstrip does, with all that no segment holds."""
    data = bytearray(path.read_bytes())
    put(data, SHOFF, 0)
    put(data, SHNUM, 0)
    loads = headers_of_type(data, PT_LOAD)
    path.write_bytes(
        data[: max(get(data, (at + 8, "<Q")) + get(data, (at + 32, "<Q")) for at in loads)]
    )
