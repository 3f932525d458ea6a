"""Rules about one ELF file at a time, and about the order of its functions."""

import re
import struct

import pytest

from rules.specimens import (
    HOT,
    MODULE,
    hot_list,
    linked,
    module_wheel,
    ordered_library,
    wheel_of,
)
from support.compilers import AARCH64, HOST, I686, MUSL, S390X
from support.judges import load, readelf, try_load
from support.programs import run

MUSLLINUX = f"musllinux_1_2_{HOST.arch}"
PT_LOAD, PT_GNU_STACK = 1, 0x6474E551


def first_header(data, kind):
    """Where the first program header of this kind is, in a 64-bit file."""
    (start,), (count,) = struct.unpack_from("<Q", data, 32), struct.unpack_from("<H", data, 56)
    places = range(start, start + 56 * count, 56)
    return next(at for at in places if struct.unpack_from("<I", data, at) == (kind,))


@pytest.mark.parametrize(
    ("runpath", "kinds"),
    [
        ("$ORIGIN:${ORIGIN}/../lib", []),
        ("", []),
        ("$ORIGIN:", ["an empty"]),
        ("RIGIN/../lib", ["a relative"]),
        ("$ORIGINAL", ["a relative"]),
        ("/a:/b:.", ["an absolute", "a relative"]),
    ],
)
def test_search_path_entries(wheelseal, tmp_path, runpath, kinds):
    findings = wheelseal.check(module_wheel(tmp_path, linked(runpath=runpath))).findings()
    starts = [finding["message"].partition(" entry")[0] for finding in findings]
    assert starts == [f"the RUNPATH has {kind}" for kind in kinds]


@pytest.mark.parametrize(("runpath", "count"), [("$ORIGIN:", 0), ("$ORIGIN:$ORIGIN/$LIB", 1)])
def test_search_paths_on_musl(wheelseal, tmp_path, runpath, count):
    path = module_wheel(tmp_path, MUSL.extension("_core", runpath=runpath), platform=MUSLLINUX)
    assert len(wheelseal.check(path).findings("rpath-unsafe")) == count


@pytest.mark.parametrize("page_size", [4096, 65536])
def test_page_size_agrees_with_a_loader_that_has_large_pages(wheelseal, tmp_path, page_size):
    module = AARCH64.extension("_core", flags=[f"-Wl,-z,max-page-size={page_size}"])
    large_pages = {"target": AARCH64, "env": {"QEMU_PAGESIZE": 65536}}
    probe = AARCH64.library(
        "libprobe.so", "#include <unistd.h>\nint value(void) { return getpagesize(); }"
    )
    if load(probe, **large_pages) != 65536:
        pytest.skip("this qemu cannot emulate pages of 64 KiB")
    status = try_load(module, **large_pages).returncode
    path = module_wheel(tmp_path, module, platform="manylinux_2_28_aarch64")
    assert bool(wheelseal.check(path, status=status).findings("page-size")) == (page_size == 4096)


def test_a_segment_that_strip_has_shifted(wheelseal, tmp_path):
    data = bytearray(linked(flags=["-Wl,-z,separate-code"]).read_bytes())
    at = first_header(data, PT_LOAD) + 56 + 8  # the offset of the code
    struct.pack_into("<Q", data, at, struct.unpack_from("<Q", data, at)[0] - 8)
    (tmp_path / "shifted.so").write_bytes(data)
    assert "aligned" in try_load(tmp_path / "shifted.so", status=1).stderr
    assert wheelseal.check(module_wheel(tmp_path, bytes(data)), status=1).findings("page-size")


@pytest.mark.parametrize(("target", "status"), [(HOST, int(HOST.arch == "x86_64")), (AARCH64, 0)])
def test_the_stack_without_a_header_depends_on_the_machine(wheelseal, tmp_path, target, status):
    data = bytearray(target.extension("_core").read_bytes())
    struct.pack_into("<I", data, first_header(data, PT_GNU_STACK), 0)
    path = module_wheel(tmp_path, bytes(data), platform=target.platform)
    assert len(wheelseal.check(path, status=status).findings("exec-stack")) == status


def test_programs_and_musl_may_have_an_executable_stack(wheelseal, tmp_path):
    flags = ["-Wl,-z,execstack"]
    base = HOST.library("libbase.so.1", flags=flags)
    tool = HOST.program("tool", needs=[base], rpath="$ORIGIN", flags=flags)
    glibc = module_wheel(tmp_path, linked(), tool, base, platform=HOST.platform)
    musl = module_wheel(tmp_path, MUSL.extension("_core", flags=flags), platform=MUSLLINUX)
    assert [report.findings() for report in wheelseal.reports("check", glibc, musl)] == [[], []]


def test_repair_writes_nothing_that_check_would_fail(wheelseal, tmp_path):
    flags = ["-Wl,-z,execstack,-z,max-page-size=4096"]
    path = module_wheel(tmp_path, AARCH64.extension("_core", flags=flags), platform="linux_aarch64")
    refused = wheelseal.repair(path, status=1)
    assert (refused.rules("error"), refused.output) == ({"exec-stack", "page-size"}, None)
    repaired = wheelseal.repair(path, "--ignore=exec-stack", "--ignore=page-size")
    assert wheelseal.check(repaired.output, status=1).rules("error") == {"exec-stack", "page-size"}


def test_the_most_debug_information_comes_first(wheelseal, tmp_path):
    members = {
        "demo/libbase.so.1": HOST.library("libbase.so.1", flags=["-g"]),
        MODULE: linked(flags=["-g3"]),
    }
    findings = wheelseal.check(wheel_of(tmp_path, members)).findings("debug-info")
    assert [finding["member"] for finding in findings] == [MODULE, "demo/libbase.so.1"]


