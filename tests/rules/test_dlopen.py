"""Files that a loader refuses. The real loader is asked too, wherever this machine has it."""

import pytest

from rules.specimens import VALUE, fast_math, linked, module_wheel, thread_local, wheel_of
from support.compilers import AARCH64, HOST, I686, MUSL, S390X, place
from support.judges import load, try_load

POINTERS = "static int one = 1; int *a = &one, *b = &one; int value(void) { return *a; }"
IFUNC = """
static int one(void) { return 1; }
static void *choose(void) { return one; }
%s int chosen(void) __attribute__((ifunc("choose")));
int value(void) { return chosen(); }
"""
SUBNORMAL = "int value(void) { volatile double tiny = 1e-308; return tiny / 1024 > 0; }"
LLD = "-fuse-ld=lld"


def tag_of(target, glibc=36):
    return (
        f"musllinux_1_2_{target.arch}" if target.is_musl else f"manylinux_2_{glibc}_{target.arch}"
    )


def judge(wheelseal, folder, target, module, *libraries):
    """The rules with errors, of which there must be some just if the real loader fails."""
    path = module_wheel(folder, module, *libraries, platform=tag_of(target))
    errors = wheelseal.check(path, status=None).rules("error")
    loaded = try_load(
        place(folder / "site", module, *libraries) / module.name, "value", target=target
    )
    assert bool(errors) == (loaded.stdout != "1\n"), (errors, loaded.stderr)
    return errors


@pytest.mark.parametrize("target", [HOST, MUSL, AARCH64, I686, S390X], ids=tag_of)
@pytest.mark.parametrize("source", [(1600,), (2048,), (65536, "global-dynamic")], ids=str)
def test_static_tls(wheelseal, tmp_path, target, source):
    fails = source == (2048,) or (source == (1600,) and target.is_musl)
    errors = judge(wheelseal, tmp_path, target, target.extension("_core", thread_local(*source)))
    assert errors == ({"static-tls"} if fails else set())


def test_static_tls_that_is_aligned_too_widely(wheelseal, tmp_path):
    module = HOST.extension("_core", thread_local(8, alignment=128))
    assert judge(wheelseal, tmp_path, HOST, module) == {"static-tls"}


@pytest.mark.parametrize(("size", "errors"), [(800, set()), (900, {"static-tls"})])
def test_static_tls_adds_up_over_one_import(wheelseal, tmp_path, size, errors):
    libraries = [HOST.library(f"lib{name}.so", thread_local(size, name=name)) for name in "ab"]
    module = linked(*libraries, rpath="$ORIGIN")
    assert judge(wheelseal, tmp_path, HOST, module, *libraries) == errors


def test_a_reference_makes_the_tls_of_another_library_static(wheelseal, tmp_path):
    library = HOST.library("libbig.so", "__thread int flag; __thread char rest[4096];")
    source = 'extern __thread int flag __attribute__((tls_model("initial-exec")));'
    source += "int value(void) { return ++flag; }"
    module = HOST.extension("_core", source, needs=[library], rpath="$ORIGIN")
    assert judge(wheelseal, tmp_path, HOST, module, library) == {"static-tls"}


def test_static_tls_is_blamed_once_and_only_where_dlopen_needs_it(wheelseal, tmp_path):
    library = HOST.library("libbig.so", thread_local(4096, name="big"))
    program = HOST.program("tool", needs=[library], rpath="$ORIGIN")
    modules = {
        f"demo/{name}.abi3.so": HOST.extension(name, needs=[library], rpath="$ORIGIN")
        for name in "ab"
    }
    for users, expected in (modules, ["error"]), ({}, ["warning"]), ({"demo/tool": program}, []):
        path = wheel_of(tmp_path, {"demo/libbig.so": library} | users, platform=tag_of(HOST))
        findings = wheelseal.check(path, status=None).findings()
        assert [finding["severity"] for finding in findings] == expected


@pytest.mark.parametrize("target", [HOST, MUSL], ids=tag_of)
@pytest.mark.parametrize(
    ("source", "flags", "fails_on"),
    [
        pytest.param(IFUNC % "static", [], {MUSL}, id="IRELATIVE"),
        pytest.param(IFUNC % "", [], {MUSL}, id="IFUNC"),
        pytest.param(VALUE, ["-Wl,-z,nodlopen"], {HOST}, id="nodlopen"),
        pytest.param(VALUE, ["-Wl,-z,nodefaultlib"], set(), id="nodefaultlib"),
        pytest.param(POINTERS, [LLD, "-Wl,--pack-dyn-relocs=android"], {HOST, MUSL}, id="Android"),
        pytest.param(POINTERS, [LLD, "-Wl,-z,rel"], {HOST}, id="REL"),
    ],
)
def test_features(wheelseal, tmp_path, target, source, flags, fails_on):
    errors = judge(wheelseal, tmp_path, target, target.extension("_core", source, flags=flags))
    assert errors == ({"loader-feature"} if target in fails_on else set())


