"""Symbols that the system, the interpreter or nobody provides.

scripts/real/loaders.py holds the same verdicts to the real loaders of old systems.
"""

import pytest

from rules.specimens import MODULE, module_wheel, wheel_of, without_first_need
from rules.test_symbols import calling, defining
from support.compilers import AARCH64, HOST, I686, MUSL, S390X, place
from support.judges import try_load
from support.programs import ROOT, run
from support.wheels import Wheel

OLD = f"manylinux_2_17_{HOST.arch}"
MUSLLINUX = f"musllinux_1_2_{HOST.arch}"
NEW_CXX = "_ZSt28__throw_bad_array_new_lengthv"  # GLIBCXX_3.4.29
OLD_CXX = "_ZSt17__throw_bad_allocv"
BARE = ["-nostdlib", "-fno-builtin"]


def stand_in(name, *symbols, version=None, target=HOST):
    script = version and f"{version} {{ global: *; }};"
    return target.library(name, defining(*symbols), versions=script, flags=BARE)


def user_of(symbol, *names, needs=(), attribute="", target=HOST, **options):
    """A module whose libraries did not have the symbol when it was linked, unless `needs` do."""
    needs = [*needs, *(stand_in(name, target=target) for name in names)]
    return target.extension("_core", calling(symbol, attribute), needs=needs, flags=BARE, **options)


def messages(report):
    return [(finding["severity"], finding["message"]) for finding in report.findings()]


@pytest.mark.parametrize(
    ("symbol", "libraries"),
    [
        ("puts", []),
        ("dlopen", []),
        ("pthread_create", []),
        ("openpty", []),
        ("cos", []),
        ("__tls_get_addr", []),
        ("mq_open", ["librt.so.1"]),
        (OLD_CXX, ["libstdc++.so.6"]),
        ("_Unwind_Resume", ["libstdc++.so.6"]),
        ("inflate", ["libz.so.1"]),
        ("_Py_Dealloc", []),
    ],
)
def test_what_the_oldest_system_provides(wheelseal, tmp_path, symbol, libraries):
    path = module_wheel(tmp_path, user_of(symbol, *libraries), platform=OLD)
    assert wheelseal.check(path).findings() == []


@pytest.mark.parametrize(
    ("symbol", "libraries", "reason", "level"),
    [
        ("mq_open", [], "mq_open without linking librt.so.1", 34),
        ("getrandom", [], "getrandom from libc.so.6", 26),
        ("stat", [], "stat from libc.so.6", 34),
        (NEW_CXX, ["libstdc++.so.6"], "std::__throw_bad_array_new_length() from libstdc++", 34),
    ],
)
def test_a_symbol_without_a_version_raises_the_tag(
    wheelseal, tmp_path, symbol, libraries, reason, level
):
    module = user_of(symbol, "libc.so.6", *libraries)
    (finding,) = wheelseal.check(module_wheel(tmp_path, module, platform=OLD), status=1).findings()
    assert finding["rule"] == "tag-floor"
    assert reason in finding["message"]
    wheelseal("repair", module_wheel(tmp_path, module, platform=HOST.platform))
    (repaired,) = tmp_path.glob("wheelhouse/*.whl")
    assert repaired.name.endswith(f"-manylinux_2_{level}_{HOST.arch}.whl")
    assert wheelseal.check(repaired).findings() == []


@pytest.mark.parametrize(
    ("symbol", "cause"),
    [
        ("forgotten", "that nothing defines"),
        (OLD_CXX, "from libstdc++.so.6, and does not link that library"),
        ("inflate", "from libz.so.1, and does not link that library"),
    ],
)
def test_what_no_later_tag_would_mend(wheelseal, tmp_path, symbol, cause):
    path = module_wheel(tmp_path, user_of(symbol, "libc.so.6"))
    assert messages(wheelseal.check(path, status=1)) == [
        ("error", f"the binary needs 1 symbol {cause}")
    ]
    assert symbol in try_load(Wheel(path).unpack(tmp_path / "site") / MODULE, status=1).stderr


