"""--add and --remove, of members that a repair moves or makes. `machine.repair` runs each twice."""

import pytest

from repair.machine import BASE, CORE, TOP
from support.compilers import HOST

SCRIPT = "demo-1.0.data/scripts/tool"
PURELIB = "demo-1.0.data/purelib"
SBOM = "demo-1.0.dist-info/sboms/wheelseal.cdx.json"


@pytest.fixture
def note(tmp_path):
    (tmp_path / "note").write_text("a note")
    return tmp_path / "note"


def test_a_new_program_takes_the_place_of_a_launcher_and_its_program(machine):
    machine.has(TOP, BASE)
    old, new = (HOST.program("tool", needs=[need], rpath="$ORIGIN/x") for need in (BASE, TOP))
    first = machine.repair(machine.wheel(), f"--add={old}={SCRIPT}")
    second = machine.repair(first.path, f"--add={new}={SCRIPT}")
    assert HOST.run(second.file("demo.scripts/tool")).stdout == "3\n"
    assert second.wheel[SCRIPT] == first.wheel[SCRIPT]


def test_a_new_launcher_keeps_the_program(machine, note):
    tool = HOST.program("tool", needs=[machine.has(BASE)])
    first = machine.repair(machine.wheel(members={SCRIPT: tool}))
    second = machine.repair(first.path, f"--add={note}={SCRIPT}")
    assert second.wheel[SCRIPT] == b"a note"
    assert second.wheel["demo.scripts/tool"] == first.wheel["demo.scripts/tool"]


def test_a_script_that_is_no_launcher_takes_nothing_with_it(machine):
    members = {SCRIPT: "#!/bin/sh\n", "demo.scripts/tool": "data"}
    result = machine.repair(machine.wheel(members=members), f"--add={HOST.program('t')}={SCRIPT}")
    assert result.wheel["demo.scripts/tool"] == b"data"


def test_files_of_purelib_are_found_at_the_root(machine, note):
    members = {CORE: None, f"{PURELIB}/{CORE}": HOST.extension("_core"), f"{PURELIB}/demo/old": ""}
    options = (
        f"--add={note}={PURELIB}/demo/new",
        f"--remove={PURELIB}/demo/old",
        "--remove=demo/new",
    )
    result = machine.repair(machine.wheel(members=members), *options)
    assert result.wheel.matching("*/old") + result.wheel.matching("*/new") == ["demo/new"]


def test_a_pattern_spares_what_a_repair_added(machine):
    members = {"demo/libbase.so.0": BASE, "demo/build.json": "{}"}
    wheel = machine.wheel(machine.has(BASE), members=members)
    result = machine.repair(wheel, "--remove=*/libbase*", "--remove=*.json")
    assert result.bundled == {"libbase.so.1"}
    assert result.wheel.matching("*.json") == [SBOM]
    assert not members.keys() & result.wheel.keys()
    assert SBOM not in machine.repair(result.path, f"--remove={SBOM}").wheel


def test_a_program_goes_only_with_its_launcher(machine):
    wheel = machine.wheel(members={SCRIPT: HOST.program("tool", needs=[machine.has(BASE)])})
    first = machine.repair(wheel, "--remove=*.scripts")
    assert first.wheel.matching("*/tool") == [SCRIPT, "demo.scripts/tool"]
    assert not machine.repair(first.path, f"--remove={SCRIPT}").wheel.matching("*/tool")


def test_an_added_library_keeps_its_hash_above_a_replacement(machine):
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    top = first.member(TOP.name)
    base = HOST.library(BASE.name, "int base(void) { return 50; }")
    options = f"--add={first.file(top)}={top}", f"--replace=libbase={base}"
    result = machine.repair(first.path, *options)
    assert result.member(TOP.name) == top
    assert result.value() == 52


def test_a_pattern_removes_from_purelib_what_it_would_remove_from_the_root(machine):
    members = {
        CORE: None,
        f"{PURELIB}/{CORE}": HOST.extension("_core"),
        f"{PURELIB}/demo/a.txt": "",
    }
    result = machine.repair(machine.wheel(members=members), "--remove=demo/*.txt")
    assert [action["member"] for action in result.actions("remove")] == [f"{PURELIB}/demo/a.txt"]


def test_a_pattern_that_matches_only_what_is_spared_says_so(machine):
    first = machine.repair(machine.wheel(machine.has(BASE)))
    assert "option-unused" in machine.refusal(first.path, "--remove=demo.libs/*", "--strict")
