"""What is bundled, under which name, and how it is then found."""

import os
import re
import shutil

import pytest

from repair.machine import BASE, CORE, LIBS, OTHER, TOP, WITH_LIBC
from support import judges
from support.compilers import HOST, MUSL, place
from support.wheels import Wheel


@pytest.mark.parametrize("by", judges.INSTALLERS)
def test_the_output_installs_and_imports_with_the_sources_gone(machine, by):
    result = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    shutil.rmtree(machine.lib)
    site = judges.install(result.path, machine.folder / by, by)
    assert judges.import_value(site, "demo._core") == 3


def test_a_library_is_named_after_its_real_file_and_a_hash(machine):
    shutil.copy(BASE, machine.lib / "libbase.so.1.2.3")
    (machine.lib / "libbase.so.1").symlink_to("libbase.so.1.2.3")
    result = machine.repair_as_auditwheel_does(machine.wheel(machine.has(TOP)))

    member = result.member("libbase.so.1.2.3")
    assert re.fullmatch(r"demo\.libs/libbase-[0-9a-f]{8}\.so\.1\.2\.3", member)
    assert result.dynamic(member, "SONAME") == [result.file(member).name]
    assert result.needs("libtop.so.2") == {result.file(member).name}
    sources = {action["member"]: action["source"] for action in result.actions("bundle")}
    assert sources[member] == str(machine.lib / "libbase.so.1.2.3")
    assert result.report["findings"] == []


def test_every_bundled_library_loads_alone(machine):
    top = HOST.library("libtop.so.2", needs=[BASE], runpath="/nowhere")
    result = machine.repair(machine.wheel(machine.has(top, BASE)))
    assert result.value("libtop.so.2", "top") == 2
    assert result.dynamic("libtop.so.2", "RPATH") == ["$ORIGIN"]
    assert result.dynamic("libbase.so.1", "RPATH") == []
    assert result.dynamic(CORE, "RPATH") == [LIBS]


@pytest.mark.parametrize(("options", "expected"), [([], 2), (["--runpath"], 101)])
def test_the_library_path_beats_the_bundled_copy_only_on_request(machine, options, expected):
    decoy = HOST.library("libbase.so.1", "int base(void) { return 100; }")
    module = HOST.extension("_core", needs=[machine.has(BASE)], runpath="$ORIGIN")
    result = machine.repair(machine.wheel(members={CORE: module}), "--keep-name", "*", *options)
    assert result.value(env={"LD_LIBRARY_PATH": place(machine.folder / "decoy", decoy)}) == expected


@pytest.mark.parametrize("order", [1, -1])
def test_a_runpath_serves_the_files_below_it_in_either_order(machine, order):
    runpath = f"{TOP.parent}:{BASE.parent}"
    module = HOST.extension("_core", needs=[TOP, BASE][::order], runpath=runpath)
    result = machine.repair(machine.wheel(members={CORE: module}))
    assert result.bundled == {"libtop.so.2", "libbase.so.1"}
    assert result.value() == 4


def test_a_source_finds_its_sibling_by_its_own_origin(machine):
    place(machine.lib / "private", BASE)
    top = HOST.library("libtop.so.2", needs=[BASE], runpath="$ORIGIN/private")
    assert machine.repair(machine.wheel(machine.has(top))).value() == 3


def test_origin_entries_are_kept_in_order_and_the_rest_reported(machine):
    kept = "$ORIGIN:${ORIGIN}/x:$ORIGIN/../../nvidia/lib"
    module = HOST.extension("_core", needs=[machine.has(BASE)], rpath=f"/build:{kept}:relative:")
    result = machine.repair(machine.wheel(members={CORE: module}))
    assert result.dynamic(CORE, "RPATH") == [f"{kept}:{LIBS}"]
    assert "/build" in str(result.report["actions"])


def test_the_hash_covers_what_a_library_needs(machine):
    """Else the second of two wheels would get the first one's libtop, and with it its libbase."""
    module = HOST.extension("_core", needs=[machine.has(TOP, BASE)])
    first = machine.repair(machine.wheel(members={CORE: module}))
    machine.has(HOST.library("libbase.so.1", "int base(void) { return 100; }"))
    second = machine.repair(machine.wheel(members={CORE: module}))
    both = [str(first.file(CORE)), str(second.file(CORE))]
    code = f"import ctypes; print([ctypes.CDLL(path).value() for path in {both}])"
    assert judges.python(first.site, code) == "[3, 102]"


def test_the_hash_depends_on_the_salt_and_not_on_the_place(machine):
    wheel = machine.wheel(machine.has(BASE))
    plain = machine.repair(wheel)
    salted = machine.repair(wheel, "--hash-salt", "demo")
    assert salted.member("libbase.so.1") != plain.member("libbase.so.1")
    assert salted.value() == 2
    machine.lib = machine.lib.rename(machine.folder / "elsewhere")
    assert machine.repair(wheel).path.read_bytes() == plain.path.read_bytes()


