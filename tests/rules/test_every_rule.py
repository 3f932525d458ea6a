"""Each rule with two cases that differ in one thing: one has the fault, and one does not.

A case is a function that is named after its rule. It makes the wheels, and returns the arguments.
The warnings and refusals of a change are triggered by the tests of that change instead.
"""

import json

import pytest

from rules.specimens import (
    CUDNN_STRINGS,
    GNU_OPENMP,
    INFO,
    LLVM_OPENMP,
    MANYLINUX,
    MODULE,
    NEEDS_GLIBC_2_25,
    VALUE,
    calling,
    fast_math,
    gpu_library,
    holding,
    hot_list,
    kernels,
    linked,
    module_wheel,
    noise,
    ordered_library,
    thread_local,
    wheel_of,
    without_first_need,
)
from support.command import Wheelseal
from support.compilers import AARCH64, HOST
from support.foreign import Import, macho, pe
from support.programs import ROOT
from support.sdists import make_sdist
from support.wheels import make_wheel, tamper

CASES = {}


def case(function):
    CASES[function.__name__.replace("_", "-")] = function
    return function


@case
def record_stale(folder, faulty):
    path = wheel_of(folder, {"demo/a.py": "a"})
    return "check", tamper(path, {"demo/a.py": "b" if faulty else "a"})


@case
def record_format(folder, faulty):
    return "check", wheel_of(folder, {f"{INFO}/RECORD": None} if faulty else {})


@case
def zip_structure(folder, faulty):
    path = wheel_of(folder, {"demo/a.py": "first"}, stored=["demo/a.py"])
    path.write_bytes(path.read_bytes().replace(b"first", b"other" if faulty else b"first"))
    return "check", path


@case
def zip_path(folder, faulty):
    return "check", wheel_of(folder, {"../a.py" if faulty else "demo/a..py": ""})


@case
def name_mismatch(folder, faulty):
    path = wheel_of(folder, version="1.0+cu128")
    return "check", path.rename(str(path).replace("+cu128", "") if faulty else path)


@case
def metadata_format(folder, faulty):
    return "check", wheel_of(folder, requires=["numpy 2" if faulty else "numpy>=2"])


@case
def tag_mismatch(folder, faulty):
    return "check", wheel_of(folder, {MODULE: (AARCH64 if faulty else HOST).extension("_core")})


@case
def tag_floor(folder, faulty):
    platform = f"manylinux_2_{24 if faulty else 26}_{HOST.arch}"
    return "check", module_wheel(
        folder, HOST.extension("_core", NEEDS_GLIBC_2_25), platform=platform
    )


@case
def lib_missing(folder, faulty):
    library = HOST.library("libgfortran.so.5")
    module = linked(library, rpath="$ORIGIN")
    return "check", module_wheel(folder, module, *([] if faulty else [library]))


@case
def requirement_missing(folder, faulty):
    base = HOST.library("libbase.so.1")
    vendor = wheel_of(folder, {"vendor/libbase.so.1": base}, name="vendor")
    module = linked(base, rpath="$ORIGIN/../vendor")
    path = module_wheel(folder, module, requires=["vendor>1" if faulty else "vendor"])
    return "check", path, "--with", vendor


@case
def lib_unverified(folder, faulty):
    library = HOST.library("libc10.so")
    torch = wheel_of(folder, {"torch/lib/libc10.so": library}, name="torch")
    path = module_wheel(folder, linked(library), requires=["torch"])
    return "check", path, *([] if faulty else ["--with", torch])


@case
def lib_host(folder, faulty):
    path = module_wheel(folder, linked(HOST.library("libEGL.so.1")))
    return "check", path, *([] if faulty else ["--exclude", "libEGL"])


@case
def lib_unused(folder, faulty):
    library = HOST.library("libold-0123abcd.so")
    module = linked(*([] if faulty else [library]), rpath="$ORIGIN")
    return "check", module_wheel(folder, module, library)


