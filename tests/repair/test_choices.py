"""The options that choose libraries, their names and their places."""

import shutil

import pytest

from repair.machine import BASE, CORE, LIBS, OTHER, TOP
from support import judges
from support.compilers import AARCH64, HOST, Target, place
from support.wheels import Wheel

BETTER = HOST.library("libbase.so.1", "int base(void) { return 100; }")
HASHED = HOST.library("libbase-0123abcd.so.1", "int base(void) { return 1; }")


def linking_unused(*needs, **options):
    """Members with a module that needs libraries and calls none."""
    return {CORE: HOST.extension("_core", "int value(void) { return 7; }", needs=needs, **options)}


@pytest.mark.parametrize("pattern", ["libbase", "libbase.so.1", "libb*"])
@pytest.mark.parametrize("is_present", [True, False])
def test_replace_a_library_that_would_be_bundled(machine, pattern, is_present):
    wheel = machine.wheel(machine.has(TOP, *[BASE] * is_present), BASE)
    result = machine.repair(wheel, "--replace", f"{pattern}={BETTER}")
    assert (result.bundled, result.value()) == ({"libtop.so.2", "libbase.so.1"}, 202)
    (action,) = result.actions("replace")
    old = machine.lib / BASE.name if is_present else BASE.name
    assert (action["source"], action["message"]) == (str(BETTER), f"instead of {old}")


@pytest.mark.parametrize("keep", [[], ["--keep-name", "*"]])
@pytest.mark.parametrize("folder", ["demo", "demo.libs"])
def test_replace_a_library_of_the_wheel(machine, folder, keep):
    module = HOST.extension("_core", needs=[BASE], rpath=f"$ORIGIN/../{folder}")
    wheel = machine.wheel(members={CORE: module, f"{folder}/libbase.so.1": BASE})
    result = machine.repair(wheel, "--replace", f"libbase={BETTER}", *keep)
    assert [name.split("/")[0] for name in result.wheel.matching("libbase*")] == ["demo.libs"]
    assert result.value() == 101


def test_a_replacement_may_have_another_name_and_needs_of_its_own(machine):
    source = "int other(void); int base(void) { return 100 + other(); }"
    faster = HOST.library("libfast.so.5", source, needs=[machine.has(OTHER)])
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    result = machine.repair(first.path, "--replace", f"libbase={faster}")
    assert result.bundled == {"libtop.so.2", "libfast.so.5", "libother.so.3"}
    assert result.value() == 103


def test_a_replacement_leaves_no_hashed_library_unused(machine):
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    alone = HOST.library("libtop.so.2", "int top(void) { return 50; }")
    result = machine.repair(first.path, "--replace", f"libtop={alone}")
    assert (result.bundled, result.value()) == ({"libtop.so.2"}, 51)


def test_a_replacement_that_matches_nothing_is_refused(machine):
    wheel = machine.wheel(machine.has(BASE))
    assert "libbas" in machine.refusal(wheel, "--replace", f"libbas={OTHER}")


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (AARCH64, "aarch64"),
        (HOST.program("tool"), "not a shared library"),
        (__file__, "not an ELF file"),
        ("/nowhere/libbase.so.1", "no file"),
    ],
    ids=["alien", "program", "text", "absent"],
)
@pytest.mark.parametrize("option", ["--replace=libbase=", "--add-lib="])
def test_a_named_file_must_be_a_library_for_the_target(machine, option, file, cause):
    file = file.library("libbase.so.1") if isinstance(file, Target) else file
    message = machine.refusal(machine.wheel(machine.has(BASE)), f"{option}{file}", status=2)
    assert str(file) in message
    assert cause in message


@pytest.mark.parametrize("is_present", [True, False])
def test_drop_a_library_that_would_be_bundled(machine, is_present):
    machine.has(OTHER, *[TOP, BASE] * is_present)
    result = machine.repair(machine.wheel(members=linking_unused(TOP, OTHER)), "--drop", "libtop")
    assert (result.bundled, result.value()) == ({"libother.so.3"}, 7)
    assert result.actions("drop") == [{"kind": "drop", "message": "libtop.so.2"}]


