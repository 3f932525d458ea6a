"""What outside tools say of an ELF file."""

import itertools
import re
from collections import Counter
from typing import NamedTuple

from support.judges import readelf
from support.programs import run

SEGMENT = re.compile(r"^  (\S+) +" + r"(0x\w+) " * 5 + r"(...) (\w+)$", re.MULTILINE)
SECTION = re.compile(r"^  \[ *\d+\] (\S+) +(\S+) +(\w{8,}) (\w+) (\w+) ", re.MULTILINE)

NOT_REAL = re.compile(
    # eu-elflint takes a relocation to be as wide as its symbol, which for a large function reaches
    # from the GOT into any segment that follows.
    "read-only section modified but text relocation flag not set"
    # mold 2 gives this symbol the index of a section that it is not in, before or after an edit.
    "|_TLS_MODULE_BASE_"
)


class Segment(NamedTuple):
    type: str
    offset: int
    address: int
    file_size: int
    size: int
    flags: str
    alignment: int


class Section(NamedTuple):
    type: str
    address: int
    offset: int
    size: int


def segments(path, of_type=None):
    return [
        Segment(kind, *(int(n, 16) for n in (at, address, held, size)), flags, int(alignment, 16))
        for kind, at, address, _, held, size, flags, alignment in SEGMENT.findall(
            readelf("--segments", path)
        )
        if of_type in (None, kind)
    ]


def sections(path):
    return {
        name: Section(kind, *(int(number, 16) for number in numbers))
        for name, kind, *numbers in SECTION.findall(readelf("--sections", path))
    }


def header_field(path, name):
    return int(re.search(rf"{name}: +(\d+)", readelf("--file-header", path))[1])


def symbol_value(path, name):
    return int(re.search(rf"^ +\d+: (\w+) .* {name}$", readelf("--syms", path), re.M)[1], 16)


def complaints(path):
    """eu-elflint's, without the numbers that an edit may shift."""
    result = run("eu-elflint", "--gnu-ld", "--quiet", path, status=None)
    lines = (result.stdout + result.stderr).splitlines()
    return Counter(
        re.sub(r" *(0x[0-9a-f]+|\d+)", "", line) for line in lines if not NOT_REAL.search(line)
    )


def assert_mappable(path, page_size=4096):
    """What the strictest loaders want; a recent glibc would load a file that fails this."""
    loads = segments(path, "LOAD")
    assert loads
    for load in loads:
        assert (load.address - load.offset) % max(load.alignment, page_size) == 0, load
    for lower, upper in itertools.pairwise(loads):
        assert (lower.address + lower.size - 1) // page_size < upper.address // page_size, upper
