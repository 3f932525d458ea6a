"""A reader that takes only the one form of wheel that PyPI and every installer accept.

As PyPI does, it walks the file from its first byte and allows no byte that no record explains.
"""

import base64
import csv
import functools
import hashlib
import http.server
import io
import struct
import sys
import threading
import zlib
from collections import namedtuple

from support.programs import run, venv_program

WIDE = 0xFFFFFFFF
PIECE_BYTES = 1 << 16
Header = namedtuple("Header", "name flags method time crc size packed_size offset")
Member = namedtuple("Member", "digest size is_executable offset")


def unpack(file, layout):
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def widen(extras, values):
    """The only extra field allowed is Zip64's, with just the values that defer to it."""
    count = values.count(WIDE)
    if not count:
        assert not extras
        return values
    kind, length, *wide = struct.unpack(f"<HH{count}Q", extras)
    assert (kind, length) == (1, 8 * count)
    return [wide.pop(0) if value == WIDE else value for value in values]


def read_local(file, offset):
    _, flags, method, time, crc, packed_size, size, *lengths = unpack(file, "<HHHIIIIHH")
    name, extras = (file.read(length) for length in lengths)
    assert (size == WIDE) == (packed_size == WIDE), "a local Zip64 field holds both sizes"
    assert flags & ~0b110 == (0 if name.isascii() else 1 << 11)
    assert method in (0, 8)
    assert not any(byte < 32 or byte == 127 for byte in name)
    sizes = widen(extras, [size, packed_size])
    return Header(name.decode(), flags, method, time, crc, *sizes, offset)


def read_central(file):
    _, host, _, flags, method, time, crc, packed_size, size = unpack(file, "<BBHHHIIII")
    *lengths, disk, _, attributes, offset = unpack(file, "<5HII")
    name, extras, comment = (file.read(length) for length in lengths)
    assert (host, disk, comment) == (3, 0, b"")
    assert attributes >> 16 in (0o100644, 0o100755)
    values = widen(extras, [size, packed_size, offset])
    return Header(name.decode(), flags, method, time, crc, *values), bool(attributes >> 16 & 1)


def read_data(file, header):
    inflater = zlib.decompressobj(-15)
    size = crc = 0
    for done in range(0, header.packed_size, PIECE_BYTES):
        piece = file.read(min(PIECE_BYTES, header.packed_size - done))
        piece = inflater.decompress(piece) if header.method else piece
        size, crc = size + len(piece), zlib.crc32(piece, crc)
        yield piece
    assert header.method == 0 or (inflater.eof and not inflater.unused_data)
    assert (size, crc) == (header.size, header.crc)


def read_end(file, signature, count, start):
    position = file.tell() - 4
    truth = (count, count, position - start, start)
    is_wide = signature == b"PK\6\6"
    if is_wide:
        length, _, _, *fields = unpack(file, "<QHHII4Q")
        assert (length, *fields) == (44, 0, 0, *truth)
        assert unpack(file, "<4sIQI") == (b"PK\6\7", 0, position, 1)
        signature = file.read(4)
    assert signature == b"PK\5\6"
    disks, *fields, comment_length = unpack(file, "<IHHIIH")
    for value, right, mark in zip(fields, truth, (0xFFFF, 0xFFFF, WIDE, WIDE), strict=True):
        assert value == right or (is_wide and value == mark)
    assert (disks, comment_length, file.read(1)) == (0, 0, b"")


def check_record(path, members, text):
    info = "-".join(path.name.split("-")[:2]) + ".dist-info"
    assert {f"{info}/METADATA", f"{info}/WHEEL"} <= members.keys()
    assert list(members)[-1] == f"{info}/RECORD"
    rows = [[name, f"sha256={one.digest}", str(one.size)] for name, one in members.items()]
    rows[-1][1:] = "", ""
    assert list(csv.reader(io.StringIO(text.decode()), strict=True)) == rows


def read_strictly(path):
    """Each Member by its name."""
    headers, digests, members, record = [], [], {}, bytearray()
    with path.open("rb") as file:
        while (signature := file.read(4)) == b"PK\3\4":
            headers.append(read_local(file, file.tell() - 4))
            hasher = hashlib.sha256()
            for piece in read_data(file, headers[-1]):
                hasher.update(piece)
                record += piece if headers[-1].name.endswith(".dist-info/RECORD") else b""
            digests.append(base64.urlsafe_b64encode(hasher.digest()).decode().rstrip("="))
        start = file.tell() - 4
        for local, digest in zip(headers, digests, strict=True):
            assert signature == b"PK\1\2"
            central, is_executable = read_central(file)
            assert central == local
            assert local.name not in members
            assert not local.name.endswith("/")
            members[local.name] = Member(digest, local.size, is_executable, local.offset)
            signature = file.read(4)
        read_end(file, signature, len(headers), start)
    check_record(path, members, record)
    return members


class Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128  # uv asks for all the wheels at once


def install_streamed(wheels, target):
    """uv has a second, stricter reader for what it downloads. The wheels lie in one folder."""
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=wheels[0].parent)
    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        urls = [f"http://127.0.0.1:{server.server_port}/{wheel.name}" for wheel in wheels]
        uv = venv_program("uv"), "pip", "install", "--no-config", "--no-index", "--no-deps"
        places = "--python", sys.executable, "--target", target, "--cache-dir", f"{target}.cache"
        try:
            run(*uv, *places, *urls, env={"NO_PROXY": "*", "no_proxy": "*"})
        finally:
            server.shutdown()
    return target