def test_drop_removes_a_member_and_the_hashed_libraries_that_only_it_used(machine):
    top = HOST.library("libtop.so.2", "int top;", needs=[HASHED, OTHER], rpath="$ORIGIN")
    members = linking_unused(top, rpath=LIBS)
    members |= {f"demo.libs/{library.name}": library for library in (top, HASHED, OTHER)}
    result = machine.repair(machine.wheel(members=members), "--drop", "libtop")
    assert (result.bundled, result.needs(CORE), result.value()) == ({"libother.so.3"}, set(), 7)
    assert "libother.so.3" in result.warnings


def test_a_hashed_library_that_was_unused_before_is_kept(machine):
    members = {f"demo.libs/{HASHED.name}": HASHED}
    result = machine.repair(machine.wheel(machine.has(OTHER), members=members))
    assert result.bundled == {"libbase.so.1", "libother.so.3"}


def test_a_drop_that_matches_nothing_is_a_warning(machine):
    assert "libgone" in machine.repair(machine.wheel(), "--drop", "libgone").warnings


def test_add_lib_keeps_the_name_and_brings_the_needs(machine):
    source = """void *dlopen(const char *, int), *dlsym(void *, const char *);
        int value(void) { return ((int (*)(void))dlsym(dlopen("libtop.so.2", 2), "top"))(); }"""
    machine.has(BASE)
    wheel = machine.wheel(members={CORE: HOST.extension("_core", source)})
    result = machine.repair(wheel, "--add-lib", TOP, "--rpath", f"*/_core*={LIBS}")
    assert result.member("libtop.so.2") == "demo.libs/libtop.so.2"
    assert result.value() == 2


def test_add_lib_of_a_library_that_is_also_needed_bundles_it_once(machine):
    result = machine.repair(machine.wheel(machine.has(BASE)), "--add-lib", machine.lib / BASE.name)
    assert (result.wheel.matching("libbase*"), result.value()) == (["demo.libs/libbase.so.1"], 2)


@pytest.mark.parametrize(("folder", "path"), [("demo/lib", "$ORIGIN/lib"), ("demo/", "$ORIGIN")])
def test_lib_dir(machine, folder, path):
    result = machine.repair(machine.wheel(machine.has(TOP, BASE)), "--lib-dir", folder)
    assert len(result.wheel.matching(f"{folder.rstrip('/')}/lib*.so.*")) == 2
    assert (result.dynamic(CORE, "RPATH"), result.value()) == ([path], 3)


def test_a_member_in_the_way_of_the_library_folder_is_refused(machine):
    wheel = machine.wheel(machine.has(BASE), members={"demo.libs": "a file"})
    assert "demo.libs" in machine.refusal(wheel)


def test_keep_name_uses_the_soname_and_edits_nothing_needlessly(machine):
    shutil.copy(BASE, machine.lib / "libbase.so.1.2.3")
    (machine.lib / "libbase.so.1").symlink_to("libbase.so.1.2.3")
    result = machine.repair(machine.wheel(machine.has(TOP)), "--keep-name", "libbase")
    assert result.wheel["demo.libs/libbase.so.1"] == BASE.read_bytes()
    assert result.member("libtop.so.2") != "demo.libs/libtop.so.2"
    assert result.value() == 3


def test_two_libraries_with_one_name_stay_apart_or_are_refused(machine):
    members = {
        f"demo/_{name}.abi3.so": HOST.extension(f"_{name}", needs=[base], runpath=str(base.parent))
        for name, base in (("core", BASE), ("better", BETTER))
    }
    wheel = machine.wheel(members=members)
    result = machine.repair(wheel)
    assert [result.value(name) for name in members] == [2, 101]
    message = machine.refusal(wheel, "--keep-name", "*")
    assert str(BASE) in message
    assert str(BETTER) in message


