"""Each entry point loads what it does on the build machine, or the repair is refused.

tests/differential tries the same on random graphs.
"""

import shutil

import pytest

from repair.machine import BASE, CORE, TOP, install
from support import judges
from support.compilers import HOST, place
from support.wheels import Wheel

ZLIB = (
    "const char *zlibVersion(void); int base(void); int value() { base(); return *zlibVersion(); }"
)


def base(value, **options):
    return HOST.library("libbase.so.1", f"int base(void) {{ return {value}; }}", **options)


def module(*needs, name="_core", source=None, **paths):
    paths = {kind: str(path) for kind, path in paths.items()}
    return HOST.extension(name, source, needs=needs, **paths)


def assert_unchanged(machine, wheel, *options, members=(CORE,), env=None):
    """By the real loader, before the repair and then with the machine's copies gone."""
    site = install(wheel, machine.new_folder("input"))
    before = [judges.try_load(site / name, "value", status=0, env=env).stdout for name in members]
    result = machine.repair(wheel, *options, env={"AUDITWHEEL_LD_LIBRARY_PATH": ""} | (env or {}))
    shutil.rmtree(machine.lib)
    assert [result.value(name) for name in members] == [int(text) for text in before]
    return result


def test_a_test_double_does_not_take_the_place_of_a_dependency(machine):
    top = machine.has(HOST.library("libtop.so.2", needs=[BASE], rpath="$ORIGIN"), BASE)
    members = {CORE: module(top, rpath=machine.lib), "demo/tests/mock/libbase.so.1": base(50)}
    result = assert_unchanged(machine, machine.wheel(members=members))
    assert result.actions("keep")[0]["member"] == "demo/tests/mock/libbase.so.1"


@pytest.mark.parametrize("change", [["strip"], ["objcopy", "--add-gnu-debuglink=/dev/null"]])
def test_of_two_members_the_build_that_was_linked_stands_in(machine, change):
    linked = machine.has(base(20))
    HOST.run(*change, machine.lib / linked.name)
    members = {"demo/avx512/libbase.so.1": base(10), "demo/generic/libbase.so.1": linked}
    wheel = machine.wheel(members=members | {CORE: module(linked, rpath=machine.lib)})
    assert assert_unchanged(machine, wheel).bundled == set()


def test_a_member_that_stands_in_gets_the_dependencies_of_the_original(machine):
    top = machine.has(HOST.library("libtop.so.2", needs=[BASE], rpath="$ORIGIN"), base(30))
    members = {CORE: module(top, rpath=machine.lib), "demo/libtop.so.2": top}
    assert assert_unchanged(machine, machine.wheel(members=members)).bundled == {"libbase.so.1"}


def test_a_member_that_loads_other_dependencies_itself_does_not_stand_in(machine):
    top = machine.has(HOST.library("libtop.so.2", needs=[BASE], rpath="$ORIGIN"), base(30))
    members = {CORE: module(top, rpath=machine.lib), "demo/libtop.so.2": top}
    result = assert_unchanged(machine, machine.wheel(members=members | {"demo/libbase.so.1": BASE}))
    assert (result.value(), judges.load(result.site / "demo/libtop.so.2", "top")) == (32, 2)


def test_a_member_is_taken_if_the_machines_lacks_a_symbol(machine):
    machine.has(HOST.library("libbase.so.1", "int older;"))
    result = machine.repair(machine.wheel(BASE, members={"demo/lib/libbase.so.1": base(20)}))
    assert (result.bundled, result.value()) == (set(), 21)


def test_a_member_is_not_taken_for_a_symbol_that_another_library_has(machine):
    source = "int base(void), extra(void); int value(void) { return base() + extra(); }"
    extra = HOST.library("libextra.so")
    double = HOST.library("libbase.so.1", "int base() { return 50; } int extra() { return 0; }")
    core = module(machine.has(BASE, extra), extra, source=source, rpath=machine.lib)
    assert_unchanged(machine, machine.wheel(members={CORE: core, "demo/x/libbase.so.1": double}))


def test_a_member_with_none_of_the_symbols_is_not_the_library(machine):
    members = {"demo/vendor/libbase.so.1": HOST.library("libbase.so.1", "int unrelated;")}
    message = machine.refusal(machine.wheel(BASE, members=members), rule="lib-not-found")
    assert "needs base from" in message


