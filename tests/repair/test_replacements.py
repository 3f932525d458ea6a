"""A replacement among the libraries that the wheel has already."""

from repair.machine import CORE
from support.compilers import HOST

OLD_B = HOST.library("libb.so.1", "int b(void) { return 1; }")
NEW_B = HOST.library("libb.so.1", "int b(void) { return 1; } int b2(void) { return 2; }")
OLD_A = HOST.library(
    "liba.so.1", "int b(); int a() { return b(); }", needs=[OLD_B], rpath="$ORIGIN"
)
NEW_A = HOST.library("liba.so.1", "int b2(); int a() { return b2(); }", needs=[NEW_B])
CALLS_A = "int a(void); int value(void) { return a(); }"
BOTH = f"--replace=liba={NEW_A}", f"--replace=libb={NEW_B}"


def test_a_stale_member_cannot_stand_for_what_the_replacement_needs(machine):
    module = HOST.extension("_core", CALLS_A, needs=[OLD_A], rpath="$ORIGIN")
    wheel = machine.wheel(members={CORE: module, "demo/liba.so.1": OLD_A, "demo/libb.so.1": OLD_B})
    machine.has(NEW_B)
    assert machine.repair(wheel, BOTH[0]).value() == 2
    assert machine.repair(wheel, *BOTH).value() == 2


def test_one_library_does_not_become_two_in_a_process(machine):
    module = HOST.extension("_core", CALLS_A, needs=[OLD_A, OLD_B])
    env = {"AUDITWHEEL_LD_LIBRARY_PATH": f"{OLD_A.parent}:{OLD_B.parent}"}
    wheel = machine.repair(machine.wheel(members={CORE: module}), env=env).path
    machine.has(NEW_B)
    assert "older copy that is still in use" in machine.refusal(wheel, BOTH[0])
    assert machine.repair(wheel, *BOTH).bundled == {"liba.so.1", "libb.so.1"}


def test_a_replacement_that_lacks_a_library_needs_a_waiver(machine):
    underlinked = HOST.library("liba.so.1", "int absent(); int a() { return absent(); }")
    module = HOST.extension("_core", CALLS_A, needs=[machine.has(OLD_A, OLD_B)])
    order = machine.wheel(members={CORE: module}), f"--replace=liba={underlinked}"
    machine.refusal(*order, rule="symbol-missing")
    result = machine.repair(*order, "--ignore=symbol-missing", waive=["symbol-missing"])
    assert "needs absent" in result.warnings


def test_two_libraries_may_be_replaced_by_one(machine):
    both = HOST.library("libboth.so.0", "int a() { return 5; } int b() { return 6; }")
    module = HOST.extension("_core", CALLS_A, needs=[machine.has(OLD_A, OLD_B), OLD_B])
    options = f"--replace=liba={both}", f"--replace=libb={both}"
    assert machine.repair(machine.wheel(members={CORE: module}), *options).value() == 5


def test_a_replacement_in_a_cycle_keeps_its_name(machine):
    user = HOST.library("libb.so.1", "int b() { return 1; }", needs=[NEW_A])
    cyclic = HOST.library("liba.so.1", "int a() { return 3; }", needs=[user])
    module = HOST.extension("_core", CALLS_A, needs=[machine.has(user, cyclic)])
    wheel = machine.wheel(members={CORE: module})
    assert machine.repair(wheel, f"--replace=liba={cyclic}").value() == 3


def test_a_symbol_that_only_looks_like_pythons_counts(machine):
    pyramid = HOST.library("libpyr.so.1", "int PyramidUp(void) { return 7; }")
    source = "int PyramidUp(void); int value(void) { return PyramidUp(); }"
    module = HOST.extension("_core", source, needs=[machine.has(pyramid)])
    assert "PyramidUp" in machine.refusal(machine.wheel(members={CORE: module}), "--drop=libpyr")


def test_libpython_stays_with_a_library_that_a_program_loads(machine):
    python = machine.has(HOST.library("libpython3.11.so.1.0", "int Py_IsInitialized;"))
    embed = HOST.library("libembed.so", "int embed() { return 0; }", needs=[python])
    members = {
        "demo/libembed.so": embed,
        "demo/tool": HOST.program("tool", needs=[embed], rpath="$ORIGIN"),
    }
    assert "libpython3.11" in machine.refusal(machine.wheel(embed, members=members))


def test_a_date_is_no_hash(machine):
    dated = HOST.library("libfoo-20240722.so", "int foo;")
    user = HOST.library("libx.so", "int x;", needs=[dated], rpath="$ORIGIN")
    module = HOST.extension("_core", "int value() { return 1; }", needs=[user], rpath="$ORIGIN")
    members = {CORE: module, "demo/libx.so": user, f"demo/{dated.name}": dated}
    assert (
        f"demo/{dated.name}" in machine.repair(machine.wheel(members=members), "--drop=libx").wheel
    )


def test_an_added_library_is_not_unused(machine):
    module = HOST.extension("plugin")
    machine.repair(machine.wheel(), "--add-lib", OLD_B, "--add-lib", module, "--strict")
