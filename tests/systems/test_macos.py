"""The rules on wheels for macOS, and the model of dyld."""

import struct

import pytest

from support.compilers import HOST
from support.foreign import Import, fat, macho
from support.wheels import make_wheel

pytestmark = pytest.mark.full

ARM, INTEL, BOTH = "macosx_11_0_arm64", "macosx_10_13_x86_64", "macosx_10_13_universal2"
MODULE = "demo/_core.abi3.so"
LIBRARY = "demo/.dylibs/libg.dylib"
BY_RPATH = Import("@rpath/libg.dylib", "g")
BREWED = Import("/opt/homebrew/lib/libg.dylib", "g")


def module(*needs, **options):
    return macho("PyInit__core", needs=needs, **options)


def library(*needs, **options):
    return macho("g", needs=needs, **{"install_name": BY_RPATH.library} | options)


@pytest.fixture
def check(wheelseal, tmp_path):
    def check(binary, members=None, *arguments, platform=ARM, **options):
        path = make_wheel(
            tmp_path, {MODULE: binary} | (members or {}), platform=platform, **options
        )
        return wheelseal.check(path, *arguments, status=None)

    return check


def outcome(report):
    return sorted((finding["rule"], finding["severity"]) for finding in report.findings())


def test_a_fault_in_one_slice_names_it(check):
    for machine in "arm64", "x86_64":
        slices = [
            module(*[BREWED] * (each == machine), machine=each) for each in ("x86_64", "arm64")
        ]
        finding = check(fat(*slices), platform=BOTH).finding("lib-missing")
        assert finding["details"] == [f"this is in the {machine} slice"]
        assert "delocate-wheel" in finding["remedy"]


def test_a_fault_in_both_slices_is_one_finding(check):
    binary = fat(module(BREWED, machine="x86_64"), module(BREWED))
    assert check(binary, platform=BOTH).finding("lib-missing")["details"] == []


def test_a_slice_that_the_tag_does_not_promise_is_not_judged(check):
    assert (
        outcome(check(fat(module(machine="x86_64"), module(BREWED, signed=False)), platform=INTEL))
        == []
    )


@pytest.mark.parametrize("machine", ["arm64", "x86_64"])
def test_universal2_needs_both_slices(check, machine):
    assert outcome(check(module(machine=machine), platform=BOTH)) == [("tag-mismatch", "error")]


def test_a_module_for_linux_is_refused_and_one_named_for_linux_is_data(check):
    elf = HOST.extension("_core")
    assert outcome(check(elf)) == [("tag-mismatch", "error")]
    assert (
        outcome(
            check(
                module(), {"demo/_other.cpython-39-x86_64-linux-gnu.so": HOST.extension("_other")}
            )
        )
        == []
    )


def test_a_library_for_ctypes_needs_a_copy_for_the_machine(check):
    intel = {"demo/x64/libg.dylib": library(machine="x86_64")}
    assert outcome(check(module(), intel)) == [("tag-mismatch", "warning")]
    assert outcome(check(module(), intel | {"demo/arm/libg.dylib": library()})) == []


@pytest.mark.parametrize(
    ("name", "rpaths", "is_found"),
    [
        ("@rpath/libg.dylib", ["@loader_path/.dylibs"], True),
        ("@rpath/libg.dylib", ["@loader_path"], False),
        ("@rpath/libg.dylib", ["@loader_path/a:@loader_path/.dylibs"], False),
        ("@rpath/libg.dylib", ["@executable_path/.dylibs"], False),
        ("@loader_path/.dylibs/LibG.dylib", [], True),
        ("@loader_path/absent/../.dylibs/libg.dylib", [], False),
        ("libg.dylib", ["@loader_path/.dylibs"], False),
    ],
)
def test_where_dyld_looks(check, name, rpaths, is_found):
    report = check(module(Import(name, "g"), rpaths=rpaths), {LIBRARY: library()})
    assert outcome(report) == ([] if is_found else [("lib-missing", "error")])


