"""--strip and --strip-debug."""

import shutil

import pytest

from repair.machine import CORE
from support import judges
from support.compilers import AARCH64, HOST, I686, place
from support.programs import WHEELSEAL, run


def wheel_with_debug_info(machine, target=HOST, members=None):
    base = machine.has(target.library("libbase.so.1", flags=["-g"]))
    module = target.extension("_core", needs=[base], flags=["-g"])
    return machine.wheel(members={CORE: module} | (members or {}), target=target)


def extras(path):
    sections = judges.readelf("--sections", path)
    return {name for name in (".symtab", ".debug_info") if name in sections}


@pytest.mark.parametrize("target", [HOST, AARCH64], ids=["host", "aarch64"])
@pytest.mark.parametrize(("option", "left"), [("--strip", set()), ("--strip-debug", {".symtab"})])
def test_members_and_bundled_libraries_are_stripped(machine, target, option, left):
    plain = {"demo/_plain.abi3.so": target.extension("_plain", flags=["-g"])}
    result = machine.repair(wheel_with_debug_info(machine, target, plain), option)
    for name in CORE, "libbase.so.1", "_plain.abi3.so":
        assert extras(result.file(name)) == left
    assert result.value(target=target) == 2
    assert extras(machine.lib / "libbase.so.1") == {".symtab", ".debug_info"}


@pytest.mark.full
def test_a_repaired_wheel_can_be_stripped_later(machine):
    first = machine.repair(wheel_with_debug_info(machine))
    assert extras(first.file(CORE)) == {".symtab", ".debug_info"}
    result = machine.repair(first.path, "--strip", "--strip-program", "llvm-strip")
    assert (extras(result.file(CORE)), result.value()) == (set(), 2)


def test_a_program_is_stripped_and_its_launcher_is_not(machine):
    program = HOST.program("tool", needs=[machine.has(HOST.library("libbase.so.1"))])
    wheel = machine.wheel(members={"demo-1.0.data/scripts/tool": program})
    result = machine.repair(wheel, "--strip")
    assert extras(result.file("demo.scripts/tool")) == set()


def test_what_strip_would_harm_is_left_alone(machine):
    debug = machine.folder / "base.debug"
    run("objcopy", "--only-keep-debug", HOST.library("libbase.so.1", flags=["-g"]), debug)
    members = {
        "demo/base.debug": debug.read_bytes(),
        "demo/packed": HOST.program("packed").read_bytes() + b"a payload at the end" * 10,
        "demo/a.o": HOST.compile("a.o", "int a;", flags=["-c", "-g"]).read_bytes(),
        "demo/libalien.so": AARCH64.library("libalien.so").read_bytes(),
    }
    result = machine.repair(machine.wheel(members=members), "--strip")
    assert members.items() <= result.wheel.items()
    assert "demo/packed" in result.warnings


@pytest.mark.parametrize("program", ["/nowhere/strip", "false"])
def test_a_strip_that_fails_is_named(machine, program):
    options = "--strip", "--strip-program", program
    assert program in machine.refusal(wheel_with_debug_info(machine), *options, status=2)


def test_without_any_strip_the_message_says_which_to_install(machine):
    wheel = wheel_with_debug_info(machine, AARCH64)
    assert AARCH64.strip in machine.refusal(wheel, "--strip", env={"PATH": "/nowhere"}, status=2)


def test_a_file_that_strip_breaks_stays_unstripped(machine):
    broken = machine.folder / "broken-strip"
    broken.write_text('#!/bin/sh\nexec strip --remove-section=.dynsym "$@"\n')
    broken.chmod(0o755)
    options = "--strip", "--strip-program", broken
    plain = {"demo/_plain.abi3.so": HOST.extension("_plain").read_bytes()}
    result = machine.repair(wheel_with_debug_info(machine, members=plain), *options)
    assert result.warnings.count("strip breaks it") == 3
    assert plain.items() <= result.wheel.items()
    assert (extras(result.file(CORE)), result.value()) == ({".symtab", ".debug_info"}, 2)


@pytest.mark.parametrize(("link", "program"), [("bin/strip", "llvm-strip"), ("llvm/x", "strip")])
@pytest.mark.full
def test_a_strip_is_known_by_its_real_name(machine, link, program):
    link = machine.folder / link
    link.parent.mkdir()
    link.symlink_to(shutil.which(program))
    result = machine.repair(wheel_with_debug_info(machine), "--strip", "--strip-program", link)
    assert (extras(result.file(CORE)), result.value()) == (set(), 2)


def test_the_cross_strip_is_found_by_debians_name(machine):
    tools = place(machine.new_folder("bin"))
    (tools / I686.strip).symlink_to(shutil.which(I686.strip))
    result = machine.repair(wheel_with_debug_info(machine, I686), "--strip", env={"PATH": tools})
    assert extras(result.file(CORE)) == set()


def test_a_caller_that_ignores_its_children(machine):
    words = WHEELSEAL, "repair", "--strip", machine.wheel(), "-w", machine.folder / "out"
    assert "strip " in run("env", "--ignore-signal=CHLD", *words).stdout
