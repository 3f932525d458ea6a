"""A repair of a wheel that wheelseal has repaired before, with other options or files."""

import shutil

import pytest

from repair.machine import BASE, CORE, TOP
from support import judges
from support.compilers import HOST, place

SECOND = "demo/more/_core.abi3.so"


def openblas(folder, release):
    """Its real file is not named after its SONAME."""
    library = HOST.library("libopenblas.so.0", f"int openblas(void) {{ return {release}; }}")
    shutil.copy(library, place(folder) / f"libopenblasp-r0.3.{release}.so")
    (folder / library.name).symlink_to(f"libopenblasp-r0.3.{release}.so")
    return folder / library.name


@pytest.fixture
def with_openblas(machine):
    """The repaired wheel, and the option that adds a second user. The source is gone."""
    module = HOST.extension("_core", needs=[openblas(machine.lib, 21)])
    first = machine.repair(machine.wheel(members={CORE: module}))
    shutil.rmtree(machine.lib)
    return first.path, f"--add={module}={SECOND}"


@pytest.mark.parametrize("has_source", [False, True])
def test_a_new_user_gets_the_copy_that_is_there(machine, with_openblas, has_source):
    if has_source:
        openblas(machine.lib, 21)
    result = machine.repair(*with_openblas)
    assert result.bundled == {"libopenblasp-r0.3.21.so"}
    assert result.value(SECOND) == 22


def test_a_new_user_that_loads_another_build_keeps_it(machine, with_openblas):
    openblas(machine.lib, 29)
    result = machine.repair(*with_openblas)
    assert (result.value(), result.value(SECOND)) == (22, 30)


def test_a_library_is_replaced_by_the_name_that_it_had(machine, with_openblas):
    wheel, add = with_openblas
    for release in 29, 30:
        new = openblas(machine.new_folder("release"), release)
        result = machine.repair(wheel, add, f"--replace=libopenblas={new}")
        assert result.bundled == {f"libopenblasp-r0.3.{release}.so"}
        assert result.value() == result.value(SECOND) == release + 1
        wheel = result.path


def test_an_added_library_takes_the_place_of_its_hashed_copy(machine):
    first = machine.repair(machine.wheel(machine.has(BASE)))
    result = machine.repair(first.path, f"--add-lib={BASE}")
    assert result.wheel.matching("libbase*") == ["demo.libs/libbase.so.1"]
    assert result.value() == 2


def test_an_added_library_is_not_a_second_copy_of_the_packages_own(machine):
    wheel = machine.wheel(BASE, members={"demo/libbase.so.1": BASE})
    assert "already, as demo/libbase.so.1" in machine.refusal(wheel, f"--add-lib={BASE}")


@pytest.mark.parametrize("order", ["--drop=libbase-*", "--replace=libbase-*={}"])
def test_a_pattern_does_not_come_to_match_a_hash(machine, order):
    extra = HOST.library("libbase-extra.so")
    source = "int base(void); int value(void) { return base(); }"
    module = HOST.extension("_core", source, needs=[machine.has(BASE), extra])
    result = machine.repair(machine.wheel(members={CORE: module}), order.format(extra))
    assert "libbase.so.1" in result.bundled


def test_a_pattern_may_be_meant_for_a_hash(machine):
    first = machine.repair(machine.wheel(machine.has(BASE)))
    new = HOST.library("libbase.so.1", "int base(void) { return 100; }")
    assert machine.repair(first.path, f"--replace=libbase-*={new}").value() == 101


def test_a_replacement_renames_what_lies_above_it(machine):
    """Or a process that has the first wheel's libtop would give the second the old libbase."""
    machine.has(TOP, BASE)
    module = HOST.extension("_core", needs=[TOP])
    one, two = (
        machine.repair(machine.wheel(members={CORE: None, f"{n}/_core.abi3.so": module}, name=n))
        for n in ("one", "two")
    )
    new = HOST.library("libbase.so.1", "int base(void) { return 100; }")
    two = machine.repair(two.path, f"--replace=libbase={new}")
    shutil.copytree(two.site, one.site, dirs_exist_ok=True)
    code = "import one._core as a, two._core as b; print(a.value, b.value)"
    assert judges.python(one.site, code).split() == ["3", "102"]
    assert two.member("libtop.so.2").encode() in two.wheel[two.member("wheelseal.cdx.json")]


def test_an_added_library_does_not_undo_a_replacement(machine):
    fast = HOST.library("libfast.so.2", "int base(void) { return 20; }")
    first = machine.repair(machine.wheel(BASE), f"--replace=libbase={fast}")
    assert machine.repair(first.path, f"--add-lib={BASE}").value() == 21


def test_a_plain_repair_keeps_typed_entries(machine):
    first = machine.repair(machine.wheel(machine.has(BASE)), f"--rpath={CORE}=/opt/vendor")
    assert machine.repair(first.path).wheel == first.wheel


def test_a_hash_that_came_with_the_source_is_not_changed(machine):
    top = HOST.library("libtop-0123abcd.so.2", "int top(void) { return 1; }", needs=[BASE])
    machine.has(BASE)
    first = machine.repair(machine.wheel(), f"--add-lib={top}")
    new = HOST.library("libbase.so.1", "int base(void) { return 100; }")
    assert f"demo.libs/{top.name}" in machine.repair(first.path, f"--replace=libbase={new}").wheel
