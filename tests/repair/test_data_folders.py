"""Binaries under .data, which installers move."""

import sys

import pytest

from repair.machine import BASE, CORE, LIBS, TOP, WITH_LIBC
from support import judges
from support.compilers import HOST
from support.programs import run, venv_program

DATA = "demo-1.0.data"
ECHO = """int base(void);
int main(int count, char **words)
{
    __builtin_printf("%d %s\\n", base(), words[count - 1]);
    return 5;
}"""


def wheel_with_script(machine, name, program, members=None):
    member = f"{DATA}/scripts/{name}"
    return machine.wheel(members={member: program} | (members or {}), modes={member: 0o755})


def run_in_environment(machine, wheel, name, *arguments, **options):
    environment = machine.new_folder("environment")
    uv = venv_program("uv"), "--no-config", "--no-cache", "--offline"
    run(*uv, "venv", "--python", venv_program("python"), environment)
    run(*uv, "pip", "install", "--python", environment, wheel)
    return run(environment / "bin" / name, *arguments, **options).stdout


def test_platlib_is_the_root(machine):
    members = {
        CORE: None,
        f"{DATA}/platlib/{CORE}": HOST.extension("_core", needs=[TOP], flags=WITH_LIBC),
    }
    machine.has(TOP, BASE)
    result = machine.repair_as_auditwheel_does(machine.wheel(members=members))
    assert result.dynamic("_core.abi3.so", "RPATH") == [LIBS]
    assert judges.import_value(result.site, "demo._core") == 3


@pytest.mark.parametrize("purelib", [False, True])
def test_a_module_in_purelib_is_repaired(machine, purelib):
    members = {CORE: None, f"{DATA}/purelib/{CORE}": HOST.extension("_core", needs=[BASE])}
    members[f"{DATA}/purelib/demo/__init__.py"] = "from ._core import value"
    machine.has(BASE)
    result = machine.repair(machine.wheel(members=members, purelib=purelib))
    assert judges.import_value(result.site, "demo") == 2
    assert not [name for name in result.wheel if "/purelib/" in name], "purelib may be elsewhere"
    assert result.wheel.headers("WHEEL")["Root-Is-Purelib"] == "false"


def test_an_object_file_in_purelib_is_data(machine):
    members = {f"{DATA}/purelib/demo/a.o": HOST.compile("a.o", "int a;", flags=["-c"])}
    result = machine.repair(machine.wheel(machine.has(BASE), members=members))
    assert f"{DATA}/purelib/demo/a.o" in result.wheel


def test_a_script_that_needs_a_library_moves_behind_a_launcher(machine):
    program = HOST.program("tool", ECHO, needs=[machine.has(BASE)])
    result = machine.repair_as_auditwheel_does(wheel_with_script(machine, "tool", program))
    assert result.wheel[f"{DATA}/scripts/tool"].startswith(b"#!python\n")
    for name in f"{DATA}/scripts/tool", "demo.scripts/tool":
        assert result.wheel.modes[name] == 0o100755
    assert run_in_environment(machine, result.path, "tool", "a b", status=5) == "1 a b\n"


def test_a_launcher_works_under_a_prefix_that_is_not_the_interpreters(machine):
    """As after `pip install --user` or `--prefix`."""
    program = HOST.program("tool", ECHO, needs=[machine.has(BASE)])
    result = machine.repair(wheel_with_script(machine, "tool", program))
    env = {"PYTHONPATH": result.site}
    assert run(result.prefix / "bin/tool", "x", env=env, status=5).stdout == "1 x\n"


def test_the_name_of_a_script_is_only_text_in_its_launcher(machine):
    name = 'it\'s "é" {x} %s'
    program = HOST.program("tool", ECHO, needs=[machine.has(BASE)])
    result = machine.repair(wheel_with_script(machine, name, program))
    assert run_in_environment(machine, result.path, name, "x", status=5) == "1 x\n"


def test_a_script_that_needs_a_library_of_the_wheel_gets_a_launcher(machine):
    program = HOST.program("tool", ECHO, needs=[BASE], runpath="/build")
    wheel = wheel_with_script(machine, "tool", program, {"demo/libbase.so.1": BASE})
    output = machine.repair(wheel).path
    assert run_in_environment(machine, output, "tool", "x", status=5) == "1 x\n"


@pytest.mark.parametrize("flags", [[], ["-static"]], ids=["dynamic", "static"])
def test_a_script_that_needs_nothing_stays(machine, flags):
    program = HOST.program("tool", flags=flags)
    result = machine.repair(wheel_with_script(machine, "tool", program, {CORE: None}))
    assert result.wheel[f"{DATA}/scripts/tool"] == program.read_bytes()
    assert result.platforms[0].startswith("manylinux")


def test_a_script_and_a_library_in_data_find_each_other_as_they_did(machine):
    program = HOST.program("tool", ECHO, needs=[BASE], rpath="$ORIGIN/../lib")
    wheel = wheel_with_script(machine, "tool", program, {f"{DATA}/data/lib/libbase.so.1": BASE})
    result = machine.repair(wheel)
    assert result.wheel[f"{DATA}/scripts/tool"] == program.read_bytes()
    assert run_in_environment(machine, result.path, "tool", "x", status=5) == "1 x\n"


def test_a_member_in_the_way_of_a_moved_script_is_refused(machine):
    program = HOST.program("tool", ECHO, needs=[machine.has(BASE)])
    wheel = wheel_with_script(machine, "tool", program, {"demo.scripts/tool": "mine"})
    assert "demo.scripts/tool" in machine.refusal(wheel)


@pytest.mark.parametrize("tags", [{}, {"python": "cp313", "abi": "cp313t"}], ids=["abi3", "t"])
def test_a_binary_in_data_has_no_fixed_way_to_the_libraries(machine, tags):
    machine.has(BASE)
    member = f"{DATA}/data/lib/libtop.so.2"
    assert member in machine.refusal(machine.wheel(members={CORE: None, member: TOP}, **tags))


def test_for_one_python_there_is_a_way_from_data_and_a_warning(machine):
    machine.has(BASE)
    tag = f"cp3{sys.version_info.minor}"
    member = f"{DATA}/data/lib/libtop.so.2"
    result = machine.repair(machine.wheel(members={member: TOP}, python=tag, abi=tag))
    assert member in result.report.finding("rpath-unverified")["message"]
    assert result.value() == 1
    assert judges.load(result.prefix / "lib/libtop.so.2", "top") == 2
