"""The platform tags that a repaired wheel earns. The version numbers are those of x86-64."""

import pytest

from repair.machine import BASE, CORE
from support.compilers import HOST, Target

X86 = HOST if HOST.arch == "x86_64" else Target.foreign("x86_64", "x86_64-linux-gnu", "x86_64")

OLDEST = ["manylinux1_x86_64", "manylinux_2_5_x86_64"]
MIDDLE = ["manylinux2014_x86_64", "manylinux_2_17_x86_64"]
NEWER = ["manylinux_2_28_x86_64"]


def calling(function, symbol):
    return f"void {symbol}(), *volatile hook = {symbol}; int {function}(void) {{ return 1; }}"


def wheel_calling(machine, symbol, needs=(), **options):
    module = X86.extension("_core", calling("value", symbol), needs=needs, flags=["-fno-builtin"])
    return machine.wheel(members={CORE: module}, target=X86, **options)


@pytest.mark.parametrize(
    ("symbol", "options", "env", "platforms"),
    [
        ("getpid", [], {}, OLDEST),
        ("memcpy", ["--plat", "auto"], {}, MIDDLE),
        ("getrandom", [], {}, ["manylinux_2_26_x86_64"]),
        ("memcpy", ["--plat", NEWER[0]], {}, MIDDLE + NEWER),
        ("memcpy", ["--only-plat"], {"AUDITWHEEL_PLAT": NEWER[0]}, NEWER),
        ("getpid", ["--plat", MIDDLE[0]], {"AUDITWHEEL_PLAT": NEWER[0]}, sorted(OLDEST + MIDDLE)),
        ("getpid", ["--no-update-tags"], {}, ["linux_x86_64"]),
    ],
)
def test_tags(machine, symbol, options, env, platforms):
    wheel = wheel_calling(machine, symbol)
    assert machine.repair_as_auditwheel_does(wheel, *options, env=env).platforms == platforms


def test_other_tags_and_the_build_number_are_kept(machine):
    tags = {"python": "cp310.cp39", "platform": f"linux_x86_64.{NEWER[0]}", "build": "7x"}
    result = machine.repair_as_auditwheel_does(wheel_calling(machine, "memcpy", **tags))
    assert result.platforms == MIDDLE + NEWER
    assert len(result.wheel.tags) == 6


def test_a_bundled_library_counts(machine):
    base = machine.has(X86.library("libbase.so.1", calling("base", "getrandom")))
    wheel = machine.wheel(base, target=X86)
    assert machine.repair(wheel).platforms == ["manylinux_2_26_x86_64"]
    assert machine.repair(wheel, "--exclude", "libbase").platforms == OLDEST
    message = machine.refusal(wheel, "--plat", MIDDLE[0])
    for fact in "libbase", "getrandom@GLIBC_2.25", "manylinux_2_26_x86_64":
        assert fact in message


def test_a_library_that_only_later_tags_promise_is_bundled_for_an_earlier_one(machine):
    mvec = machine.has(X86.library("libmvec.so.1", "void _ZGVbN2v_cos(void) {}"))
    wheel = wheel_calling(machine, "_ZGVbN2v_cos", [mvec, X86.library("libc.so.6", "")])
    late = machine.repair_as_auditwheel_does(wheel)
    assert (late.platforms, late.bundled) == (["manylinux_2_24_x86_64"], set())
    early = machine.repair_as_auditwheel_does(wheel, "--plat", MIDDLE[1])
    assert early.bundled == {"libmvec.so.1"}
    later = machine.repair_as_auditwheel_does(wheel, "--plat", NEWER[0])
    assert (later.platforms, later.bundled) == (["manylinux_2_24_x86_64", *NEWER], set())


def test_a_symbol_that_only_some_builds_of_zlib_have(machine):
    zlib = X86.library("libz.so.1", "void uncompress2(void) {} void zcalloc(void) {}")
    wheel = wheel_calling(machine, "uncompress2", [zlib])
    assert machine.repair(wheel).platforms == ["manylinux_2_34_x86_64"]
    assert "zcalloc" in machine.refusal(wheel_calling(machine, "zcalloc", [zlib]))


@pytest.mark.parametrize("symbol", ["PyFPE_jbuf", "__libc_fatal"])
def test_what_no_policy_allows_is_refused(machine, symbol):
    message = machine.refusal(wheel_calling(machine, symbol))
    assert symbol in message
    assert CORE in message


def test_a_tag_that_the_wheel_does_not_earn_is_not_published(machine):
    wheel = wheel_calling(machine, "getrandom", platform=MIDDLE[0])
    assert "getrandom" in machine.refusal(wheel, "--no-update-tags")


@pytest.mark.parametrize("in_library", [False, True])
def test_the_isa_level(machine, in_library):
    flags = ["-Wl,-z,x86-64-v3"]
    base = machine.has(X86.library("libbase.so.1", flags=flags if in_library else []))
    module = X86.extension("_core", needs=[base], flags=[] if in_library else flags)
    wheel = machine.wheel(members={CORE: module}, target=X86)
    message = machine.refusal(wheel)
    for fact in "x86-64-v3", "libbase" if in_library else CORE, "--cpu-baseline":
        assert fact in message
    assert machine.repair(wheel, "--disable-isa-ext-check").platforms == OLDEST


def test_the_baseline_isa_level_is_no_demand(machine):
    module = X86.extension("_core", flags=["-mneeded"])
    assert machine.repair(machine.wheel(members={CORE: module}, target=X86)).platforms == OLDEST


@pytest.mark.parametrize(
    ("plat", "facts"),
    [
        ("manylinux_2_17_s390x", ["s390x", "x86_64"]),
        ("musllinux_1_2_x86_64", ["musllinux_1_2_x86_64", "x86_64 and glibc"]),
    ],
)
def test_a_tag_for_another_system_is_a_mistake(machine, plat, facts):
    message = machine.refusal(wheel_calling(machine, "getpid"), "--plat", plat, status=2)
    assert all(fact in message for fact in facts)


def test_a_wheel_for_any_platform_that_has_a_binary_gets_a_real_tag(machine):
    wheel = machine.wheel(machine.has(BASE), platform="any", python="py3", abi="none")
    result = machine.repair_as_auditwheel_does(wheel)
    assert result.wheel.headers("WHEEL").get_all("Root-Is-Purelib") in (["false"], ["False"])
    assert result.value() == 2


def test_a_wheel_for_another_system_is_refused(machine):
    wheel = machine.wheel(members={CORE: b"MZ"}, platform="win_amd64")
    assert "no Linux library" in machine.refusal(wheel, rule="nothing-to-repair")


def test_show_predicts_the_tag_of_a_repair(machine, wheelseal):
    base = machine.has(X86.library("libbase.so.1", calling("base", "getrandom")))
    wheel = machine.wheel(base, target=X86)
    facts = wheelseal.show(wheel, "--library-path", machine.lib)["facts"]
    assert [facts["earned_tag"]] == machine.repair(wheel).platforms == ["manylinux_2_26_x86_64"]
    assert facts["floors"][0]["member"] == str(machine.lib / base.name)


def test_show_heeds_the_recipe_of_a_repair_as_far_as_it_can(machine, wheelseal):
    base = X86.library("libbase.so.1", calling("base", "getrandom"))
    recipe = f'add-lib = ["{base}"]\nlibrary-path = "${{NOT_SET}}/lib"\n'
    (machine.folder / "wheelseal.toml").write_text(recipe)
    assert (
        wheelseal.show(machine.wheel(target=X86))["facts"]["earned_tag"] == "manylinux_2_26_x86_64"
    )
