"""`diff`: what is a difference, what is not, and where in a file it lies."""

import re
import zipfile

import pytest

from support.compilers import HOST
from support.gpu import fatbin, in_section
from support.wheels import Wheel, make_wheel

LIBRARY = "demo/libdemo.so"


@pytest.fixture
def pair(tmp_path):
    """Makes two wheels from their members; `old` and `new` hold keywords for make_wheel."""

    def pair(before, after, old=None, new=None):
        return (
            make_wheel(tmp_path / "old", before, **old or {}),
            make_wheel(tmp_path / "new", after, **new or {}),
        )

    return pair


def changes(report):
    """Each member's item by its name, without .dist-info."""
    return {
        item["name"]: item for item in report["facts"]["members"] if "-info/" not in item["name"]
    }


def text_of(wheelseal, *arguments):
    return re.sub(" +", " ", wheelseal("diff", *arguments, status=1).stdout)


def test_times_compression_order_and_folder_entries_are_no_difference(wheelseal, tmp_path):
    old = make_wheel(tmp_path, {"demo/a.py": "a" * 999, LIBRARY: HOST.library("libdemo.so")})
    new = tmp_path / "new" / old.name
    new.parent.mkdir()
    with zipfile.ZipFile(new, "w", zipfile.ZIP_STORED) as archive:
        archive.writestr("demo/", "")
        for name, contents in reversed(Wheel(old).items()):
            archive.writestr(zipfile.ZipInfo(name, (1999, 1, 2, 3, 4, 6)), contents)
    facts = wheelseal.diff(old, new, status=0)["facts"]
    assert (facts["members"], facts["unchanged"]) == ([], 5)
    assert wheelseal("diff", old, new).stdout.endswith("the contents are the same: 5 unchanged\n")


def test_members_come_by_change_of_size(wheelseal, pair):
    wheels = pair(
        {"gone": "x" * 5000, "grown": "x" * 10, "edited": "abc", "same": "s"},
        {"fresh": "x" * 700, "grown": "x" * 9000, "edited": "abd", "same": "s"},
    )
    report = wheelseal.diff(*wheels, status=1)
    assert (report["old_path"], report["path"]) == tuple(map(str, wheels))
    assert list(changes(report).values()) == [
        {"name": "grown", "change": "changed", "old_size": 10, "new_size": 9000},
        {"name": "gone", "change": "removed", "old_size": 5000, "new_size": 0},
        {"name": "fresh", "change": "added", "old_size": 0, "new_size": 700},
        {"name": "edited", "change": "changed", "old_size": 3, "new_size": 3},
    ]
    text = text_of(wheelseal, *wheels)
    assert " changed +8.8 KiB grown\n removed -4.9 KiB gone\n added +700 B fresh\n" in text
    assert text.endswith("the contents differ: 1 added, 1 removed, 3 changed, 3 unchanged\n")
    assert wheelseal("diff", "-q", *wheels, status=1).stdout == ""


def test_the_executable_bit_is_a_difference(wheelseal, pair):
    wheels = pair({"tool": "x"}, {"tool": "x"}, new={"modes": {"tool": 0o755}})
    item = changes(wheelseal.diff(*wheels, status=1))["tool"]
    assert item["mode"] == {"old": "file", "new": "executable"}
    assert "tool (file -> executable)" in text_of(wheelseal, *wheels)


def test_members_are_matched_across_versions_and_hashes(wheelseal, pair):
    wheels = pair(
        {"demo.libs/libz-0123abcd.so.1": "old", "demo-1.0.data/scripts/run": "same"},
        {"demo.libs/libz-4567cdef.so.1": "newer", "demo-2.0.data/scripts/run": "same"},
        new={"version": "2.0"},
    )
    facts = wheelseal.diff(*wheels, status=1)["facts"]
    assert facts["version"] == {"old": "1.0", "new": "2.0"}
    assert {item["old_name"]: (item["name"], item["change"]) for item in facts["members"]} == {
        "demo.libs/libz-0123abcd.so.1": ("demo.libs/libz-4567cdef.so.1", "changed"),
        "demo-1.0.data/scripts/run": ("demo-2.0.data/scripts/run", "renamed"),
        "demo-1.0.dist-info/METADATA": ("demo-2.0.dist-info/METADATA", "changed"),
        "demo-1.0.dist-info/RECORD": ("demo-2.0.dist-info/RECORD", "changed"),
        "demo-1.0.dist-info/WHEEL": ("demo-2.0.dist-info/WHEEL", "renamed"),
    }


def test_of_two_copies_of_a_library_the_one_that_kept_its_name_is_unchanged(wheelseal, pair):
    wheels = pair(
        {"libz-aaaaaaaa.so": "a", "libz-bbbbbbbb.so": "b"},
        {"libz-cccccccc.so": "c", "libz-aaaaaaaa.so": "a"},
    )
    (item,) = changes(wheelseal.diff(*wheels, status=1)).values()
    assert (item["old_name"], item["name"]) == ("libz-bbbbbbbb.so", "libz-cccccccc.so")