def test_libraries_that_need_each_other(machine):
    ping = HOST.library("libping.so.1", "int ping(void) { return 1; }")
    pong = HOST.library("libpong.so.1", needs=[ping])
    ping = HOST.library("libping.so.1", "int ping(void) { return 1; }", needs=[pong])
    assert machine.repair(machine.wheel(machine.has(pong, ping))).value() == 3


def test_one_file_under_two_names_is_bundled_once(machine):
    machine.has(TOP, BASE)
    (machine.lib / "libbase.so").symlink_to("libbase.so.1")
    alias = HOST.library("libbase.so")
    result = machine.repair(machine.wheel(TOP, alias))
    assert result.bundled == {"libtop.so.2", "libbase.so.1"}
    assert result.value() == 4


def test_a_library_without_a_soname_that_is_needed_by_its_path(machine):
    bare = HOST.library("libbare.so", soname="")
    result = machine.repair(machine.wheel(bare))
    assert result.needs(CORE) == {result.file("libbare.so").name}
    assert result.value() == 2


def test_version_needs_follow_the_new_name(machine):
    versioned = HOST.library("libbase.so.1", versions="BASE_1 { global: base; local: *; };")
    result = machine.repair(machine.wheel(machine.has(versioned)))
    name = result.file("libbase.so.1").name
    assert f"File: {name}" in judges.readelf("--version-info", result.file(CORE))
    assert result.value() == 2


def test_modules_at_several_depths_share_one_copy(machine):
    names = "_top.abi3.so", "demo/deep/er/_deep.abi3.so"
    members = {name: HOST.extension(re.search(r"_\w+", name)[0], needs=[BASE]) for name in names}
    result = machine.repair(machine.wheel(machine.has(BASE), members=members))
    assert len(result.wheel.matching("libbase*")) == 1
    assert [result.value(name) for name in (CORE, *names)] == [2, 2, 2]


def test_files_that_need_nothing_new_keep_their_bytes_and_modes(machine):
    members = {"demo/_plain.abi3.so": HOST.extension("_plain"), "demo/run.sh": "#!/bin/sh\n"}
    modes = {"demo/run.sh": 0o755, CORE: 0o755}
    wheel = machine.wheel(machine.has(BASE), members=members, modes=modes)
    before, after = Wheel(wheel), machine.repair(wheel).wheel
    assert [after[name] for name in members] == [before[name] for name in members]
    assert [after.modes[name] for name in before] == list(before.modes.values())


@pytest.mark.parametrize("rpath", [None, "$ORIGIN/inner", "/build/inner"])
def test_a_library_in_the_wheel_is_reused(machine, rpath):
    module = HOST.extension("_core", needs=[machine.has(TOP, BASE), BASE], rpath=rpath)
    result = machine.repair(machine.wheel(members={CORE: module, "demo/inner/libbase.so.1": BASE}))
    assert result.wheel.matching("libbase*") == ["demo/inner/libbase.so.1"]
    assert result.value() == 4
    assert result.value("libtop.so.2", "top") == 2


def test_a_library_in_the_wheel_is_reused_under_another_file_name(machine):
    result = machine.repair(machine.wheel(BASE, members={"demo/libbase.so.1.2.3": BASE}))
    assert result.wheel.matching("libbase*") == ["demo/libbase.so.1.2.3"]
    assert result.value() == 2


def test_a_member_that_only_has_the_name_of_a_library_is_not_taken_for_it(machine):
    namesake = HOST.library("libbase.so.1", "int unrelated;")
    wheel = machine.wheel(machine.has(BASE), members={"demo/examples/libbase.so.1": namesake})
    result = machine.repair(wheel)
    assert (result.bundled, result.value()) == ({"libbase.so.1"}, 2)


def test_a_bundled_library_that_is_too_old_for_a_new_module_is_not_reused(machine):
    first = machine.repair(machine.wheel(machine.has(BASE)))
    newer = machine.has(HOST.library("libbase.so.1", "int novel(void) { return 8; }"))
    late = HOST.extension("_late", "int novel(); int value() { return novel(); }", needs=[newer])
    second = machine.repair(first.path, "--add", f"{late}=demo/_late.abi3.so")
    assert (second.value(), second.value("_late.abi3.so")) == (2, 8)


def test_modules_that_each_have_their_own_copy_keep_it(machine):
    members = {CORE: None}
    for name, number in ("a", 10), ("b", 20):
        base = HOST.library("libbase.so.1", f"int base(void) {{ return {number}; }}")
        rpath = "$ORIGIN:$ORIGIN/.."
        members[f"demo/{name}/_core.abi3.so"] = HOST.extension("_core", needs=[TOP], rpath=rpath)
        members[f"demo/{name}/libbase.so.1"] = base
    result = machine.repair(machine.wheel(members=members | {"demo/libtop.so.2": TOP}))
    assert [result.value(f"demo/{name}/_core.abi3.so") for name in "ab"] == [12, 22]


