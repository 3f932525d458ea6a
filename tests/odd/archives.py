"""ZIP archives written field by field, so that any field can be odd or wrong."""

import struct
import zlib
from dataclasses import dataclass, field

from support.wheels import Wheel

WIDE = 0xFFFFFFFF
DESCRIPTOR_FLAG, UTF8_FLAG = 1 << 3, 1 << 11
DOS, UNIX = 0, 3


def deflate(data):
    return zlib.compress(data, wbits=-15)


def extra(kind, body):
    return struct.pack("<HH", kind, len(body)) + body


def zip64(*values):
    return extra(1, struct.pack(f"<{len(values)}Q", *values))


@dataclass
class Entry:
    name: bytes
    packed: bytes
    size: int
    crc: int
    method: int = 8
    flags: int = 0
    time: int = 0x58B163C0
    host: int = UNIX
    mode: int = 0o100644
    extras: bytes = b""
    comment: bytes = b""
    before: bytes = b""
    after: bytes = b""
    local: dict = field(default_factory=dict)  # fields that differ in this header
    central: dict = field(default_factory=dict)

    @staticmethod
    def of(name, data, **fields):
        fields.setdefault("flags", 0 if name.isascii() else UTF8_FLAG)
        return Entry(name.encode(), deflate(data), len(data), zlib.crc32(data), **fields)

    def local_record(self):
        fields = vars(self) | {"packed_size": len(self.packed)} | self.local
        header = b"PK\3\4" + shared_fields(fields) + fields["name"] + fields["extras"]
        return header + self.packed + self.after

    def central_record(self, offset):
        fields = vars(self) | {"packed_size": len(self.packed), "offset": offset} | self.central
        rest = struct.pack("<HHHII", len(self.comment), 0, 0, self.mode << 16, fields["offset"])
        header = b"PK\1\2" + bytes([45, self.host]) + shared_fields(fields) + rest
        return header + fields["name"] + fields["extras"] + self.comment


def shared_fields(fields):
    numbers = (fields[key] for key in ("flags", "method", "time", "crc", "packed_size", "size"))
    return struct.pack("<HHHIIIIHH", 45, *numbers, len(fields["name"]), len(fields["extras"]))


def end_records(count, size, offset, *, wide=False, comment=b""):
    records = b""
    if wide:
        records += struct.pack(
            "<4sQHHII4Q", b"PK\6\6", 44, 45, 45, 0, 0, count, count, size, offset
        )
        records += struct.pack("<4sIQI", b"PK\6\7", 0, offset + size, 1)
        count, size, offset = 0xFFFF, WIDE, WIDE
    end = struct.pack("<4s4HIIH", b"PK\5\6", 0, 0, count, count, size, offset, len(comment))
    return records + end + comment


class Archive:
    """The entries of a wheel, to be changed and then written over it."""

    def __init__(self, path):
        wheel = Wheel(path)
        self.path = path
        self.entries = [
            Entry.of(name, data, mode=wheel.modes[name]) for name, data in wheel.items()
        ]
        self.prefix = self.suffix = b""
        self.end = {}  # arguments of end_records

    def __getitem__(self, name):
        return next(entry for entry in self.entries if entry.name.endswith(name.encode()))

    def write(self):
        body, directory = bytearray(), bytearray()
        for entry in self.entries:
            body += entry.before
            directory += entry.central_record(len(body))
            body += entry.local_record()
        end = {"count": len(self.entries), "size": len(directory), "offset": len(body)} | self.end
        self.path.write_bytes(self.prefix + body + directory + end_records(**end) + self.suffix)
        return self.path
