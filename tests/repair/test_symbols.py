"""Each strong symbol that resolved before a repair resolves after it, or the repair is refused."""

import pytest

from repair.machine import BASE, CORE, LIBS, OTHER, TOP
from support import judges
from support.compilers import AARCH64, HOST, I686, S390X

EMPTY = HOST.library("libbase.so.1", "int unrelated;")


def versioned(version, name="libbase.so.1"):
    source = "int base(void) { return 1; }"
    return HOST.library(name, source, versions=f"{version} {{ global: base; local: *; }};")


def assert_names(message, *facts):
    assert not [fact for fact in facts if fact not in message], message


@pytest.mark.parametrize(
    "edit", ["--drop=libbase", f"--replace=libbase={EMPTY}"], ids=["drop", "swap"]
)
@pytest.mark.parametrize("is_repaired", [False, True])
def test_a_lost_symbol_is_named_with_its_user_and_its_library(machine, edit, is_repaired):
    base = HOST.library("libbase.so.1", "int sgemm(void) { return 1; }")
    top = HOST.library("libtop.so.2", "int sgemm(); int top() { return sgemm(); }", needs=[base])
    wheel = machine.wheel(machine.has(top, base))
    wheel = machine.repair(wheel).path if is_repaired else wheel
    assert_names(machine.refusal(wheel, edit, rule="symbol-lost"), "sgemm", "libtop", "libbase")


def test_a_symbol_that_came_through_the_dropped_library_counts(machine):
    source = "int base(void); int value(void) { return base(); }"
    module = HOST.extension("_core", source, needs=[machine.has(TOP, BASE)])
    message = machine.refusal(machine.wheel(members={CORE: module}), "--drop", "libtop")
    assert_names(message, "needs base,", CORE, "libbase.so.1")


def test_a_variable_counts(machine):
    base = machine.has(HOST.library("libbase.so.1", "int tally = 4;"))
    module = HOST.extension(
        "_core", "extern int tally; int value() { return tally; }", needs=[base]
    )
    assert "tally" in machine.refusal(machine.wheel(members={CORE: module}), "--drop", "libbase")


@pytest.mark.parametrize("target", [HOST, AARCH64, I686, S390X], ids=lambda target: target.arch)
def test_a_variable_that_a_program_copies_counts(machine, target):
    base = machine.has(target.library("libbase.so.1", "int tally = 4;"))
    source = "extern int tally; int main(void) { return tally; }"
    program = target.program("tool", source, needs=[base], flags=["-no-pie", "-fno-pic"])
    assert "_COPY" in judges.readelf("--relocs", program)
    wheel = machine.wheel(members={CORE: None, "demo/tool": program}, target=target)
    assert_names(machine.refusal(wheel, "--drop", "libbase"), "tally", "demo/tool")


def test_a_variable_that_a_program_has_itself_does_not(machine):
    base = machine.has(HOST.library("libbase.so.1", "int tally = 4;"))
    source = "int tally = 6; int main(void) { return tally; }"
    program = HOST.program("tool", source, needs=[base], flags=["-rdynamic"])
    wheel = machine.wheel(members={"demo/tool": program}, modes={"demo/tool": 0o755})
    HOST.run(machine.repair(wheel, "--drop", "libbase").file("tool"), status=6)


def test_a_plugin_is_guarded(machine):
    machine.has(BASE)
    wheel = machine.wheel(members={"demo/plugins/libtop.so.2": TOP})
    assert_names(machine.refusal(wheel, "--drop", "libbase"), "demo/plugins/libtop.so.2")


def test_a_library_of_the_system_is_guarded(machine):
    source = "double cbrt(double); int value(void) { volatile double x = 27; return cbrt(x); }"
    wheel = machine.wheel(members={CORE: HOST.extension("_core", source, flags=["-lm"])})
    assert_names(machine.refusal(wheel, "--drop", "libm"), "cbrt", CORE, "libm.so.6")


