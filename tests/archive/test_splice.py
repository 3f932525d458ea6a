"""Wheels whose members were spliced, as the installers and unzip read them."""

import base64
import hashlib
import random
import struct
import sys
import zipfile
import zlib
from collections import defaultdict
from types import SimpleNamespace
from unittest import mock

import pytest

from support.programs import run, tool

pytestmark = pytest.mark.full

WINDOW = 32768
SAMPLE_BYTES = 1_400_000
TEXT = b" ".join(b"%x" % (number**3 % 5003) for number in range(10_000))
INFO = "demo-1.0.dist-info"


def sample(rng):
    """Text, random bytes and padding, so that a compressor uses every type of block."""
    data = bytearray()
    while len(data) < SAMPLE_BYTES:
        start = rng.randrange(len(TEXT))
        data += rng.choice((TEXT[start:], TEXT[:start], rng.randbytes(start), bytes(start // 4)))
    return bytes(data)


def store(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            info = zipfile.ZipInfo(name, (2024, 1, 1, 0, 0, 0))
            info.external_attr = (0o755 if name.endswith("0.so") else 0o644) << 16
            archive.writestr(info, data)
    return path


def by_zlib(path, members):
    settings = [(0, 0), (1, 0), (6, 0), (9, 0), (6, zlib.Z_FIXED), (6, zlib.Z_RLE)]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for (name, data), (level, strategy) in zip(members.items(), settings, strict=True):
            packer = zlib.compressobj(level, wbits=-15, strategy=strategy)
            with mock.patch.object(zlib, "compressobj", return_value=packer):
                archive.writestr(name, data)


def unpack(members, folder):
    for name, data in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def by_info_zip(path, members):
    folder = unpack(members, path.with_suffix(""))
    for name, level in zip(members, "123569", strict=True):
        run("zip", f"-{level}", path, name, cwd=folder)


def by_wheelseal(path, members):
    nothing = store(path.with_suffix(".empty"), {})
    run(tool("rezip"), "splice", nothing, store(path.with_suffix(".stored"), members), path)


def by_zipfile(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def access_points(path):
    """The bits and the offsets of some of each member's blocks."""
    bits, offsets = defaultdict(list), defaultdict(list)
    for line in run(tool("rezip"), "points", path).stdout.splitlines():
        bit, offset, name = line.split()
        bits[name].append(int(bit))
        offsets[name].append(int(offset))
    return bits, offsets


def samples_for_every_bit(rng, scratch):
    """Eight, whose third access points each fall on another bit under `by_zipfile`."""
    found = {}
    while len(found) < 8:
        data = sample(rng)
        by_zipfile(scratch, {"data": data})
        bits, _ = access_points(scratch)
        found[bits["data"][2] % 8] = data
    return list(found.values())


def edit(data, offsets, rng, kind):
    """Leaves out of reach the stretch from the third of `offsets` to the fourth."""
    data = bytearray(data)
    for offset in (
        (0,),
        (offsets[1] - 1, offsets[1]),
        (offsets[2] - WINDOW - 1,),
        (offsets[1] - WINDOW, offsets[1] - WINDOW + 2, len(data) - 1),
        (100, offsets[3]),
        (200,),
    )[kind]:
        data[offset] ^= 0xFF
    if kind == 4:
        data += rng.randbytes(5000)
    return bytes(data[: offsets[3] + 1] if kind == 5 else data)


def sealed(members):
    members = members | {
        f"{INFO}/METADATA": b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
        f"{INFO}/WHEEL": b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = ""
    for name, data in members.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
        record += f"{name},sha256={digest},{len(data)}\n"
    return members | {f"{INFO}/RECORD": f"{record}{INFO}/RECORD,,\n".encode()}


def packed_members(path):
    whole = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        for info in archive.infolist():
            lengths = struct.unpack_from("<HH", whole, info.header_offset + 26)
            start = info.header_offset + 30 + sum(lengths)
            yield info.filename, whole[start : start + info.compress_size]


def splice(compress, samples, rng, folder):
    """Compresses the samples, gives each another kind of edit, and splices them into a wheel."""
    old, wheel = folder / "old.zip", folder / "demo-1.0-py3-none-any.whl"
    members = {f"demo/lib{index}.so": data for index, data in enumerate(samples)}
    compress(old, members)
    bits, offsets = access_points(old)
    for turn, name in enumerate(rng.sample(list(members), len(members))):
        members[name] = edit(members[name], offsets[name], rng, turn % 6)
    run(tool("rezip"), "splice", old, store(folder / "new.zip", sealed(members)), wheel)
    return SimpleNamespace(old=old, wheel=wheel, members=members, bits=bits)


@pytest.fixture(scope="module")
def spliced(tmp_path_factory):
    rng = random.Random(1951)
    samples = samples_for_every_bit(rng, tmp_path_factory.mktemp("scratch") / "sample.zip")
    counts = {by_zipfile: 8, by_zlib: 6, by_info_zip: 6, by_wheelseal: 6}
    return [
        splice(compress, samples[:count], rng, tmp_path_factory.mktemp(compress.__name__))
        for compress, count in counts.items()
    ]


def assert_unpacked(case, folder):
    for name, data in case.members.items():
        assert (folder / name).read_bytes() == data, f"{name} of {case.wheel}"
        assert bool((folder / name).stat().st_mode & 0o100) == name.endswith("0.so")


def test_old_blocks_are_reused_at_every_bit(spliced):
    positions = set()
    for case in spliced:
        new = dict(packed_members(case.wheel))
        for name, old in packed_members(case.old):
            start, end = case.bits[name][2:4]
            assert old[start // 8 + 1 : end // 8] in new[name]
            assert old != new[name]
            positions.add(start % 8)
    assert positions == set(range(8))


def test_zipfile_reads_them(spliced):
    for case in spliced:
        with zipfile.ZipFile(case.wheel) as archive:
            assert {name: archive.read(name) for name in archive.namelist()} == sealed(case.members)
            assert {info.create_system for info in archive.infolist()} == {3}
            assert {info.external_attr >> 16 for info in archive.infolist()} == {0o100644, 0o100755}


def test_unzip_reads_them(spliced, tmp_path):
    for index, case in enumerate(spliced):
        run("unzip", "-q", case.wheel, "-d", tmp_path / str(index))
        assert_unpacked(case, tmp_path / str(index))


def test_uv_installs_them(spliced, tmp_path):
    uv = [sys.executable, "-m", "uv", "pip", "install", "--offline", "--no-cache", "--no-config"]
    for index, case in enumerate(spliced):
        run(*uv, "--python", sys.executable, "--target", tmp_path / str(index), case.wheel)
        assert_unpacked(case, tmp_path / str(index))
