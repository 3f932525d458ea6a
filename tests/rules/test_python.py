"""Tags, suffixes, init functions and the stable ABI."""

import ctypes
import sys

import pytest

from rules.specimens import MANYLINUX, MODULE, VALUE, calling, linked, module_wheel, wheel_of
from support.compilers import HOST, MUSL
from support.programs import ROOT, run
from support.wheels import Wheel, make_wheel

GNU = f"{HOST.arch}-linux-gnu"
MUSLLINUX = f"musllinux_1_2_{HOST.arch}"


def outcome(wheelseal, path):
    return [(f["rule"], f["severity"]) for f in wheelseal.check(path, status=None).findings()]


def tagged(folder, tag, suffix, module=None, **options):
    python, abi = tag.split("-")
    members = {f"demo/_core.{suffix}": module or linked()}
    return wheel_of(folder, members, python=python, abi=abi, **options)


@pytest.mark.parametrize(
    ("tag", "suffix", "fits"),
    [
        ("cp37-cp37m", f"cpython-37m-{GNU}.so", True),
        ("cp37-none", f"cpython-37m-{GNU}.so", True),
        ("cp31-none", f"cpython-311-{GNU}.so", False),
        ("cp311-cp311", "cpython-311.so", False),
        ("cp311-cp311", f"cpython-311-{HOST.arch}-linux.so", False),
        ("cp311-cp311", f"cpython-311-{HOST.arch}-conda-linux-gnu.so", False),
        ("cp313-cp313t", f"cpython-313t-{GNU}.so", True),
        ("cp313-cp313t", f"cpython-313-{GNU}.so", False),
        ("cp314-cp314t", "abi3.so", False),
        ("cp314-cp314t", "abi3t.so", False),
        ("cp314-abi3", f"abi3-{GNU}.so", False),
        ("cp314-abi3", "abi3t.so", False),
        ("cp315-abi3", f"abi3-{GNU}.so", True),
        ("cp315-abi3", "abi3-s390x-linux-gnu.so", False),
        ("cp315-abi3.abi3t", "abi3t.so", True),
        ("cp315-abi3.abi3t", f"abi3t-{GNU}.so", True),
        ("cp315-abi3.abi3t", "abi3.so", False),
        ("pp311-pypy311_pp73", f"pypy311-pp73-{GNU}.so", True),
        ("pp311-pypy311_pp73", f"pypy39-pp73-{GNU}.so", False),
        ("pp39-pypy39_pp73", "so", False),
        ("pp39-pypy39_pp73", "abi3.so", False),
        ("graalpy311-graalpy242_311_native", f"graalpy242-311-native-{HOST.arch}-linux.so", True),
        ("graalpy311-graalpy242_311_native", f"graalpy241-311-native-{HOST.arch}-linux.so", False),
        ("cp311-cp311", f"graalpy242-311-native-{HOST.arch}-linux.so", False),
        ("cp313-cp313t", "so", True),
        ("cp313t-cp313t", "so", False),
        ("cp312-cp312t", "so", False),
        ("cp311-cp311m", "so", False),
        ("py3-abi3", "so", False),
        ("pp310-pypy311_pp73", f"pypy311-pp73-{GNU}.so", False),
    ],
)
def test_tags_and_suffixes(wheelseal, tmp_path, tag, suffix, fits):
    expected = [] if fits else [("tag-mismatch", "error")]
    assert outcome(wheelseal, tagged(tmp_path, tag, suffix)) == expected


def test_a_free_threaded_build_that_is_only_named_abi3(wheelseal, tmp_path):
    module = HOST.extension("_core", calling("PyUnstable_Module_SetGIL"))
    assert outcome(wheelseal, tagged(tmp_path, "cp314-cp314t", "abi3.so", module)) == []


@pytest.mark.parametrize(
    ("minor", "libc", "status"), [(10, "gnu", 0), (11, "gnu", 1), (11, "musl", 0)]
)
def test_the_suffix_on_musl(wheelseal, tmp_path, minor, libc, status):
    suffix = f"cpython-3{minor}-{HOST.arch}-linux-{libc}.so"
    module = MUSL.extension("_core")
    path = tagged(tmp_path, f"cp3{minor}-cp3{minor}", suffix, module, platform=MUSLLINUX)
    assert wheelseal.check(path, status=status).rules("error") == (
        {"tag-mismatch"} if status else set()
    )


def test_a_wheel_file_that_lists_only_some_of_the_tags(wheelseal, tmp_path):
    path = make_wheel(tmp_path, python="py3", abi="none", platform="any")
    path = path.rename(str(path).replace("-py3-", "-py2.py3-"))
    assert outcome(wheelseal, path) == [("tag-mismatch", "warning")]


FAULTY_MODULES = {
    "hidden": lambda: HOST.extension("_core", flags=["-fvisibility=hidden", "-s"]),
    "mangled": lambda: HOST.library("a.so", "void *PyInit__core() { return 0; }", cxx=True),
    "renamed": lambda: HOST.extension("_other"),
    "inert": lambda: HOST.library("a.so", VALUE, flags=["-fvisibility=hidden"]),
    "too new": lambda: HOST.library("a.so", "void PyModExport__core(void) {}"),
    "object": lambda: HOST.compile("a.o", VALUE, flags=["-c"]),
    "PIE": lambda: HOST.program(
        "a", "void PyInit__core(void) {} int main(void) {}", flags=["-pie", "-rdynamic"]
    ),
}