@pytest.mark.full
def test_a_symbol_that_glibc_has_retired(wheelseal, tmp_path):
    module = user_of("__pow_finite", "libm.so.6", target=I686)
    path = module_wheel(tmp_path, module, platform="manylinux_2_17_i686")
    assert messages(wheelseal.check(path, status=1)) == [
        ("error", "the binary needs 1 symbol that a recent libm.so.6 offers only with a version")
    ]
    assert "__pow_finite" in try_load(module, target=I686, status=1).stderr


def test_only_the_libraries_that_are_loaded_with_a_file_count(wheelseal, tmp_path):
    helper = HOST.library("libhelper.so", "", needs=[stand_in("librt.so.1")], flags=BARE)
    linked = user_of("mq_open", needs=[helper], rpath="$ORIGIN")
    assert wheelseal.check(module_wheel(tmp_path, linked, helper, platform=OLD)).findings() == []
    apart = module_wheel(tmp_path, user_of("mq_open"), helper, platform=OLD)
    assert messages(wheelseal.check(apart, status=1)) == [
        ("error", "the binary needs 1 symbol from librt.so.1, and does not link that library")
    ]


def test_a_wheel_of_libraries_alone_must_load_them(wheelseal, tmp_path):
    library = HOST.library("libcxx.so", calling(OLD_CXX), flags=BARE)
    wheelseal.check(wheel_of(tmp_path, {"demo/libcxx.so": library}), status=1)
    beside = module_wheel(tmp_path, user_of("puts"), library)
    assert wheelseal.check(beside).finding("symbol-missing")["severity"] == "warning"


@pytest.mark.parametrize("symbol", ["forgotten", NEW_CXX])
def test_python_may_load_another_file_first(wheelseal, tmp_path, symbol):
    module = user_of(symbol, "libstdc++.so.6")
    path = module_wheel(tmp_path, module, stand_in("libfirst.so", symbol))
    assert messages(wheelseal.check(path)) == [
        ("warning", "the binary needs 1 symbol from demo/libfirst.so, and does not link that file")
    ]
    assert wheelseal.check(path, "--preload", "libfirst.so").findings() == []


@pytest.mark.parametrize("symbol", ["MPI_Init", "mpi_init", "_ZN3mpi4initEv"])
def test_a_requirement_of_its_name_may_provide_it_until_it_is_examined(wheelseal, tmp_path, symbol):
    wheelseal.check(module_wheel(tmp_path, user_of(symbol), requires=["numpy"]), status=1)
    path = module_wheel(tmp_path, user_of(symbol), requires=["mpi4py"])
    assert wheelseal.check(path).finding("symbol-missing")["severity"] == "warning"
    wheelseal.check(path, "--with", wheel_of(tmp_path, {"mpi.py": ""}, name="mpi4py"), status=1)


@pytest.mark.parametrize(
    ("abi", "symbol", "status"),
    [
        ("cp311", "PyDict_GetItemRef", 1),
        ("cp313", "PyDict_GetItemRef", 0),
        ("cp38", "PyEval_CallMethod", 0),
        ("cp38", "PyAST_Check", 0),
        ("cp311", "PyAST_Check", 1),
        ("cp313", "_Py_DecRefShared", 1),
        ("cp313t", "_Py_DecRefShared", 0),
        ("cp311", "PyPyList_New", 1),
        ("cp399", "PyFromTheFuture", 0),
    ],
)
def test_what_one_release_of_python_exports(wheelseal, tmp_path, abi, symbol, status):
    members = {"demo/_core.so": user_of(symbol)}
    path = wheel_of(tmp_path, members, python=abi.rstrip("t"), abi=abi)
    assert messages(wheelseal.check(path, status=status)) == status * [
        ("error", "the binary needs 1 symbol that the tag's Python lacks")
    ]


def test_a_library_in_c_excuses_no_cxx_symbol(wheelseal, tmp_path):
    path = module_wheel(tmp_path, user_of("_ZN6sparse9transposeEi", "libX11.so.6"))
    details = wheelseal.check(path, status=1).finding("symbol-missing")["details"]
    assert details == ["sparse::transpose(int)"]