def test_a_module_added_later_reuses_the_bundled_library(machine):
    first = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    late = HOST.extension("_late", needs=[TOP])
    second = machine.repair(first.path, "--add", f"{late}=demo/_late.abi3.so")
    assert second.wheel.matching("demo.libs/*") == first.wheel.matching("demo.libs/*")
    assert second.value("demo/_late.abi3.so") == 3


def test_the_output_of_auditwheel_needs_nothing_more(machine):
    theirs = machine.auditwheel(machine.wheel(machine.has(TOP, BASE)))
    shutil.rmtree(machine.lib)
    ours = machine.repair(theirs.path)
    for name in CORE, *theirs.wheel.matching("demo.libs/*"):
        assert ours.wheel[name] == theirs.wheel[name]


def test_auditwheel_finds_nothing_more_to_bundle(machine):
    ours = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    theirs = machine.auditwheel(ours.path)
    assert (theirs.path.name, theirs.layout) == (ours.path.name, ours.layout)


def test_a_library_of_the_wheel_that_relied_on_inheritance_loads_alone(machine):
    module = HOST.extension("_core", needs=[TOP], runpath="$ORIGIN/a:$ORIGIN/b")
    members = {CORE: module, "demo/a/libtop.so.2": TOP, "demo/b/libbase.so.1": BASE}
    result = machine.repair(machine.wheel(members=members))
    assert (result.value(), result.value("libtop.so.2", "top")) == (3, 2)
    assert result.bundled == set()


def test_a_plugin_that_nothing_needs_gets_its_libraries(machine):
    machine.has(BASE)
    result = machine.repair(machine.wheel(members={"demo/plugins/libtop.so.2": TOP}))
    assert result.value("libtop.so.2", "top") == 2


@pytest.mark.parametrize(
    "soname", ["libpython3.11.so.1.0", "libpython3.7m.so", "libpython3.13t.so.1.0", "libpython3.so"]
)
def test_libpython_is_removed_and_never_bundled(machine, soname):
    api = "void PyModule_Create2(void) {} void PyModule_AddIntConstant(void) {}"
    libpython = machine.has(HOST.library(soname, api))
    module = HOST.extension("_core", "int value(void) { return 7; }", needs=[libpython])
    result = machine.repair(machine.wheel(members={CORE: module}))
    assert (result.bundled, result.needs(CORE), result.value()) == (set(), set(), 7)


def test_libpython_is_removed_from_a_bundled_library_though_it_is_nowhere(machine):
    libpython = HOST.library("libpython3.99.so.1.0", "void PyModule_Create2(void) {}")
    source = "void PyModule_Create2(void), *hook = PyModule_Create2; int base(void) { return 1; }"
    base = HOST.library("libbase.so.1", source, needs=[libpython])
    result = machine.repair(machine.wheel(machine.has(base)))
    assert (result.needs("libbase.so.1"), result.value()) == (set(), 2)


@pytest.mark.parametrize(
    "soname",
    [
        *("libGL.so.1", "libcuda.so.1", "libnvidia-ml.so.1", "libnvcuvid.so.1", "libEGL.so.1"),
        *("libGLdispatch.so.0", "libvulkan.so.1", "libibverbs.so.1", "ld64.so.2", "ld-linux.so.3"),
    ],
)
def test_what_the_system_or_the_driver_has_is_never_bundled(machine, soname):
    module = HOST.extension(
        "_core", "int value() { return 1; }", needs=[machine.has(HOST.library(soname))]
    )
    result = machine.repair(machine.wheel(members={CORE: module}))
    assert (result.bundled, result.needs(CORE)) == (set(), {soname})


def test_a_missing_library_is_refused_with_its_user_and_the_places_tried(machine):
    message = machine.refusal(machine.wheel(machine.has(TOP)))
    for fact in "libbase.so.1", "libtop.so.2", CORE, str(machine.lib), "--exclude":
        assert fact in message
    assert "/usr/lib" not in message
    assert "libs (no such folder)" in machine.refusal(machine.wheel(TOP), "--library-path=libs")
    assert "/usr/lib" in machine.refusal(machine.wheel(TOP), "--verbose")


def test_the_bytes_do_not_depend_on_the_surroundings(machine):
    wheel = machine.wheel(machine.has(TOP, BASE, OTHER), OTHER)
    first = machine.attempt(wheel, "first", "-j1")
    for library in machine.lib.iterdir():
        os.utime(library, (10**9, 10**9))
        library.chmod(0o600)
    env = {"TZ": "Pacific/Kiritimati", "LC_ALL": "C.UTF-8"}
    second = machine.attempt(wheel, "second", "-j7", env=env, umask=0o077)
    assert first.output.read_bytes() == second.output.read_bytes()


@pytest.mark.parametrize("soname", ["libc.musl-x86.so.1", "ld-musl-i386.so.1"])
def test_musl_is_never_bundled_under_any_name(machine, soname):
    needs = [machine.has(MUSL.library(soname, "int unused;"))]
    module = MUSL.extension("_core", "int value(void) { return 1; }", needs=needs, flags=WITH_LIBC)
    assert machine.repair(machine.wheel(members={CORE: module})).bundled == set()