@case
def lib_duplicate(folder, faulty):
    first = HOST.library("libbase.so.1")
    second = first if faulty else HOST.library("libbase.so.2")
    return "check", wheel_of(folder, {"demo/libbase.so.1": first, "demo/libbase.so.2": second})


@case
def lib_forbidden(folder, faulty):
    path = wheel_of(folder, {"demo/libcublasLt.so.12": HOST.library("libcublasLt.so.12")})
    return "check", path, "--forbid-lib", "libcublasLt" if faulty else "libcublas"


@case
def symbol_forbidden(folder, faulty):
    flags = [] if faulty else ["-fvisibility=hidden"]
    library = HOST.library("liba.so", "namespace thrust { void sort() {} }", cxx=True, flags=flags)
    return "check", wheel_of(folder, {"demo/liba.so": library}), "--forbid-symbol", "*6thrust*"


@case
def symbol_missing(folder, faulty):
    new = HOST.library("libbase.so.1", versions="V2 { base; };")
    old = HOST.library("libbase.so.1", versions="V1 { base; };")
    module = HOST.extension("_core", needs=[new], rpath="$ORIGIN")
    return "check", module_wheel(folder, module, old if faulty else new)


@case
def symbol_unchecked(folder, faulty):
    x11 = HOST.library("libX11.so.6", "int XFlush(void) { return 0; }")
    source = "int XFlush(void); int value(void) { return XFlush(); }" if faulty else VALUE
    return "check", module_wheel(folder, HOST.extension("_core", source, needs=[x11]))


@case
def version_unlinked(folder, faulty):
    base = HOST.library("libbase.so.1", versions="V1 { base; };")
    module = HOST.extension("_core", needs=[base], rpath="$ORIGIN").read_bytes()
    return "check", module_wheel(folder, without_first_need(module) if faulty else module, base)


@case
def rpath_unsafe(folder, faulty):
    return "check", module_wheel(folder, linked(rpath="/opt/conda/lib" if faulty else "$ORIGIN"))


@case
def page_size(folder, faulty):
    flags = [f"-Wl,-z,max-page-size={4096 if faulty else 65536}"]
    module = AARCH64.extension("_core", flags=flags)
    return "check", module_wheel(folder, module, platform="manylinux_2_28_aarch64")


@case
def exec_stack(folder, faulty):
    flags = ["-Wl,-z,execstack" if faulty else "-Wl,-z,noexecstack"]
    return "check", module_wheel(folder, linked(flags=flags))


@case
def interpreter_foreign(folder, faulty):
    flags = ["-Wl,--dynamic-linker=/opt/brew/lib/ld.so"] if faulty else []
    program = HOST.program("tool", flags=flags)
    return "check", wheel_of(folder, {"demo/tool": program}, platform=f"manylinux_2_34_{HOST.arch}")


@case
def static_tls(folder, faulty):
    source = thread_local(4096, "initial-exec" if faulty else "global-dynamic")
    return "check", module_wheel(folder, HOST.extension("_core", source))


@case
def loader_feature(folder, faulty):
    return "check", module_wheel(folder, linked(flags=["-Wl,-z,nodlopen"] if faulty else []))


@case
def float_mode(folder, faulty):
    return "check", module_wheel(folder, linked(flags=[fast_math(), "-s"] if faulty else []))


@case
def driver_bundled(folder, faulty):
    library = HOST.library("libcuda-1a2b3c4d.so.1" if faulty else "libcudart-1a2b3c4d.so.12")
    return "check", module_wheel(folder, linked(library, rpath="$ORIGIN"), library)


@case
def code_signature(folder, faulty):
    members = {MODULE: macho("PyInit__core", signed=not faulty)}
    return "check", make_wheel(folder, members, platform="macosx_11_0_arm64")


@case
def msvc_runtime(folder, faulty):
    runtime = Import("MSVCP140.dll" if faulty else "VCRUNTIME140.dll", "f")
    members = {"demo/_core.pyd": pe("PyInit__core", needs=[runtime])}
    return "check", make_wheel(folder, members, platform="win_amd64")


