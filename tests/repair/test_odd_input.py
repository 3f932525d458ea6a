"""Whatever a wheel names, only a shared library for its machine is bundled."""

import os

import pytest

from repair.machine import BASE, CORE
from support.compilers import AARCH64, HOST
from support.programs import FIXTURES
from support.wheels import tamper

NOT_LIBRARIES = {
    "text": lambda path: path.write_text("private notes"),
    "empty": lambda path: path.touch(),
    "folder": lambda path: path.mkdir(),
    "pipe": os.mkfifo,
    "loop": lambda path: path.symlink_to(path.name),
    "program": lambda path: path.write_bytes(HOST.program("tool").read_bytes()),
    "object": lambda path: path.write_bytes(
        HOST.compile("a.o", "int a;", flags=["-c"]).read_bytes()
    ),
    "alien": lambda path: path.write_bytes(AARCH64.library("libbase.so.1").read_bytes()),
    "truncated": lambda path: path.write_bytes(BASE.read_bytes()[:1000]),
}


def module_needing(name, **options):
    stub = HOST.library("libbase.so", soname=name)
    return {CORE: HOST.extension("_core", needs=[stub], **options)}


@pytest.mark.parametrize("kind", NOT_LIBRARIES)
@pytest.mark.full
def test_a_need_or_a_search_path_cannot_bring_in_another_kind_of_file(machine, kind):
    NOT_LIBRARIES[kind](machine.folder / "notes")
    for members in module_needing("./notes"), module_needing("notes", rpath="."):
        message = machine.refusal(machine.wheel(members=members))
        assert "notes" in message
        assert "private" not in message


def test_origin_does_not_lead_from_a_wheel_to_the_host(machine):
    rpath = "$ORIGIN" + "/.." * 30 + str(BASE.parent)
    assert BASE.name in machine.refusal(
        machine.wheel(members=module_needing(BASE.name, rpath=rpath))
    )


@pytest.mark.parametrize("soname", ["../../libbase.so.1", "/usr/lib/libbase.so.1"])
def test_a_soname_does_not_decide_the_folder(machine, soname):
    machine.has(HOST.library("libbase.so.1", soname=soname))
    result = machine.repair(machine.wheel(BASE), "--keep-name", "*")
    assert (result.member("libbase.so.1"), result.value()) == ("demo.libs/libbase.so.1", 2)


@pytest.mark.parametrize("folder", ["a:b", "$LIB"])
def test_a_folder_that_no_search_path_can_spell_is_refused(machine, folder):
    wheel = machine.wheel(BASE, members={f"demo/{folder}/libbase.so.1": BASE})
    assert folder in machine.refusal(wheel, rule="lib-unreachable")


def test_a_broken_module_is_named(machine):
    members = {CORE: HOST.extension("_core").read_bytes()[:1000]}
    assert CORE in machine.refusal(machine.wheel(members=members), status=2)


def test_an_edit_that_cannot_be_made_safely_is_refused_by_name(machine):
    program = HOST.program("tool", needs=[machine.has(BASE)]).read_bytes() + b"a payload" * 10
    assert "demo/tool" in machine.refusal(machine.wheel(members={"demo/tool": program}))


def test_binaries_for_other_machines_are_data(machine):
    base = AARCH64.library("libbase.so.1")
    members = {"demo/arm/libtop.so": AARCH64.library("libtop.so", needs=[base]).read_bytes()}
    result = machine.repair(machine.wheel(machine.has(BASE), members=members))
    assert members.items() <= result.wheel.items()


def test_a_module_that_record_does_not_list_is_repaired_too(machine):
    late = {"demo/_late.abi3.so": HOST.extension("_late", needs=[machine.has(BASE)])}
    assert machine.repair(tamper(machine.wheel(), late)).value("_late.abi3.so") == 2


def test_an_edit_that_gives_something_up_says_so(machine):
    flags = [f"-Wl,-T,{FIXTURES}/elf/code_first.ld"]
    core = HOST.extension("_core", needs=[machine.has(BASE)], flags=flags)
    report = machine.repair(machine.wheel(members={CORE: core})).report
    assert report.finding("strip-unsafe")["member"] == CORE