def test_changes_of_linking(wheelseal, pair):
    newer = "int getentropy(void *, unsigned long); int demo(void) { return getentropy(0, 0); }"
    wheels = pair(
        {LIBRARY: HOST.library("libdemo.so", needs=[HOST.library("liba.so")], rpath="$ORIGIN")},
        {LIBRARY: HOST.library("libdemo.so", newer, soname="libdemo.so.2", runpath="$ORIGIN/x")},
    )
    report = wheelseal.diff(*wheels, status=1)
    item = changes(report)[LIBRARY]
    assert item["needs"]["removed"] == ["liba.so"]
    assert item["soname"] == {"old": "libdemo.so", "new": "libdemo.so.2"}
    assert item["rpath"] == {"old": "$ORIGIN", "new": None}
    assert item["runpath"] == {"old": None, "new": "$ORIGIN/x"}
    assert item["symbol_versions"]["added"] == ["GLIBC_2.25"]
    assert report["facts"]["symbol_versions"] == item["symbol_versions"]
    assert report["facts"]["earned_tag"]["new"] == f"manylinux_2_26_{HOST.arch}"
    assert f"RPATH $ORIGIN -> (none) in {LIBRARY}" in text_of(wheelseal, *wheels)


def with_kernels(**payloads):
    source = in_section(".nv_fatbin", fatbin(payloads))
    return {LIBRARY: HOST.library("libdemo.so", source, flags=["-Wl,--build-id=none"])}


def test_one_byte_of_one_kernel_is_traced_to_its_section_and_target(wheelseal, pair):
    wheels = pair(
        with_kernels(sm_80=bytes(64), sm_90=bytes(64)),
        with_kernels(sm_80=bytes(64), sm_90=bytes(63) + b"\1"),
    )
    item = changes(wheelseal.diff(*wheels, status=1))[LIBRARY]
    assert [section["name"] for section in item["sections"]] == [".nv_fatbin"]
    assert [(part["name"], part["change"]) for part in item["gpu_targets"]] == [
        ("sm_90", "changed")
    ]
    assert f"{LIBRARY}\n sections: .nv_fatbin changed\n GPU code: sm_90 changed\n" in text_of(
        wheelseal, *wheels
    )


def test_the_order_of_two_libraries_does_not_change_their_gpu_code(wheelseal, pair):
    first = {"demo/libfirst.so": with_kernels(sm_90=bytes(64))[LIBRARY]}
    second = with_kernels(sm_90=b"\1" * 64)
    facts = wheelseal.diff(*pair(first | second, second | first), status=None)["facts"]
    assert "gpu_targets" not in facts


def test_gpu_targets_come_and_go(wheelseal, pair):
    wheels = pair(
        with_kernels(sm_80=bytes(64), sm_90=bytes(64)),
        with_kernels(sm_90=bytes(64), sm_100=bytes(128)),
    )
    assert "GPU targets sm_100 added, sm_80 removed\n" in text_of(wheelseal, *wheels)


def test_a_difference_outside_every_section_is_called_so(wheelseal, pair):
    library = HOST.library("libdemo.so").read_bytes()
    wheels = pair({LIBRARY: library}, {LIBRARY: library + b"signature"})
    assert changes(wheelseal.diff(*wheels, status=1))[LIBRARY]["sections"] == []
    assert "differs only outside the sections" in text_of(wheelseal, *wheels)


def test_requirements(wheelseal, pair):
    wheels = pair(
        {},
        {},
        old={"requires": ["same", "numpy>=1.26; os_name == 'posix'", "six", "loose<2"]},
        new={"requires": ["numpy>=2; os_name == 'posix'", "rich", "same", "loose"]},
    )
    assert wheelseal.diff(*wheels, status=1)["facts"]["requirements"] == {
        "added": ["numpy>=2; os_name == 'posix'", "rich", "loose"],
        "removed": ["numpy>=1.26; os_name == 'posix'", "six", "loose<2"],
    }
    expected = "Requirements +rich\n -six\n numpy>=1.26 -> >=2\n loose<2 -> any version\n"
    assert expected in text_of(wheelseal, *wheels)


def test_many_changes_give_one_screen_unless_verbose(wheelseal, pair):
    wheels = pair({}, {f"demo/{i}.py": "" for i in range(500)})
    assert len(text_of(wheelseal, *wheels).splitlines()) < 25
    assert text_of(wheelseal, "-v", *wheels).count("\n added ") == 500


@pytest.mark.parametrize("side", [0, 1])
def test_a_damaged_member_is_an_error_that_names_its_wheel(wheelseal, pair, side):
    wheels = pair({"a.py": "x" * 999}, {"a.py": "x" * 999})
    damaged = bytearray(wheels[side].read_bytes())
    damaged[30 + len("a.py")] = 0xFF  # no deflate block has this type
    wheels[side].write_bytes(damaged)
    assert f"{wheels[side]}: a.py: " in wheelseal("diff", *wheels, status=2).stderr