@case
def module_invalid(folder, faulty):
    return "check", module_wheel(folder, HOST.extension("_other" if faulty else "_core"))


@case
def stable_abi(folder, faulty):
    module = HOST.extension("_core", calling("PyType_GetTypeDataSize"))
    return "check", module_wheel(folder, module, python="cp311" if faulty else "cp312")


@case
def binary_missing(folder, faulty):
    members = {"demo/__init__.py": "from . import _core", MODULE: None if faulty else linked()}
    return "check", make_wheel(folder, members, platform=MANYLINUX)


@case
def program_mode(folder, faulty):
    members, modes = {"demo/tool": HOST.program("tool")}, {"demo/tool": 0o644 if faulty else 0o755}
    return "check", wheel_of(folder, members, modes=modes, platform=f"manylinux_2_34_{HOST.arch}")


@case
def cpu_feature(folder, faulty):
    source = "int count; int value(void) { return __atomic_add_fetch(&count, 1, 0); }"
    module = AARCH64.extension("_core", source, flags=[f"-march=armv8{'.1' * faulty}-a"])
    return "check", wheel_of(folder, {MODULE: module}, platform="manylinux_2_28_aarch64")


@case
def openmp_conflict(folder, faulty):
    runtimes = [HOST.library("libgomp.so.1", GNU_OPENMP)]
    runtimes += [HOST.library("libomp.so", LLVM_OPENMP)] if faulty else []
    return "check", module_wheel(folder, linked(*runtimes, rpath="$ORIGIN"), *runtimes)


@case
def cuda_static(folder, faulty):
    strings = CUDNN_STRINGS if faulty else ["CUDNN_STATUS_SUCCESS", "CUDNN_STATUS_BAD_PARAM"]
    module = HOST.extension("_core", holding(strings) + VALUE, flags=["-s"])
    return "check", module_wheel(folder, module)


@case
def link_required(folder, faulty):
    module = linked(*([] if faulty else [HOST.library("libcudnn.so.9")]))
    options = "--require-dynamic", "libcudnn", "--exclude", "libcudnn"
    return "check", module_wheel(folder, module), *options


@case
def cuda_arch(folder, faulty):
    library = gpu_library("libkernels.so", kernels({"sm_80" if faulty else "sm_90": 8}))
    return "check", wheel_of(folder, {"demo/libkernels.so": library}), "--cuda-arch", "9.0"


@case
def size_wheel(folder, faulty):
    path = wheel_of(folder)
    return "check", path, "--max-size", path.stat().st_size - faulty


@case
def size_unpacked(folder, faulty):
    path = wheel_of(
        folder, {"demo/zeros": bytes(100_000 - linked().stat().st_size), MODULE: linked()}
    )
    return "check", path, "--max-unpacked-size", "100KB" if faulty else "100KiB"


@case
def size_library(folder, faulty):
    limit = linked().stat().st_size - faulty
    return "check", module_wheel(folder, linked()), "--max-lib-size", limit


@case
def size_growth(folder, faulty):
    old = make_wheel(folder, {"demo/data": noise(10_000)}, version="0.9")
    new = make_wheel(folder, {"demo/data": noise(11_000)})
    return "check", new, "--baseline", old, "--max-growth", "9%" if faulty else "10%"


@case
def size_reach(folder, faulty):
    library = HOST.library("libwide.so", f"char table[{1700 if faulty else 1600} << 20];")
    return "check", wheel_of(folder, {"demo/libwide.so": library})


@case
def debug_info(folder, faulty):
    debug = '__asm__(".pushsection .debug_info; .zero 4 << 20; .popsection");'
    return "check", module_wheel(folder, HOST.extension("_core", VALUE + debug * faulty))


@case
def stray_file(folder, faulty):
    return "check", wheel_of(folder, {"demo/a.pyc" if faulty else "demo/a.py": ""})


@case
def text_order(folder, faulty):
    path = wheel_of(folder, {"demo/libhot.so": ordered_library(script=not faulty)})
    return "check", path, *hot_list(folder)