def test_a_symbol_that_another_library_has_too_is_not_lost(machine):
    whole = HOST.library("libwhole.so.1", "int base(void) { return 100; }")
    source = "int base(void); int value(void) { return base(); }"
    module = HOST.extension("_core", source, needs=[machine.has(BASE, whole), whole])
    result = machine.repair(machine.wheel(members={CORE: module}), "--drop", "libbase")
    assert (result.bundled, result.value()) == ({"libwhole.so.1"}, 100)


def test_a_provider_must_be_loaded_with_the_module_that_needs_it(machine):
    whole = HOST.library("libwhole.so.1", "int base(void) { return 100; } int whole;")
    members = {"demo/_else.abi3.so": HOST.extension("_else", "int value() {}", needs=[whole])}
    wheel = machine.wheel(machine.has(BASE, whole), members=members)
    assert_names(machine.refusal(wheel, "--drop", "libbase"), "needs base,", CORE)


@pytest.mark.parametrize("base", [BASE, versioned("BASE_1")], ids=["plain", "versioned"])
def test_a_weak_symbol_may_be_lost(machine, base):
    source = "int base(void) __attribute__((weak)); int value(void) { return base ? 1 : 9; }"
    module = HOST.extension("_core", source, needs=[machine.has(base)])
    assert machine.repair(machine.wheel(members={CORE: module}), "--drop", "libbase").value() == 9


def test_a_symbol_that_never_resolved_is_not_held_against_an_edit(machine):
    source = "int from_the_host(void); int value(void) { return from_the_host(); }"
    module = HOST.extension("_core", source, needs=[machine.has(OTHER)])
    result = machine.repair(
        machine.wheel(members={CORE: module}),
        "--drop",
        "libother",
        "--ignore=symbol-missing",
        waive=["symbol-missing"],
    )
    assert (result.needs(CORE), result.report["findings"]) == (set(), [])


@pytest.mark.parametrize("is_present", [True, False])
def test_a_replacement_must_have_the_version(machine, is_present):
    old = versioned("BASE_1")
    machine.has(OTHER, *[old] * is_present)
    wheel = machine.wheel(old)
    message = machine.refusal(wheel, "--replace", f"libbase={versioned('BASE_2')}")
    assert_names(message, "BASE_1", CORE)
    successor = versioned("BASE_1", "libnext.so.2")
    assert machine.repair(wheel, "--replace", f"libbase={successor}").value() == 2


def test_a_replacement_without_versions_cannot_serve_a_versioned_need(machine):
    """glibc stops the process with a failed assertion."""
    wheel = machine.wheel(machine.has(versioned("BASE_1")))
    assert_names(machine.refusal(wheel, "--replace", f"libbase={BASE}"), "BASE_1", CORE)


def test_with_no_old_library_a_version_need_refuses_a_drop(machine):
    message = machine.refusal(machine.wheel(versioned("BASE_1")), "--drop", "libbase")
    assert_names(message, "BASE_1", CORE, "libbase.so.1")


@pytest.mark.parametrize(
    "edit", ["--drop=libbase", f"--replace=libbase={EMPTY}"], ids=["drop", "swap"]
)
def test_with_no_old_library_unresolved_symbols_are_a_warning(machine, edit):
    base = HOST.library("libbase.so.1", "int sgemm(void) { return 1; }")
    module = HOST.extension("_core", "int sgemm(); int value() { return sgemm(); }", needs=[base])
    warnings = machine.repair(
        machine.wheel(members={CORE: module}),
        edit,
        "--ignore=symbol-missing",
        waive=["symbol-missing"],
    ).warnings
    assert_names(warnings, "symbol-unverified", "sgemm", CORE)
    assert "PyModule" not in warnings


def test_removing_a_needed_member_is_refused(machine):
    members = {
        CORE: HOST.extension("_core", needs=[BASE], rpath=LIBS),
        "demo.libs/libbase.so.1": BASE,
    }
    wheel = machine.wheel(members=members)
    message = machine.refusal(wheel, "--remove", "demo.libs/*", rule="lib-not-found")
    assert_names(message, "libbase.so.1", CORE)