def test_a_version_must_be_there_even_if_the_symbol_is(wheelseal, tmp_path):
    module = user_of("g", needs=[stand_in("libg.so", "g", version="G_2")], rpath="$ORIGIN")
    older = HOST.library("libg.so", defining("g", "h"), versions="G_1 { global: h; };")
    assert "G_2" in try_load(place(tmp_path / "site", module, older) / module.name).stderr
    path = module_wheel(tmp_path, module, older)
    assert wheelseal.check(path, status=1).finding("symbol-missing")["details"] == ["g@G_2"]


@pytest.mark.parametrize(("leaks", "status"), [([NEW_CXX], 0), ([], 1)])
@pytest.mark.parametrize(("required", "alone"), [("other==1.0", "warning"), ("other>=1", "error")])
def test_only_a_pinned_requirement_is_trusted_to_leak_a_newer_runtime(
    wheelseal, tmp_path, leaks, status, required, alone
):
    module = user_of(NEW_CXX, "libffi.so", "libstdc++.so.6", rpath="$ORIGIN/../other")
    path = module_wheel(tmp_path, module, requires=[required])
    assert wheelseal.check(path, status=None).finding("symbol-missing")["severity"] == alone
    other = wheel_of(tmp_path, {"other/libffi.so": stand_in("libffi.so", *leaks)}, name="other")
    assert len(wheelseal.check(path, "--with", other, status=status).findings()) == status


def test_a_library_without_a_table(wheelseal, tmp_path):
    path = module_wheel(tmp_path, user_of("XOpenDisplay", "libX11.so.6"))
    assert messages(wheelseal.check(path, "--strict")) == [
        (
            "note",
            "some symbols were not checked, since wheelseal has no symbol list for libX11.so.6",
        )
    ]


def test_an_import_that_no_relocation_uses(wheelseal, tmp_path):
    module = HOST.extension("_core", '__asm__(".globl forgotten");' + defining("value"))
    assert "forgotten" in run("nm", "-D", module).stdout
    try_load(module, status=0)
    assert wheelseal.check(module_wheel(tmp_path, module)).findings() == []


@pytest.mark.parametrize(("binding", "status"), [("lazy", 0), ("now", 1)])
def test_a_program_may_bind_lazily(wheelseal, tmp_path, binding, status):
    source = "int gone(void); int main(int n, char **v) { return n > 1 ? gone() : 0; }"
    needs = [stand_in("libgone.so", "gone")]
    program = HOST.program(
        "tool", source, needs=needs, rpath="$ORIGIN", flags=[f"-Wl,-z,{binding}"]
    )
    members = {"demo/tool": program, "demo/libgone.so": stand_in("libgone.so")}
    path = wheel_of(tmp_path, members, modes={"demo/tool": 0o755}, platform=f"linux_{HOST.arch}")
    assert wheelseal.check(path, status=status).finding("symbol-missing")
    tool = Wheel(path).unpack(tmp_path / "site") / "demo/tool"
    tool.chmod(0o755)
    run(tool, status=127 * status)


def test_a_program_has_none_of_pythons_libraries(wheelseal, tmp_path):
    source = "double cos(double); double (*f)(double) = cos; int main(void) { return !f; }"
    needs = [stand_in("libgone.so", "cos")]
    program = HOST.program("tool", source, needs=needs, rpath="$ORIGIN")
    members = {"demo/tool": program, "demo/libgone.so": stand_in("libgone.so")}
    path = wheel_of(tmp_path, members, modes={"demo/tool": 0o755}, platform=f"linux_{HOST.arch}")
    finding = wheelseal.check(path, status=1).finding("symbol-missing")
    assert (
        finding["message"]
        == "the binary needs 1 symbol from libm.so.6, and does not link that library"
    )


