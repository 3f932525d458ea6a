"""Zip64 at its edges, as a strict reader and both of uv's readers see it.

Not among the quick tests: it takes minutes and 9 GB. Run `pytest tests/odd/large_cases.py`.
"""

import os
import shutil

import pytest

from odd.strict import install_streamed, read_strictly
from support.judges import install
from support.wheels import Wheel, make_wheel

EDGE = 0xFFFFFFFF
LARGE, LAST = "demo/a", "demo/b"
LOCAL_HEADER_BYTES = 30 + len(LARGE)
TAIL = b"the end"
FILES_IN_DIST_INFO = 3
PURE = {"python": "py3", "abi": "none", "platform": "any"}


def installations(wheel, folder):
    yield install(wheel, folder / "prefix", by="uv")
    shutil.rmtree(folder / "prefix")
    yield install_streamed([wheel], folder / "site")
    shutil.rmtree(folder / "site.cache")
    shutil.rmtree(folder / "site")


def size_and_tail(path):
    with path.open("rb") as file:
        return file.seek(-len(TAIL), os.SEEK_END) + len(TAIL), file.read()


def seal_with_member_of(size, level, wheelseal, tmp_path):
    path = make_wheel(tmp_path, {LARGE: "", LAST: TAIL}, **PURE)
    folder = Wheel(path).unpack(tmp_path / "unpacked")
    with (folder / LARGE).open("wb") as file:
        file.seek(size - len(TAIL))
        file.write(TAIL)
    report = wheelseal.reseal(folder, "-z", level)
    members = read_strictly(report.output)
    assert members[LARGE].size == size
    for site in installations(report.output, tmp_path):
        assert size_and_tail(site / LARGE) == (size, TAIL)
        assert (site / LAST).read_bytes() == TAIL
    again = wheelseal.reseal(report.output, "--in-place", *["-z0"] * (level == 0))
    assert again["actions"] == []
    if level == 0:
        assert again["sha256"] == report["sha256"]
    else:  # the large member was copied, but a small one may have been worth deflating now
        assert read_strictly(again.output)[LARGE] == members[LARGE]
    return members


@pytest.mark.parametrize("level", [0, 1], ids=["stored", "deflated"])
@pytest.mark.parametrize("size", [EDGE - 1, EDGE, EDGE + 1], ids=hex)
def test_sizes(wheelseal, tmp_path, size, level):
    seal_with_member_of(size, level, wheelseal, tmp_path)


@pytest.mark.parametrize("offset", [EDGE - 1, EDGE, EDGE + 1], ids=hex)
def test_offsets(wheelseal, tmp_path, offset):
    members = seal_with_member_of(offset - LOCAL_HEADER_BYTES, 0, wheelseal, tmp_path)
    assert members[LAST].offset == offset


@pytest.mark.parametrize("count", [65534, 65535, 65536])
def test_counts(wheelseal, tmp_path, count):
    files = {f"demo/{number:x}": b"" for number in range(count - FILES_IN_DIST_INFO)}
    output = wheelseal.reseal(make_wheel(tmp_path, files, **PURE)).output
    members = read_strictly(output)
    assert len(members) == count
    for site in installations(output, tmp_path):
        assert all((site / name).exists() for name in members)