def test_a_kept_name_does_not_overwrite_another_member(machine):
    wheel = machine.wheel(machine.has(BASE), members={"demo.libs/libbase.so.1": "INPUT(-lbase)"})
    assert "demo.libs/libbase.so.1" in machine.refusal(wheel, "--keep-name", "*")


@pytest.mark.parametrize("forbidden", ["conda", "lib"])
@pytest.mark.parametrize("is_absolute", [True, False])
def test_forbid_source_heeds_both_ends_of_a_link(machine, forbidden, is_absolute):
    conda = place(machine.folder / "conda", BASE)
    (machine.lib / BASE.name).symlink_to(conda / BASE.name)
    wheel = machine.wheel(BASE)
    pattern = f"{machine.folder}/{forbidden}/*" if is_absolute else f"{forbidden}/*"
    message = machine.refusal(wheel, "--forbid-source", pattern, rule="edit-forbidden")
    assert f"conda/{BASE.name}" in message
    assert machine.repair(wheel, "--forbid-source", "/opt/conda/*").value() == 2


def test_rpath_adds_entries_to_the_matching_members_only(machine):
    members = {"demo/_plain.abi3.so": HOST.extension("_plain")}
    wheel = machine.wheel(machine.has(BASE), members=members)
    result = machine.repair(wheel, "--rpath", "demo/_core*=$ORIGIN/a:$ORIGIN/../b")
    (path,) = result.dynamic(CORE, "RPATH")
    assert sorted(path.split(":")) == sorted(["$ORIGIN/a", "$ORIGIN/../b", LIBS])
    assert result.dynamic("_plain.abi3.so", "RPATH") == []


def test_rpath_reaches_bundled_libraries_and_may_be_absolute(machine):
    wheel = machine.wheel(machine.has(TOP, BASE))
    result = machine.repair(wheel, "--rpath", "demo.libs/libtop*=/opt/vendor/lib")
    assert result.dynamic("libtop.so.2", "RPATH") == ["$ORIGIN:/opt/vendor/lib"]


def test_an_rpath_that_matches_nothing_is_reported(machine):
    assert "nothing/*" in machine.repair(machine.wheel(), "--rpath", "nothing/*=$ORIGIN").warnings


def test_dedupe_keeps_the_copy_with_the_soname(machine):
    alias = HOST.library("libbase.so")
    members = {f"demo/libbase.so{suffix}": BASE for suffix in ("", ".1", ".1.2")}
    members[CORE] = HOST.extension("_core", needs=[BASE], rpath="$ORIGIN")
    members["demo/_alias.abi3.so"] = HOST.extension("_alias", needs=[alias], rpath="$ORIGIN")
    wheel = machine.wheel(members=members)
    assert len(machine.repair(wheel).wheel.matching("libbase*")) == 3
    result = machine.repair(wheel, "--dedupe")
    assert result.wheel.matching("libbase*") == ["demo/libbase.so.1"]
    assert (result.value(), result.value("_alias.abi3.so")) == (2, 2)


def test_dedupe_leaves_extension_modules_alone(machine):
    twin = {"demo/twin/_core.abi3.so": HOST.extension("_core")}
    result = machine.repair(machine.wheel(members=twin), "--dedupe")
    assert len(result.wheel.matching("_core*")) == 2


def test_an_executable_stack_is_reported_or_on_request_cleared(machine):
    base = machine.has(HOST.library("libbase.so.1", flags=["-Wl,-z,execstack"]))
    module = HOST.extension("_core", needs=[base], flags=["-Wl,-z,execstack"])
    wheel = machine.wheel(members={CORE: module})
    assert machine.refusal(wheel).count("'exec-stack'") == 2
    result = machine.repair(wheel, "--clear-execstack")
    for name in CORE, "libbase.so.1":
        assert "RWE" not in judges.readelf("--segments", result.file(name))
    assert result.value() == 2