def test_a_library_inherits_search_paths_and_a_program_has_its_own_folder(check):
    program = macho("main", needs=[BY_RPATH], rpaths=["@executable_path/.dylibs"])
    members = {
        "demo/tool": program,
        LIBRARY: library(Import("@rpath/libh.dylib", "h")),
        "demo/.dylibs/libh.dylib": macho("h", install_name="/DLC/libh.dylib"),
    }
    assert outcome(check(module(), members, modes={"demo/tool": 0o755})) == []
    assert outcome(check(module(), members)) == [("program-mode", "warning")]


def test_loader_path_means_another_folder_for_each_file(check):
    need = Import("@loader_path/.dylibs/libg.dylib", "g")
    members = {
        LIBRARY: library(),
        "demo/__init__.py": "from . import _core\n",
        "demo/sub/_more.abi3.so": macho("PyInit__more", needs=[need]),
    }
    finding = check(module(need), members).finding("lib-missing")
    assert (finding["member"], finding["severity"]) == ("demo/sub/_more.abi3.so", "error")


def test_a_bundled_library_that_nothing_loads(check):
    assert outcome(check(module(), {LIBRARY: library()})) == [("lib-unused", "warning")]


def test_python_may_load_a_library_first_by_its_install_name(check):
    preload = {"demo/__init__.py": 'ctypes.CDLL(here / ".dylibs/libg.dylib")\n'}
    assert outcome(check(module(BY_RPATH), preload | {LIBRARY: library()})) == []
    renamed = {LIBRARY: library(install_name="/DLC/libg.dylib")}
    assert outcome(check(module(BY_RPATH), preload | renamed)) == [("lib-missing", "error")]


def test_the_systems_libraries_and_weak_ones_are_not_missing(check):
    needs = Import("/usr/lib/libz.1.dylib", "z"), Import("/System/Library/A.framework/A", "a")
    assert outcome(check(module(*needs, BREWED._replace(optional=True)))) == []


def test_only_an_old_sdk_falls_back_on_usr_lib(check):
    need = Import("@rpath/libc++.1.dylib", "f")
    assert outcome(check(module(need, sdk="13.3"))) == []
    assert outcome(check(module(need))) == [("lib-missing", "error")]


def test_torch_brings_its_libraries_where_its_marker_holds(check):
    binary = module(Import("@rpath/libc10.dylib", "f"))
    report = check(binary, requires=["torch; sys_platform == 'darwin'"])
    assert outcome(report) == [("lib-unverified", "note")]
    report = check(binary, requires=["torch; sys_platform == 'linux'"])
    assert outcome(report) == [("lib-missing", "error")]


def test_an_import_must_be_in_the_library_that_it_names(check):
    binary = module(BY_RPATH, rpaths=["@loader_path/.dylibs"])
    members = {
        LIBRARY: macho("h", install_name="/DLC/libg.dylib"),
        "demo/libother.dylib": library(),
    }
    finding = check(binary, members).finding("symbol-missing")
    assert (finding["severity"], finding["details"]) == ("error", ["g"])


def test_only_pythons_symbols_may_be_left_open(check):
    report = check(module(open_symbols=["Py_IsInitialized", "EVP_sha1", "objc_msgSend"]))
    assert outcome(report) == [("symbol-missing", "warning")]
    assert "1 symbol" in report.finding("symbol-missing")["message"]


def test_the_stable_abi_is_judged(check):
    report = check(module(open_symbols=["PyType_GetName"]))
    assert outcome(report) == [("stable-abi", "error")]


@pytest.mark.parametrize(("minimum", "severity"), [("11.3", "warning"), ("12.0", "error")])
def test_the_minimum_system_is_held_against_the_tag(check, minimum, severity):
    assert outcome(check(module(minimum=minimum))) == [("tag-floor", severity)]
    assert outcome(check(module(minimum=minimum), platform="macosx_12_0_arm64")) == []


def test_arm64_starts_at_11_and_a_library_that_nothing_links_is_a_warning(check):
    assert outcome(check(fat(module(machine="x86_64"), module()), platform=BOTH)) == []
    assert outcome(check(module(), {"demo/libg.dylib": library(minimum="12.0")})) == [
        ("tag-floor", "warning")
    ]