@case
def pypi_upload(folder, faulty):
    return "check", wheel_of(folder, version="1.0+cu128" if faulty else "1.0"), "--pypi"


@case
def top_level(folder, faulty):
    return "check", wheel_of(folder, {"tests/a.py" if faulty else "demo/tests/a.py": ""})


@case
def wheel_empty(folder, faulty):
    path = make_wheel(folder, {} if faulty else {"demo.py": ""}, platform="any")
    return "check", path, "--pypi", "--ignore", "pypi-upload"


@case
def script_missing(folder, faulty):
    scripts = f"[console_scripts]\ndemo = demo.{'gone' if faulty else 'cli'}:main"
    return "check", wheel_of(folder, {f"{INFO}/entry_points.txt": scripts, "demo/cli.py": ""})


@case
def requires_python(folder, faulty):
    metadata = f"Name: demo\nVersion: 1.0\nRequires-Python: {'<' if faulty else '>='}3.9"
    return "check", wheel_of(folder, {f"{INFO}/METADATA": metadata})


@case
def sdist_layout(folder, faulty):
    return "check", make_sdist(folder, {"^README" if faulty else "README": ""})


@case
def sdist_binary(folder, faulty):
    return "check", make_sdist(folder, {"_core.so": linked() if faulty else ""})


@case
def pypi_unknown(folder, faulty):
    path = make_sdist(folder, fields=f"License-Expression: {'MITT' if faulty else 'MIT'}")
    return "check", path, "--pypi", "--ignore", "pypi-upload"


@case
def release_version(folder, faulty):
    return "check", wheel_of(folder), make_sdist(folder, version="0.9" if faulty else "1.0")


@case
def package_missing(folder, faulty):
    first = wheel_of(folder, {"demo/a.py": ""}, python="cp310")
    return "check", first, wheel_of(folder, {} if faulty else {"demo/b.py": ""})


@case
def platform_missing(folder, faulty):
    old = wheel_of(folder, version="0.9", platform="win32" if faulty else MANYLINUX)
    return "check", wheel_of(folder), "--baseline", old


@case
def minimum_raised(folder, faulty):
    platform = f"manylinux_2_{17 if faulty else 34}_{HOST.arch}"
    return (
        "check",
        wheel_of(folder),
        "--baseline",
        wheel_of(folder, version="0.9", platform=platform),
    )


@case
def release_mismatch(folder, faulty):
    requires = [] if faulty else ["numpy >= 2"]
    first = wheel_of(folder, {"demo/demo.lib": ""}, platform="win_amd64", requires=requires)
    return "check", first, wheel_of(folder, requires=["numpy>=2"])


@pytest.fixture(scope="module")
def rules(tmp_path_factory):
    wheelseal = Wheelseal(tmp_path_factory.mktemp("rules"))
    return json.loads(wheelseal("rules", "--format", "json").stdout)["rules"]


@pytest.fixture(scope="module")
def severities(rules):
    return {rule["id"]: rule["severity"] for rule in rules if rule["kind"] == "check"}


def test_every_rule_has_its_cases(severities):
    assert set(CASES) == set(severities)


def test_some_test_expects_each_other_code(rules):
    tests = "".join(path.read_text() for path in ROOT.glob("tests/*/test_*.py"))
    others = [rule["id"] for rule in rules if rule["kind"] != "check"]
    assert others
    assert [code for code in others if f'"{code}"' not in tests] == []


@pytest.mark.parametrize(("rule", "case"), CASES.items(), ids=CASES)
def test_the_fault_is_reported_at_the_rules_severity(wheelseal, tmp_path, severities, rule, case):
    severity = severities[rule]
    arguments = case(tmp_path, faulty=True)
    report = wheelseal.reports(*arguments, status=int(severity == "error"))[-1]
    assert report.rules() == {rule}
    assert report.findings(rule, severity)


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_without_the_fault_nothing_is_reported(wheelseal, tmp_path, case):
    report = wheelseal.reports(*case(tmp_path, faulty=False), "--strict")[-1]
    assert [f for f in report.findings() if not f["message"].startswith("not checked")] == []