def debug_bytes(path):
    """By readelf, which also reads each object of a static library."""
    sections = run("readelf", "-SW", path).stdout
    sizes = re.findall(r" \.debug_\w+ +\w+ +\w+ \w+ (\w+)", sections)
    return sum(int(size, 16) for size in sizes)


@pytest.mark.parametrize("form", ["gnu", "bsd"])
def test_debug_information_in_files_for_linking(wheelseal, tmp_path, form):
    plain = HOST.compile("plain.o", "int plain;", flags=["-c"])
    heavy = [HOST.compile(f"{c * 30}.o", f"int {c};", flags=["-c", "-g"]) for c in "ab"]
    (tmp_path / "odd").write_text("odd")
    archives = {"libheavy.a": [tmp_path / "odd", heavy[0], plain, heavy[1]], "libplain.a": [plain]}
    foreign = AARCH64.compile("foreign.o", "int a;", flags=["-c", "-g"])
    archives |= {"libforeign.a": [foreign], "libmixed.a": [heavy[0], foreign]}
    for name, objects in archives.items():
        run("llvm-ar", f"--format={form}", "rc", tmp_path / name, *objects)
    whole = (tmp_path / "libheavy.a").read_bytes()
    members = {
        MODULE: linked(),
        "demo/known by its bytes": whole,
        "demo/libcut.a": whole[:-10],
        "demo/libplain.a": tmp_path / "libplain.a",
        "demo/libtext.a": "!<arch>\n.debug_info",
        "demo/heavy.o": heavy[1],
        "demo/foreign.o": foreign,
        "demo/libforeign.a": tmp_path / "libforeign.a",
        "demo/libmixed.a": tmp_path / "libmixed.a",
    }
    findings = wheelseal.check(wheel_of(tmp_path, members)).findings("debug-info")
    told = {f["member"]: re.search(r"take (\d+) ", str(f))[1] for f in findings}
    first, second = map(debug_bytes, heavy)
    assert told == {
        "demo/known by its bytes": str(first + second),
        "demo/libcut.a": str(first),
        "demo/libmixed.a": str(first),
        "demo/heavy.o": str(second),
    }


@pytest.mark.parametrize(
    ("build", "names", "severity"),
    [
        pytest.param({"script": True}, HOT[::-1], None, id="in another order"),
        pytest.param({"script": True}, [*HOT, "function6"], None, id="one straggler"),
        pytest.param({"script": True}, [*HOT, *"abcdefghij"], None, id="half are gone"),
        pytest.param({"script": True, "function_sections": False}, HOT, "error", id="no effect"),
        pytest.param({"script": False, "flags": ["-fvisibility=hidden"]}, HOT, "error", id="hid"),
        pytest.param({"script": False, "flags": ["-fvisibility=hidden", "-s"]}, HOT, "note"),
        pytest.param({"script": False}, HOT[:4], "note", id="under five"),
        pytest.param({"script": False}, [*HOT, *map(str, range(91))], "note", id="under a tenth"),
        pytest.param({"script": False}, [f"function{i}" for i in range(200)], "note", id="all"),
    ],
)
def test_text_order(wheelseal, tmp_path, build, names, severity):
    path = wheel_of(tmp_path, {"demo/libhot.so": ordered_library(**build)})
    report = wheelseal.check(path, *hot_list(tmp_path, names), status=int(severity == "error"))
    assert [finding["severity"] for finding in report.findings()] == [severity] * bool(severity)


def interpreter_findings(wheelseal, folder, binary, target=HOST):
    family = "musllinux_1_2" if target.is_musl else "manylinux_2_34"
    path = wheel_of(folder, {"demo/tool": binary}, platform=f"{family}_{target.arch}")
    findings = wheelseal.reports("check", path, status=None)[-1].findings()
    return [finding["message"] for finding in findings if finding["rule"] == "interpreter-foreign"]


@pytest.mark.parametrize("target", [HOST, MUSL, AARCH64, I686, S390X])
def test_only_the_compilers_own_interpreter_is_standard(wheelseal, tmp_path, target):
    usual = target.program("tool")
    standard = re.search(r"interpreter: (.*)\]", readelf("--segments", usual))[1]
    assert interpreter_findings(wheelseal, tmp_path, usual, target) == []
    moved = target.program("tool", flags=[f"-Wl,--dynamic-linker=/nix/store/abc{standard}"])
    (message,) = interpreter_findings(wheelseal, tmp_path, moved, target)
    assert f"/nix/store/abc{standard}" in message
    assert message.endswith(f" {standard}")


def test_files_whose_interpreter_does_not_matter(wheelseal, tmp_path):
    runnable = 'const char loader[] __attribute__((section(".interp"))) = "/opt/ld.so";'
    android = ["-nostdlib", "-Wl,--dynamic-linker=/system/bin/linker64"]
    for binary in (
        HOST.library("libcap.so.2", runnable + 'int f(void) { return __builtin_puts("a"); }'),
        HOST.program("tool", flags=["-static"]),
        HOST.program("tool", "void _start(void) {}", flags=android),
    ):
        assert interpreter_findings(wheelseal, tmp_path, binary) == []


def test_repair_refuses_a_foreign_interpreter(wheelseal, tmp_path):
    program = HOST.program("tool", flags=["-Wl,--dynamic-linker=/opt/ld.so"])
    path = wheel_of(tmp_path, {"demo/tool": program}, platform=HOST.platform)
    assert wheelseal.reports("repair", path, status=1)[-1].findings("interpreter-foreign", "error")
    assert not list(tmp_path.glob("wheelhouse/*"))
