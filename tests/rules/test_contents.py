"""RECORD, names, tags, files that should not be there, and waivers."""

import hashlib
import re
import struct
import zipfile

import pytest

from rules.specimens import (
    INFO,
    MANYLINUX,
    MODULE,
    NEEDS_GLIBC_2_25,
    linked,
    module_wheel,
    wheel_of,
)
from support.compilers import AARCH64, HOST, MUSL
from support.judges import readelf
from support.wheels import Wheel, record_hash, tamper


def outcome(report):
    return [(finding["rule"], finding["severity"]) for finding in report.findings()]


def retagged_by_name(path, old, new):
    return path.rename(path.with_name(path.name.replace(old, new)))


def test_record_is_compared_both_ways(wheelseal, tmp_path):
    path = wheel_of(tmp_path, dict.fromkeys(["demo/a,b.py", "demo/grown", "demo/gone"], "a"))
    tamper(path, {"demo/a,b.py": "b", "demo/grown": "aa", "demo/gone": None, "demo/new": ""})
    assert {f["member"]: f["message"] for f in wheelseal.check(path, status=1).findings()} == {
        "demo/a,b.py": "the hash is not the one in RECORD",
        "demo/grown": "the size is not the one in RECORD",
        "demo/gone": "the file is listed in RECORD, but is not in the wheel",
        "demo/new": "the file is not listed in RECORD",
    }


@pytest.mark.parametrize(
    ("digest", "expected"),
    [
        (record_hash(b"a", "sha512"), []),
        (record_hash(b"b", "sha512"), [("record-stale", "error")]),
        (record_hash(b"a", "md5"), [("record-format", "error")]),
        ("", [("record-format", "error")]),
        (record_hash(b"a") + "=", [("record-format", "warning")]),
        (f"sha256={hashlib.sha256(b'a').hexdigest()}", [("record-format", "warning")]),
    ],
)
def test_digests(wheelseal, tmp_path, digest, expected):
    path = wheel_of(tmp_path, {"demo/a.py": "a"})
    record = Wheel(path)[f"{INFO}/RECORD"].decode().replace(record_hash(b"a"), digest)
    report = wheelseal.check(tamper(path, {f"{INFO}/RECORD": record}), status=None)
    assert outcome(report) == expected


def test_a_zip64_field_that_python_forgives(wheelseal, tmp_path):
    """A streaming reader sees only the local header, which here gives another size."""
    path = wheel_of(tmp_path, {"demo/a.py": "12345"})
    members = Wheel(path)
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            with archive.open(name, "w", force_zip64=True) as file:
                file.write(data)
    assert wheelseal.check(path, "--pypi").rules("error") == set()
    field = struct.Struct("<HHQQ")
    path.write_bytes(path.read_bytes().replace(field.pack(1, 16, 5, 5), field.pack(1, 16, 0, 0)))
    assert Wheel(path) == members
    assert wheelseal.check(path, status=1).rules() == {"zip-structure"}


@pytest.mark.parametrize(
    ("names", "severity"),
    [
        (["/etc/a"], "error"),
        (["demo/a", "demo/a/b"], "error"),
        (["demo/a", "demo-1.0.data/platlib/demo/a"], "error"),
        (["demo-1.0.data/other/a"], "error"),
        (["demo/É", "demo/é"], "warning"),
    ],
)
def test_paths(wheelseal, tmp_path, names, severity):
    report = wheelseal.check(wheel_of(tmp_path, dict.fromkeys(names, "")), status=None)
    assert outcome(report) == [("zip-path", severity)]


@pytest.mark.parametrize(
    ("inside", "severity"), [("linux_aarch64", "error"), ("manylinux_2_17_aarch64", "warning")]
)
def test_a_wheel_that_was_only_renamed(wheelseal, tmp_path, inside, severity):
    path = module_wheel(tmp_path, AARCH64.extension("_core"), platform=inside)
    path = retagged_by_name(path, inside, "manylinux2014_aarch64")
    assert outcome(wheelseal.check(path, status=None)) == [("tag-mismatch", severity)]


def test_a_module_for_another_libc_or_python(wheelseal, tmp_path):
    musl = module_wheel(tmp_path, MUSL.extension("_core"))
    members = {f"demo/_core.cpython-312-{HOST.arch}-linux-gnu.so": linked()}
    python = wheel_of(tmp_path, members, python="cp311", abi="cp311")
    for report in wheelseal.reports("check", musl, python, status=1):
        assert outcome(report) == [("tag-mismatch", "error")]


def test_a_helper_for_another_machine_is_data(wheelseal, tmp_path):
    helper = AARCH64.library("libhelper.so", needs=[AARCH64.library("libbase.so.1")], rpath="/a")
    assert wheelseal.check(module_wheel(tmp_path, linked(), helper)).findings() == []