@pytest.mark.parametrize("is_loaded_first", [False, True])
def test_nodefaultlib_hides_what_is_not_yet_loaded(wheelseal, tmp_path, is_loaded_first):
    cxx = ["-Wl,--no-as-needed", "-l:libstdc++.so.6"]
    library = HOST.library("liba.so", flags=["-Wl,-z,nodefaultlib", *cxx])
    module = linked(library, rpath="$ORIGIN", flags=cxx if is_loaded_first else [])
    errors = judge(wheelseal, tmp_path, HOST, module, library)
    assert errors == (set() if is_loaded_first else {"loader-feature"})


@pytest.mark.full
def test_packed_relocations(wheelseal, tmp_path):
    def outcome(module, platform):
        report = wheelseal.check(module_wheel(tmp_path, module, platform=platform), status=None)
        return [(finding["rule"], finding["severity"]) for finding in report.findings()]

    flags = [LLD, "-Wl,--pack-dyn-relocs=relr"]
    bare = HOST.extension("_core", POINTERS, flags=[*flags, "-nostdlib"])
    assert judge(wheelseal, tmp_path, HOST, bare) == set()
    assert outcome(bare, tag_of(HOST, 35)) == [("loader-feature", "error")]
    assert outcome(bare, f"musllinux_1_1_{HOST.arch}") == [
        ("loader-feature", "error"),
        ("symbol-unchecked", "note"),
    ]
    assert outcome(bare, tag_of(MUSL)) == [("loader-feature", "warning")]
    versioned = POINTERS + "int puts(const char *); void *print = puts;"
    unmarked = HOST.extension("_core", versioned, flags=flags)
    assert judge(wheelseal, tmp_path, HOST, unmarked) == {"loader-feature"}
    marked = HOST.extension("_core", versioned, flags=["-Wl,-z,pack-relative-relocs"])
    assert judge(wheelseal, tmp_path, HOST, marked) == set()
    assert outcome(marked, tag_of(HOST, 35)) == [("tag-floor", "error")]


@pytest.mark.parametrize(
    ("target", "flags"), [(HOST, []), (HOST, [LLD]), (AARCH64, [])], ids=["bfd", "lld", "aarch64"]
)
@pytest.mark.parametrize("is_fast", [False, True])
def test_the_floating_point_mode(wheelseal, tmp_path, target, flags, is_fast):
    flags = ["-s", *flags, *[fast_math(target)] * is_fast]
    module = target.extension("_core", SUBNORMAL, flags=flags)
    assert load(module, target=target) == (not is_fast)
    assert judge(wheelseal, tmp_path, target, module) == ({"float-mode"} if is_fast else set())


def test_a_program_may_choose_its_floating_point_mode(wheelseal, tmp_path):
    members = {"demo/tool": HOST.program("tool", flags=["-ffast-math", "-s"])}
    assert wheelseal.check(wheel_of(tmp_path, members, platform=tag_of(HOST))).rules() == set()


def test_a_stub_of_the_driver_that_nothing_loads(wheelseal, tmp_path):
    members = {"demo/stubs/libcuda.so": HOST.library("libcuda.so.1")}
    assert wheelseal.check(wheel_of(tmp_path, members)).rules() == set()


@pytest.mark.parametrize(("start", "status"), [("from . import _a\nfrom . import _b", 1), ("", 0)])
def test_modules_that_are_imported_together_share_static_tls(wheelseal, tmp_path, start, status):
    members = {f"demo/{n}.abi3.so": HOST.extension(n, thread_local(1200)) for n in ("_a", "_b")}
    path = wheel_of(tmp_path, members | {"demo/__init__.py": start})
    assert wheelseal.check(path, status=status).rules() == set(["static-tls"] * status)


@pytest.mark.parametrize(("flag", "rules"), [("-mpc64", {"float-mode"}), ("-mpc80", set())])
def test_the_precision_of_long_doubles(wheelseal, tmp_path, flag, rules):
    source = "int value(void) { volatile long double one = 1; return one + 0x1p-60L > one; }"
    assert judge(wheelseal, tmp_path, HOST, HOST.extension("_core", source, flags=[flag])) == rules


@pytest.mark.parametrize(("start", "severity"), [("CDLL(path)", "error"), ("", "warning")])
def test_the_one_library_of_a_ctypes_package_must_load(wheelseal, tmp_path, start, severity):
    library = HOST.library("libdemo.so", thread_local(8192))
    path = wheel_of(tmp_path, {"demo/__init__.py": start, "demo/libdemo.so": library})
    assert wheelseal.check(path, status=None).finding("static-tls")["severity"] == severity


@pytest.mark.parametrize("name", ["demo/tool", "demo-1.0.data/scripts/tool"])
def test_a_program_for_the_other_c_library(wheelseal, tmp_path, name):
    members = {"demo/_core.abi3.so": linked(), name: MUSL.program("tool")}
    path = wheel_of(tmp_path, members, platform=tag_of(HOST))
    assert wheelseal.check(path, status=1).rules() == {"interpreter-foreign"}
    path = wheel_of(tmp_path, members | {"demo/gnu": HOST.program("gnu")}, platform=tag_of(HOST))
    wheelseal.check(path, status=int("scripts" in name))
