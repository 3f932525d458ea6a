"""What holds for any wheel, tried on seeded random ones."""

import random

import pytest

from odd.oddities import ODDITIES
from odd.strict import read_strictly
from support.compilers import HOST, counter, place
from support.judges import import_value
from support.wheels import Wheel, make_wheel

pytestmark = pytest.mark.threads

LETTERS = "abcXYZ019 ,\"'#%&;=*?[]$`!é文😀"
SIZES = [0, 1, 100, 32768, 65535, 65536, 262143, 262144, 262145]
WORDS = b" ".join(b"%x" % (number**3 % 5003) for number in range(70_000))
REWRITERS = ["zipfile_to_a_pipe", "zip64_everywhere", "modes_missing_or_without_a_kind"]
REWRITERS += ["record_with_crlf", "record_absent", "bytes_in_front", "times_of_zero", "signed"]


def random_name(rng, index):
    parts = ["".join(rng.choices(LETTERS, k=rng.randint(1, 8))) for _ in range(rng.randint(1, 3))]
    return f"demo/{index}{'/'.join(parts)}"


def random_data(rng):
    size = rng.choice([*SIZES, *rng.choices(range(2000), k=30)])
    return rng.choice((rng.randbytes(size), bytes(size), WORDS[:size]))


def random_wheel(folder, seed, members):
    """Returns its path, and each member's bytes and executable bit."""
    rng = random.Random(seed)
    members = {random_name(rng, n): random_data(rng) for n in range(rng.randint(1, 20))} | members
    modes = {name: rng.choice((0o644, 0o755, 0o400, 0o700, 0o666)) for name in members}
    stored = {name for name in members if rng.random() < 0.3}
    path = make_wheel(folder, members, name=f"seed{seed}", modes=modes, stored=stored)
    expected = payload(path)
    if rng.random() < 0.5:
        ODDITIES[rng.choice(REWRITERS)][0](path)
    return path, expected


def payload(path):
    wheel = Wheel(path)
    modes = wheel.modes
    return {name: (wheel[name], modes[name] & 0o100) for name in wheel if name.startswith("demo/")}


def write_twice(wheelseal, command, paths, *options):
    """Returns the outputs, which must be sound, and which a second run must not change."""
    first = [report.output for report in wheelseal.reports(command, *paths, *options, "-j3")]
    again = wheelseal.reports(command, *first, *options, "-j1", "-w", "again")
    for output, report, check in zip(first, again, wheelseal.reports("check", *first), strict=True):
        read_strictly(output)
        assert report.output.read_bytes() == output.read_bytes()
        assert check.rules() <= {"stray-file"}  # as a random name may look
    return first


@pytest.mark.parametrize("options", [[], ["-z0"], ["-z9"], ["--set-version=2", "--build=3"]])
def test_reseal_keeps_every_member(wheelseal, tmp_path, options):
    paths, expected = zip(*(random_wheel(tmp_path, seed, {}) for seed in range(12)), strict=True)
    outputs = write_twice(wheelseal, "reseal", paths, *options)
    assert tuple(payload(output) for output in outputs) == expected


def test_repair_keeps_every_other_member(wheelseal, tmp_path):
    base = HOST.library("libbase.so.1")
    top = HOST.library("libtop.so.2", needs=[base])
    module = {"demo/_core.abi3.so": HOST.extension("_core", needs=[top])}
    paths, expected = zip(*(random_wheel(tmp_path, n, module) for n in range(4)), strict=True)
    outputs = write_twice(wheelseal, "repair", paths, "--ldpaths", place(tmp_path / "l", base, top))
    for output, before in zip(outputs, expected, strict=True):
        after = payload(output)
        assert after.pop("demo/_core.abi3.so")[1] == before.pop("demo/_core.abi3.so")[1]
        assert after == before


def test_members_that_several_threads_share(wheelseal, tmp_path):
    """One thread inflates a large member while another hashes it, and all of them compress one."""
    padding = "const char padding[%d << 20] = {1};\n"
    base = HOST.library("libbase.so.1", padding % 5 + counter("base", []))
    module = HOST.extension("_core", padding % 12 + counter("value", [base]), needs=[base])
    arguments = make_wheel(tmp_path, {"demo/_core.abi3.so": module}), "--ldpaths", base.parent
    alone, together = (wheelseal.repair(*arguments, jobs) for jobs in ("-j1", "-j4"))
    assert alone["sha256"] == together["sha256"]
    read_strictly(together.output)
    assert import_value(Wheel(together.output).unpack(tmp_path / "site"), "demo._core") == 2