@pytest.mark.parametrize("build", FAULTY_MODULES.values(), ids=FAULTY_MODULES)
def test_a_module_that_python_refuses(wheelseal, tmp_path, build):
    path = module_wheel(tmp_path, build(), platform=f"manylinux_2_34_{HOST.arch}")
    site = Wheel(path).unpack(tmp_path / "site")
    assert (
        "ImportError" in run(sys.executable, "-c", "import demo._core", cwd=site, status=1).stderr
    )
    assert outcome(wheelseal, path) == [("module-invalid", "error")]


@pytest.mark.parametrize(
    ("name", "source"),
    [
        pytest.param(MODULE, VALUE, id="ctypes"),
        pytest.param(
            MODULE, "__attribute__((constructor)) static void start(void) {}", id="plug-in"
        ),
        pytest.param(
            MODULE, calling("aoti_torch_library_impl") + "void PyInit__C(void) {}", id="ops"
        ),
        ("demo/libembed.so", calling("PyModule_Create2")),
        ("demo/caf\xe9.abi3.so", "void PyInitU_caf_dma(void) {}"),
        ("demo/a-b.abi3.so", "void PyInit_a_b(void) {}"),
        ("demo/__init__.abi3.so", "void PyInit_demo(void) {}"),
        ("0f3a__mypyc.abi3.so", "void PyInit_0f3a__mypyc(void) {}"),
    ],
)
def test_libraries_whose_init_function_is_not_at_fault(wheelseal, tmp_path, name, source):
    path = wheel_of(tmp_path, {name: HOST.library("a.so", source, soname="")})
    assert not wheelseal.check(path, status=None).findings("module-invalid")


def test_the_init_function_may_be_in_a_dependency(wheelseal, tmp_path):
    library = HOST.library("libreal.so", "void PyInit__core(void) {}")
    stub = HOST.library("a.so", "", needs=[library], rpath="$ORIGIN")
    assert outcome(wheelseal, module_wheel(tmp_path, stub, library)) == []


@pytest.mark.parametrize(
    ("symbol", "python", "severity"),
    [
        ("PyType_GetName", "cp311", None),
        ("PyType_GetName", "cp310", "error"),
        ("PyType_GetName", "cp311.cp310", "error"),
        ("PyUnicode_AsUTF8AndSize", "cp39", "warning"),  # older than its place in the stable ABI
        ("PyMethod_New", "cp39", "warning"),
        ("PyUnicode_FromUnicode", "cp39", "error"),  # removed in 3.12
        ("PyCFunction_New", "cp39", "error"),  # stable, and yet 3.9 lacks it
        ("PyErr_SetFromWindowsErr", "cp39", "error"),
    ],
)
def test_the_stable_abi(wheelseal, tmp_path, symbol, python, severity):
    path = module_wheel(tmp_path, HOST.extension("_core", calling(symbol)), python=python)
    assert outcome(wheelseal, path) == ([("stable-abi", severity)] if severity else [])
    assert all(symbol in f["details"][0] for f in wheelseal.check(path, status=None).findings())


def test_a_name_with_py_that_a_library_defines(wheelseal, tmp_path):
    library = HOST.library("libPySide.so")
    module = HOST.extension("_core", needs=[library], rpath="$ORIGIN")
    assert outcome(wheelseal, module_wheel(tmp_path, module, library)) == []
    assert outcome(wheelseal, module_wheel(tmp_path, module)) == [("lib-missing", "error")]


def test_the_table_is_sorted_and_true_of_this_python():
    lines = (ROOT / "data/python-symbols.txt").read_text().splitlines()
    rows = [line.split() for line in lines if not line.startswith("#")]
    assert rows == sorted(rows)
    minor = sys.version_info.minor
    promised = [
        n for n, since, bits, _ in rows if int(since) <= minor and int(bits, 16) >> minor & 1
    ]
    assert len(promised) > 700
    assert [name for name in promised if not hasattr(ctypes.pythonapi, name)] == []


def test_a_wheel_of_headers_may_have_a_platform_tag(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"demo/a.h": ""}, python="py3", abi="none", platform=MANYLINUX)
    assert outcome(wheelseal, path) == [("binary-missing", "note")]


def test_pip_does_not_make_a_script_executable(wheelseal, tmp_path):
    name = "demo-1.0.data/scripts/tool"
    path = make_wheel(tmp_path, {name: HOST.program("tool")}, modes={name: 0o644})
    run(sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site", path)
    assert not (tmp_path / "site/bin/tool").stat().st_mode & 0o111
    assert outcome(wheelseal, path) == [("program-mode", "error")]


def test_a_little_debug_information_passes_strict(wheelseal, tmp_path):
    debug = '__asm__(".pushsection .debug_info; .zero 3 << 20; .popsection");'
    first, second = (HOST.library(name, debug) for name in ("liba.so", "libb.so"))
    assert wheelseal.check(module_wheel(tmp_path, linked(), first), "--strict").rules("note")
    both = module_wheel(tmp_path, linked(), first, second)
    assert outcome(wheelseal, both) == [("debug-info", "warning")] * 2


@pytest.mark.parametrize("function", ["init_core", "_cffi_pypyinit__core"])
def test_the_init_function_of_another_python(wheelseal, tmp_path, function):
    module = HOST.library("_core.so", f"void {function}(void) {{}}")
    path = tagged(tmp_path, "cp311-cp311", f"cpython-311-{GNU}.so", module)
    assert outcome(wheelseal, path) == [("module-invalid", "error")]