def test_preload_says_that_python_loads_the_member_first(machine):
    wheel = machine.wheel(machine.has(BASE), members={"demo/lib/libbase.so.1": base(20)})
    assert machine.repair(wheel).value() == 2
    assert machine.repair(wheel, "--preload=demo/lib/*").value() == 21


def test_a_new_path_must_not_uncover_another_library(machine):
    stub = HOST.library("libz.so.1", 'const char *zlibVersion(void) { return "stub"; }')
    core = module(machine.has(BASE), stub, source=ZLIB, rpath=machine.lib)
    members = {CORE: core, "demo/v/libbase.so.1": BASE, "demo/v/libz.so.1": stub}
    message = machine.refusal(machine.wheel(members=members), rule="lib-conflict")
    assert all(fact in message for fact in ("demo/v/libz.so.1", "/libz.so.1.", "--remove"))


def test_a_shared_library_cannot_serve_two_builds_below_it(machine):
    members = {CORE: None}
    for name, value in ("a", 10), ("b", 20):
        own = place(machine.folder / name, base(value))
        needs = BASE, machine.has(TOP)
        members[f"demo/_{name}.abi3.so"] = module(*needs, name=f"_{name}", rpath=own)
    wheel = machine.wheel(members=members)
    env = {"AUDITWHEEL_LD_LIBRARY_PATH": machine.lib}
    message = machine.refusal(wheel, rule="lib-conflict", env=env)
    assert all(fact in message for fact in ("a/libbase.so.1", "b/libbase.so.1", "--replace"))
    assert machine.repair(wheel, f"--replace=libbase={BASE}").value("_b.abi3.so") == 4


def test_ld_library_path_does_not_silently_beat_a_member(machine):
    members = {CORE: module(BASE, runpath="$ORIGIN"), "demo/libbase.so.1": base(20)}
    wheel, env = machine.wheel(members=members), {"LD_LIBRARY_PATH": machine.has(BASE).parent}
    message = machine.refusal(wheel, rule="lib-conflict", env=env)
    assert all(fact in message for fact in ("demo/libbase.so.1", str(BASE), "LD_LIBRARY_PATH"))
    assert machine.repair(wheel).value() == 21, "--library-path only says where else to look"


def test_a_link_has_its_own_folder_as_its_origin_in_every_wheel_of_a_call(machine, wheelseal):
    top = HOST.library("libtop.so.2", needs=[BASE], rpath="$ORIGIN")
    real, linked = place(machine.folder / "a", top, base(10)), place(machine.folder / "b", base(20))
    (linked / top.name).symlink_to(real / top.name)
    wheels = [
        machine.wheel(members={CORE: module(top, rpath=path)}, name=path.name)
        for path in (real, linked)
    ]
    outputs = [Wheel(report.output) for report in wheelseal.reports("repair", *wheels)]
    sites = [wheel.unpack(machine.new_folder("site")) for wheel in outputs]
    assert [judges.load(site / CORE, "value") for site in sites] == [12, 22]


@pytest.mark.parametrize("kind", ["filter", "auxiliary"])
def test_the_library_behind_a_filter_comes_along(machine, kind):
    real = HOST.library("libreal.so.1", "int base(void) { return 7; }")
    front = machine.has(base(0, flags=[f"-Wl,--{kind}={real.name}"]), real)
    result = machine.repair(machine.wheel(front))
    assert (result.bundled, result.value()) == ({"libbase.so.1", "libreal.so.1"}, 8)


def test_an_auxiliary_library_may_be_absent(machine):
    front = machine.has(base(3, flags=["-Wl,--auxiliary=libnone.so"]))
    assert machine.repair(machine.wheel(front)).value() == 4


def test_a_private_build_of_an_allowed_library_is_bundled(machine):
    private = HOST.library("libz.so.1", 'const char *zlibVersion(void) { return "private"; }')
    core = module(machine.has(BASE, private), private, source=ZLIB, rpath=machine.lib)
    assert "libz.so.1" in assert_unchanged(machine, machine.wheel(members={CORE: core})).bundled


def test_a_copy_of_the_systems_build_is_not(machine):
    zlib = HOST.run("gcc", "-print-file-name=libz.so.1").stdout.strip()
    shutil.copy(zlib, machine.lib / "libz.so.1")
    core = module(machine.has(BASE), machine.lib / "libz.so.1", source=ZLIB, rpath=machine.lib)
    assert assert_unchanged(machine, machine.wheel(members={CORE: core})).bundled == {BASE.name}


