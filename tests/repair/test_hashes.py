"""Two libraries of one hashed name must do the same, since a process loads only one of them."""

from repair.machine import BASE, OTHER
from support.compilers import HOST


def hashed_names(result):
    return set(result.wheel.matching("demo.libs/*"))


def cycle(value):
    """liba and libb need each other, and liba needs libbase."""
    base = HOST.library("libbase.so.1", f"int base(void) {{ return {value}; }}")
    b = HOST.library("libb.so", "int b(void) { return 1; }", needs=[HOST.library("liba.so")])
    return HOST.library("liba.so", needs=[b, BASE]), b, base


def test_a_name_stands_for_all_that_a_cycle_needs(machine):
    one, two = (machine.repair(machine.wheel(machine.has(*cycle(value)))) for value in (1, 2))
    assert len(hashed_names(one)) == 3
    assert not hashed_names(one) & hashed_names(two)


def test_replacements_within_a_cycle(machine):
    a, b, base = cycle(5)
    machine.has(base)
    result = machine.repair(machine.wheel(a), f"--replace=liba={a}", f"--replace=libb={b}")
    assert result.value() == 8


def test_a_name_stands_for_a_dropped_need(machine):
    idle = HOST.library("libidle.so", "int idle(void) { return 1; }", needs=[OTHER])
    wheel = machine.wheel(machine.has(idle))
    dropped, left = (machine.repair(wheel, order, "libother") for order in ("--drop", "--exclude"))
    assert hashed_names(dropped) != hashed_names(left)