def test_added_files_are_repaired_and_removed_ones_ask_for_nothing(machine):
    tests = {"demo/tests/_test.abi3.so": HOST.extension("_test", needs=[OTHER])}
    late = HOST.extension("_late", needs=[machine.has(BASE)])
    options = "--remove", "demo/tests/*", "--add", f"{late}=demo/_late.abi3.so"
    result = machine.repair(machine.wheel(members=tests), *options)
    assert (result.bundled, result.value("_late.abi3.so")) == ({"libbase.so.1"}, 2)


@pytest.mark.parametrize("options", [[], ["--in-place"]])
def test_a_dry_run_plans_what_the_real_one_does_and_writes_nothing(machine, wheelseal, options):
    members = linking_unused(TOP, OTHER, runpath="/build")
    members["demo-1.0.data/scripts/tool"] = HOST.program("tool", needs=[machine.has(TOP)])
    command = [machine.wheel(members=members), "--ldpaths", machine.lib, "--strip", *options]
    command += "--drop", "libother", "--replace", f"libbase={BETTER}"

    def files():
        return {path: path.is_file() and path.read_bytes() for path in machine.folder.rglob("*")}

    before = files()
    plan = wheelseal.repair(*command, "--dry-run")
    assert (files(), plan.output) == (before, None)
    real = wheelseal.repair(*command)
    assert (plan["actions"], plan["planned_output"]) == (real["actions"], real["output"])
    kinds = {action["kind"] for action in plan["actions"]}
    assert kinds >= {"bundle", "replace", "drop", "edit", "move", "strip", "retag"}


def test_a_dry_run_refuses_what_the_real_one_does(machine):
    wheel = machine.wheel(machine.has(BASE))
    for option in "--drop=libbase", "--forbid-lib=libbase":
        assert machine.refusal(wheel, option, "--dry-run") == machine.refusal(wheel, option)


def test_in_place_replaces_the_input_only_on_success(machine, wheelseal):
    wheel = machine.wheel(BASE)
    original = wheel.read_bytes()
    wheelseal.repair(wheel, "--in-place", status=1)
    assert [path.read_bytes() for path in wheel.parent.iterdir()] == [original]
    output = wheelseal.repair(wheel, "--in-place", "--ldpaths", BASE.parent).output
    assert list(wheel.parent.iterdir()) == [output]
    assert Wheel(output).matching("demo.libs/libbase-*")


def test_a_rule_that_fails_stops_the_output(machine):
    wheel = machine.wheel(machine.has(BASE))
    assert "lib-forbidden" in machine.refusal(wheel, "--forbid-lib", "libbase")
    assert "size-wheel" in machine.refusal(wheel, "--max-size", wheel.stat().st_size + 100)


def test_forbid_lib_takes_the_name_that_the_linker_does(machine):
    machine.refusal(
        machine.wheel(machine.has(BASE)), "--forbid-lib=libbase.so", rule="lib-forbidden"
    )


@pytest.mark.parametrize("option", ["--exclude", "--keep-name"])
def test_a_pattern_that_matches_nothing_is_reported(machine, option):
    wheel = machine.wheel(machine.has(BASE))
    assert "libbas " in machine.refusal(wheel, "--strict", option, "libbas", rule="option-unused")
    machine.repair(wheel, "--strict", option, "libbase")


def test_a_library_path_that_does_not_exist_is_reported(machine):
    machine.refusal(machine.wheel(), "--strict", "--library-path=nowhere", rule="option-unused")


@pytest.mark.parametrize("option", ["--dedupe", "--runpath", "--hash-salt=x", "--clear-execstack"])
def test_an_option_with_nothing_to_act_on_is_a_note(machine, option):
    report = machine.repair(machine.wheel(), option, "--strict").report
    assert option.partition("=")[0] in report.finding("option-unused")["message"]