@pytest.mark.full
@pytest.mark.parametrize(
    ("target", "symbol", "version", "is_weak", "status"),
    [
        (AARCH64, "_mcount", "GLIBC_2.18", False, 0),
        (AARCH64, "__cxa_thread_atexit_impl", "GLIBC_2.18", True, 1),
        (AARCH64, "puts", "GLIBC_2.17", False, 0),
        (AARCH64, "puts", "GLIBC_2.2.5", False, 1),
        (S390X, "puts", "GLIBC_2.2", False, 0),
        (S390X, "puts", "GLIBC_2.5", False, 1),
        (S390X, "mq_open", "GLIBC_2.3.4", False, 1),
    ],
)
def test_the_library_must_have_the_symbol_in_that_version(
    wheelseal, tmp_path, target, symbol, version, is_weak, status
):
    libc = stand_in("libc.so.6", symbol, version=version, target=target)
    attribute = "__attribute__((weak))" * is_weak
    module = user_of(symbol, needs=[libc], attribute=attribute, target=target)
    path = module_wheel(tmp_path, module, platform=f"manylinux_2_17_{target.arch}")
    findings = wheelseal.check(path, status=status).findings()
    assert [f"{symbol}@{version}" in finding["message"] for finding in findings] == [True] * status


@pytest.mark.parametrize(
    ("symbol", "severities"), [("mq_open", []), ("qsort_r", ["note"]), ("backtrace", ["error"])]
)
def test_musl(wheelseal, tmp_path, symbol, severities):
    path = module_wheel(tmp_path, user_of(symbol, "libc.so", target=MUSL), platform=MUSLLINUX)
    assert [severity for severity, _ in messages(wheelseal.check(path, status=None))] == severities


def test_musl_1_1_has_no_table(wheelseal, tmp_path):
    module = user_of("puts", "libc.so", target=MUSL)
    path = module_wheel(tmp_path, module, platform=f"musllinux_1_1_{HOST.arch}")
    assert "musl 1.1" in wheelseal.check(path).finding("symbol-unchecked")["message"]


@pytest.mark.parametrize(
    ("name", "version"), [("libgone.so.1", "GONE_1"), ("libpthread.so.0", "GLIBC_2.17")]
)
def test_a_version_need_without_its_library(wheelseal, tmp_path, name, version):
    library = stand_in(name, "pthread_setname_np", version=version)
    module = tmp_path / "module.so"
    module.write_bytes(
        without_first_need(user_of("pthread_setname_np", needs=[library]).read_bytes())
    )
    report = wheelseal.check(module_wheel(tmp_path, module), status=1)
    assert name in report.finding("version-unlinked")["message"]
    assert "Assertion" in try_load(module, status=127).stderr


@pytest.mark.parametrize(
    ("folder", "has_baseline", "status"),
    [("x86-64-v3", True, 0), ("x86-64-v2", True, 1), ("x86-64-v3", False, 1)],
)
@pytest.mark.skipif(HOST.arch != "x86_64", reason="only x86-64 marks the processor that it needs")
def test_a_build_for_newer_processors(wheelseal, tmp_path, folder, has_baseline, status):
    source = "#include <unistd.h>\nint value(void) { return getentropy(0, 0); }"
    fast = HOST.library("libg.so", source, flags=["-Wl,-z,x86-64-v3"])
    members = {f"demo/glibc-hwcaps/{folder}/libg.so": fast}
    members |= {"demo/libg.so": HOST.library("libg.so")} if has_baseline else {}
    wheelseal.check(wheel_of(tmp_path, members, platform=OLD), status=status)


def test_a_name_that_would_unfold_to_terabytes_stays_mangled(wheelseal, tmp_path):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    name = "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_S{digit}_E" for digit in digits[:30])
    report = wheelseal.check(module_wheel(tmp_path, user_of(name)), status=1)
    assert report.finding("symbol-missing")["details"] == [name]


@pytest.mark.parametrize("name", ["manylinux.txt", "musllinux.txt"])
def test_the_tables_are_sorted(name):
    lines = (ROOT / "data/symbols" / name).read_bytes().splitlines(keepends=True)
    assert lines == sorted(lines)
    assert lines[-1].endswith(b"\n")