@pytest.mark.parametrize("order", ["--add-lib=", "--replace=libEGL="])
def test_a_library_of_the_host_is_bundled_on_request(machine, order):
    egl = HOST.library("libEGL.so.1")
    result = machine.repair(machine.wheel(egl), f"{order}{egl}")
    assert (result.bundled, result.value()) == ({egl.name}, 2)


def test_the_token_lib_is_the_machines(machine):
    lib = HOST.run("/usr/bin/ld.so", "--list-diagnostics").stdout.split('dl_dst_lib="')[1]
    place(machine.lib / lib.partition('"')[0], base(40))
    core = module(BASE, rpath=f"{machine.lib}/$LIB")
    assert assert_unchanged(machine, machine.wheel(members={CORE: core})).value() == 41


@pytest.mark.parametrize("soname", ["libstdc++.so.6", "libgcc_s.so.1", "libutil.so.1"])
def test_a_shared_library_of_the_system_is_bundled_if_any_file_would_miss_a_symbol(machine, soname):
    private = HOST.library(soname, "int novel(void) { return 5; }")
    source = "int novel(void); int base(void) { return novel(); }"
    below = machine.has(HOST.library("libbase.so.1", source, needs=[private]), private)
    core = module(
        private, below, source="int base(); int value() { return base(); }", rpath=machine.lib
    )
    assert soname in assert_unchanged(machine, machine.wheel(members={CORE: core})).bundled


def test_the_same_code_with_other_dependencies_does_not_stand_in(machine):
    source = "int base(void); int top(void) { return base(); }"
    fast = HOST.library("libfast.so", "int base(void) { return 50; }")
    top, other = (HOST.library(TOP.name, source, needs=[need]) for need in (BASE, fast))
    members = {
        CORE: module(machine.has(top, BASE, fast), rpath=machine.lib),
        f"demo/x/{top.name}": other,
    }
    assert machine.repair(machine.wheel(members=members)).value() == 2


def test_hard_links_are_one_library(machine):
    first, second = (HOST.library(name, "int one;") for name in ("libone.so", "libtwo.so"))
    shutil.copy(HOST.library("libone.so", "int one;", soname=""), machine.lib / first.name)
    (machine.lib / second.name).hardlink_to(machine.lib / first.name)
    core = module(first, second, source="int value(void) { return 1; }")
    assert machine.repair(machine.wheel(members={CORE: core})).bundled == {"libone.so"}


def test_a_new_rpath_must_not_reach_a_dependency_of_a_systems_library(machine):
    flags = ["-Wl,--no-as-needed", "-l:libglib-2.0.so.0"]
    core = HOST.extension("_core", needs=[machine.has(BASE)], flags=flags, runpath="$ORIGIN")
    wheel = machine.wheel(
        members={CORE: core, "demo/libpcre2-8.so.0": HOST.library("libpcre2-8.so.0")}
    )
    assert "demo/libpcre2-8.so.0" in machine.refusal(wheel, rule="lib-conflict")
    assert machine.repair(wheel, "--runpath").value() == 2


def test_a_library_that_is_bundled_and_that_the_system_loads_too_is_a_warning(machine):
    wheel = machine.wheel(machine.has(TOP, BASE), BASE)
    report = machine.repair(wheel, "--exclude", "libtop").report
    assert (
        "libbase.so.1 is bundled, and the libtop.so.2" in report.finding("lib-duplicate")["message"]
    )


@pytest.mark.parametrize("folder", ["glibc-hwcaps/x86-64-v2", HOST.arch])
def test_a_new_path_must_not_uncover_a_build_for_some_processors(machine, folder):
    members = {"demo/v/libbase.so.1": BASE, f"demo/v/{folder}/libbase.so.1": base(2)}
    wheel = machine.wheel(machine.has(BASE), members=members)
    assert folder in machine.refusal(wheel, rule="lib-conflict")


@pytest.mark.parametrize("soname", ["libEGL.so.1", "libpython3.11.so.1.0"])
def test_a_symbol_from_below_a_library_that_stays_outside(machine, soname):
    outside = machine.has(HOST.library(soname, "int unused;", needs=[BASE]), BASE)
    core = module(outside, source="int base(void); int value(void) { return base(); }")
    assert "uses base from" in machine.refusal(
        machine.wheel(members={CORE: core}), rule="symbol-lost"
    )
