"""Wheels that have a library themselves, perhaps more than once, and no path to it."""

import pytest

from repair.machine import BASE, CORE, LIBS, TOP
from support.compilers import HOST


def base(value):
    return HOST.library("libbase.so.1", f"int base(void) {{ return {value}; }}")


@pytest.mark.parametrize(
    ("names", "options"),
    [
        pytest.param(["demo/lib/libbase.so", "demo/lib/libbase.so.1"], [], id="by its name"),
        pytest.param(
            ["a/libbase.so.1", "b/libbase.so.1"], [f"--rpath={CORE}=$ORIGIN/../b"], id="as told"
        ),
        pytest.param(["a/libbase.so.1", "b/libbase.so.1"], ["--preload=b/*"], id="as preloaded"),
    ],
)
def test_of_differing_copies_one_is_taken(machine, names, options):
    members = dict(zip(names, [base(10), base(20)], strict=True))
    assert machine.repair(machine.wheel(BASE, members=members), *options).value() == 21


def test_of_differing_copies_the_one_with_the_symbols_is_taken(machine):
    members = {"a/libbase.so.1": HOST.library(BASE.name, "int other;"), "b/libbase.so.1": base(20)}
    assert machine.repair(machine.wheel(BASE, members=members)).value() == 21


@pytest.mark.parametrize("names", [("a", "demo"), ("b", "a")])
def test_where_nothing_tells_differing_copies_apart_none_is_taken(machine, names):
    members = {f"{name}/libbase.so.1": base(value) for value, name in enumerate(names)}
    message = machine.refusal(machine.wheel(BASE, members=members), rule="lib-conflict")
    assert all(fact in message for fact in (*members, "--rpath"))


def test_each_user_may_bring_its_own_copy(machine):
    members = {CORE: None, "demo/libtop.so.2": TOP}
    for folder, value in ("a", 10), ("b", 20):
        module = HOST.extension("_core", needs=[TOP], rpath="$ORIGIN:$ORIGIN/..")
        members |= {
            f"demo/{folder}/_core.abi3.so": module,
            f"demo/{folder}/{BASE.name}": base(value),
        }
    result = machine.repair(machine.wheel(members=members))
    assert [result.value(f"demo/{folder}/_core.abi3.so") for folder in "ab"] == [12, 22]


def test_a_library_that_the_system_has_too(machine):
    """The module's new path shows libz to the library below it, which a second repair sees."""
    libz = HOST.library("libz.so.1")
    user = HOST.library("libuser.so", needs=[libz])
    members = {"demo/lib/libuser.so": user, "demo/lib/libz.so.1": libz}
    assert machine.repair(machine.wheel(user, members=members)).value() == 3


def test_a_runpath_that_already_leads_to_the_library_folder(machine):
    module = HOST.extension("_core", needs=[machine.has(BASE)], runpath="${ORIGIN}/lib")
    options = "--lib-dir=demo/lib", "--keep-name=*"
    result = machine.repair(machine.wheel(members={CORE: module}), *options)
    assert result.dynamic(CORE, "RPATH") == ["${ORIGIN}/lib"]
    assert result.value(env={"LD_LIBRARY_PATH": base(900).parent}) == 2


def test_typed_entries_keep_their_order(machine):
    result = machine.repair(machine.wheel(machine.has(BASE)), f"--rpath={CORE}=/opt/z:$ORIGIN/x")
    assert result.dynamic(CORE, "RPATH") == [f"{LIBS}:/opt/z:$ORIGIN/x"]


def test_with_runpath_a_member_gets_a_path_to_the_wheels_own_system_library(machine):
    libz = HOST.library("libz.so.1")
    user = HOST.library("libuser.so", needs=[libz])
    module = HOST.extension("_core", needs=[user, machine.has(BASE)], rpath="$ORIGIN/lib")
    members = {CORE: module, "demo/lib/libuser.so": user, "demo/lib/libz.so.1": libz}
    assert machine.repair(machine.wheel(members=members), "--runpath").value() == 4