def test_the_floor_names_the_symbol_and_linux_has_none(wheelseal, tmp_path):
    module = HOST.extension("_core", NEEDS_GLIBC_2_25)
    tags = f"manylinux2014_{HOST.arch}.{MANYLINUX}"
    report = wheelseal.check(module_wheel(tmp_path, module, platform=tags), status=1)
    assert "getentropy@GLIBC_2.25 from libc.so.6" in report.finding("tag-floor")["message"]
    assert wheelseal.check(module_wheel(tmp_path, module, platform=HOST.platform)).findings() == []


def test_a_weak_version_counts_towards_the_tag_but_only_warns(wheelseal, tmp_path):
    module = HOST.extension("_core", NEEDS_GLIBC_2_25)
    data = bytearray(module.read_bytes())
    listing = readelf("--version-info", module).partition("Version needs")[2]
    table, entry = re.search(r"(?s)Offset: (\w+).*?(\w+): +Name: GLIBC_2.25", listing).groups()
    data[int(table, 16) + int(entry, 16) + 4] = 2  # VER_FLG_WEAK
    path = module_wheel(tmp_path, bytes(data), platform=f"manylinux2014_{HOST.arch}")
    assert outcome(wheelseal.check(path)) == [("tag-floor", "warning")]
    assert wheelseal.show(path)["facts"]["earned_tag"] == f"manylinux_2_26_{HOST.arch}"


@pytest.mark.parametrize("platform", ["freebsd_14_amd64", "ios_13_0_arm64_iphoneos", "any"])
def test_other_platforms_get_the_rules_that_apply(wheelseal, tmp_path, platform):
    members = {"demo/a.pyd": b"MZ", "demo/a.pyc": ""}
    path = tamper(wheel_of(tmp_path, members, platform=platform), {"demo/a.pyd": b"ZM"})
    options = "--max-size", "1", "--cuda-arch", "9.0", "--require-dynamic", "libcudnn"
    report = wheelseal.check(path, *options, status=1)
    unchecked = {finding["rule"] for finding in report.findings(severity="note")}
    assert unchecked == {"cuda-arch", "link-required"}
    assert report.rules() - unchecked == {"record-stale", "stray-file", "size-wheel"}
    assert ("not examined" in wheelseal("check", path, status=1).stdout) == (platform != "any")


def test_copies_under_two_hashes_are_duplicates_and_namesakes_are_not(wheelseal, tmp_path):
    copies = [HOST.library(f"libfortran-{digest}.so.5") for digest in ("0123abcd", "4567cdef")]
    members = {f"demo/{copy.name}": copy for copy in copies}
    members |= {MODULE: linked(*copies, rpath="$ORIGIN"), "demo/sub/_core.abi3.so": linked()}
    finding = wheelseal.check(wheel_of(tmp_path, members)).finding("lib-duplicate")
    assert finding["message"] == "the library is another copy of demo/libfortran-0123abcd.so.5"


def test_a_forbidden_library_is_found_under_its_hash(wheelseal, tmp_path):
    library = HOST.library("libarm_compute_core-0793f69d.so")
    path = module_wheel(tmp_path, linked(library, rpath="$ORIGIN"), library)
    report = wheelseal.check(path, "--forbid-lib", "libarm_compute_core", status=1)
    assert [f["member"] for f in report.findings()] == [MODULE, f"demo/{library.name}"]


def test_strays(wheelseal, tmp_path):
    strays = ["demo/__pycache__/a.pyc", "demo/.git/HEAD", "demo/.a.py.swp", "demo/a.py~"]
    strays += ["demo/a.c.orig", "demo/.pytest_cache/README.md", "demo/.pypirc", "demo/._a.py"]
    wanted = ["demo/.gitignore", "demo/git/a.py", "demo/a.pyi", "demo/a~b", "demo/original.py"]
    wanted += ["demo/Cargo.toml.orig"]
    report = wheelseal.check(wheel_of(tmp_path, dict.fromkeys(strays + wanted, "")))
    assert sorted(finding["member"] for finding in report.findings()) == sorted(strays)


def test_a_waiver_may_be_for_some_members(wheelseal, tmp_path):
    path = wheel_of(tmp_path, {"demo/tests/a.pyc": "", "demo/b.pyc": ""})
    report = wheelseal.check(path, "--ignore", "stray-file:*/tests/*")
    assert [finding["member"] for finding in report.findings()] == ["demo/b.pyc"]
    assert wheelseal.check(path, "--strict", "--ignore", "stray-file").findings() == []


def test_a_release_is_one_project_and_version(wheelseal, tmp_path):
    first = wheel_of(tmp_path, requires=["numpy", "nvidia-cudnn-cu12"])
    earlier = wheel_of(tmp_path, version="0.9")
    other = wheel_of(tmp_path, platform="linux_s390x", requires=["numpy"])
    reports = wheelseal.reports("check", first, earlier, other)
    assert [report.rules() for report in reports] == [
        set(),
        {"release-version"},
        {"release-mismatch"},
    ]
    details = reports[2].finding("release-mismatch")["details"]
    assert details == ["only there: Requires-Dist: nvidia-cudnn-cu12"]