def test_a_symbol_of_a_later_libcxx_raises_the_minimum(check):
    report = check(module(Import("/usr/lib/libc++.1.dylib", "_ZNSt3__117bad_function_callD1Ev")))
    assert "macOS 15.4" in report.finding("tag-floor")["message"]


@pytest.mark.parametrize("is_last", [False, True])
def test_every_page_is_held_against_the_signature(check, is_last):
    edited = bytearray(library())
    edited[edited.index(b"\xfa\xde\x0c\xc0") - 1 if is_last else 0x800] ^= 1
    finding = check(module(), {LIBRARY: bytes(edited)}).finding("code-signature")
    assert finding["message"] == "the arm64 code was changed after it was signed"


def test_debug_information_needs_no_signature(check):
    unsigned = module(signed=False)
    companion = unsigned[:12] + struct.pack("<I", 0xA) + unsigned[16:]  # MH_DSYM
    assert outcome(check(module(), {"demo/a.dSYM/Contents/Resources/DWARF/a": companion})) == []


@pytest.mark.parametrize(("sdk", "severity"), [("14.0", "warning"), ("26.0", "error")])
def test_a_repeated_search_path(check, sdk, severity):
    binary = module(rpaths=["@loader_path/a", "@loader_path/b"], machine="x86_64", sdk=sdk)
    report = check(binary.replace(b"path/b", b"path/a"), platform=INTEL)
    assert outcome(report) == [("loader-feature", severity)]


def test_a_folder_of_the_build_machine_counts_if_it_is_tried_first(check):
    rpaths = ["@loader_path/.dylibs", "/Users/runner/lib"]
    assert outcome(check(module(BY_RPATH, rpaths=rpaths), {LIBRARY: library()})) == []
    report = check(module(BY_RPATH, rpaths=rpaths[::-1]), {LIBRARY: library()})
    assert outcome(report) == [("rpath-unsafe", "warning")]


def test_a_library_for_ctypes_may_be_empty_on_one_machine(check):
    members = {"demo/_neon.abi3.so": fat(macho(machine="x86_64"), macho("g"))}
    assert outcome(check(fat(module(machine="x86_64"), module()), members, platform=BOTH)) == []


def test_a_truncated_module_is_no_verdict_and_a_java_class_is_data(check):
    report = check(module()[:200])
    assert report.status == 2
    assert f"{MODULE} is a broken Mach-O file" in report["error"]
    assert outcome(check(module(), {"demo/a.dylib": b"\xca\xfe\xba\xbe\0\0\0\x34"})) == []


def test_show_and_diff_see_every_slice(wheelseal, tmp_path):
    both = fat(module(BREWED, machine="x86_64", minimum="10.15"), module())
    new = make_wheel(tmp_path, {MODULE: both}, platform=BOTH)
    facts = wheelseal.show(new)["facts"]
    assert facts["earned_tag"] == "macosx_11_0_arm64.macosx_10_15_x86_64"
    (binary,) = facts["binaries"]
    assert binary["machines"] == ["x86_64", "arm64"]
    assert [(n["name"], n["source"], n["machine"]) for n in binary["needs"]] == [
        (BREWED.library, "missing", "x86_64")
    ]
    assert "extension, x86_64+arm64" in wheelseal("show", new).stdout

    old = make_wheel(tmp_path, {MODULE: module()}, platform=ARM)
    change = wheelseal.diff(old, new, status=1)["facts"]["members"][0]
    assert change["machines"] == {"added": ["x86_64"], "removed": []}
    assert change["needs"]["added"] == [BREWED.library]
    assert change["minimum_system"]["added"] == ["10.15"]


@pytest.mark.parametrize(
    ("tag", "rule"),
    [
        ("any", "tag-mismatch"),
        (BOTH, "tag-mismatch"),
        (ARM, "tag-floor"),
        ("macosx_13_0_arm64", None),
    ],
)
def test_reseal_guards_the_tags(wheelseal, tmp_path, tag, rule):
    path = make_wheel(tmp_path, {MODULE: module(minimum="12.0")}, platform="macosx_12_0_arm64")
    report = wheelseal.reseal(path, "--platform-tag", tag, status=int(bool(rule)))
    assert rule in (report.rules() or {None})
    assert bool(report.output) != bool(rule)
