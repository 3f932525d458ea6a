"""The rules on wheels for Windows, and the model of its search for DLLs."""

import struct

import pytest

from rules.specimens import CUDNN_STRINGS
from support.compilers import HOST
from support.foreign import Import, pe
from support.gpu import fatbin
from support.wheels import make_wheel

pytestmark = pytest.mark.full

MODULE = "demo/_core.pyd"
G = Import("G.dll", "g")
ADDS = "os.add_dll_directory(os.path.join(here, os.pardir, '{}'))\n"


def module(*needs, **options):
    return pe("PyInit__core", needs=needs, **options)


@pytest.fixture
def check(wheelseal, tmp_path):
    def check(binary, members=None, *arguments, **options):
        options = {"platform": "win_amd64"} | options
        path = make_wheel(tmp_path, {MODULE: binary} | (members or {}), **options)
        return wheelseal.check(path, *arguments, status=None)

    return check


def outcome(report):
    return sorted((finding["rule"], finding["severity"]) for finding in report.findings())


def linked_by(binary, minor):
    """As if by Visual C++ 14.`minor`."""
    place = struct.unpack_from("<I", binary, 0x3C)[0] + 27
    return binary[:place] + bytes([minor]) + binary[place + 1 :]


@pytest.mark.parametrize(
    ("machine", "tag"), [("x64", "win_amd64"), ("arm64", "win_arm64"), ("x86", "win32")]
)
def test_the_machine_must_be_the_tags(check, machine, tag):
    binary = module(G, machine=machine)
    assert outcome(check(binary, platform=tag)) == [("lib-missing", "error")]
    other = "win32" if tag == "win_amd64" else "win_amd64"
    assert outcome(check(binary, platform=other)) == [("tag-mismatch", "error")]


@pytest.mark.parametrize(
    ("place", "script", "text", "severity"),
    [
        ("demo/g.DLL", "demo/__init__.py", "", None),
        ("demo.libs/g.dll", "demo/__init__.py", "", "error"),
        ("demo.libs/g.dll", "demo/__init__.py", ADDS.format("demo.libs"), None),
        ("demo.libs/g.dll", "demo/_start.py", ADDS.format("demo.libs"), None),
        ("demo.libs/g.dll", "demo/__init__.py", "# " + ADDS.format("demo.libs"), "error"),
        ("demo.libs/g.dll", "demo/__init__.py", ADDS.format("other"), "warning"),
        ("demo.libs/g.dll", "other/__init__.py", ADDS.format("demo.libs"), "warning"),
        ("demo.libs/g.dll", "demo.pth", "import os; " + ADDS.format("demo.libs"), None),
        ("demo/bin/g.dll", "demo/__init__.py", "ctypes.WinDLL(here + r'\\bin\\g.dll')", None),
        ("demo/bin/g.dll", "demo/__init__.py", "os.environ['PATH'] += here + '/bin'", "error"),
    ],
)
def test_where_a_dll_is_found(check, place, script, text, severity):
    report = check(module(G), {place: pe("g"), script: text})
    assert outcome(report) == ([("lib-missing", severity)] if severity else [])


def test_a_dll_is_sought_beside_the_module_and_not_beside_its_user(check):
    members = {"demo/bin/g.dll": pe("g", needs=[Import("h.dll", "h")]), "demo/h.dll": pe("h")}
    assert outcome(check(module(G), members | {"demo/__init__.py": ADDS.format("bin")})) == []


def test_the_package_may_import_another_that_adds_the_folder(check):
    members = {"other/lib/g.dll": pe("g"), "other/__init__.py": ADDS.format("lib")}
    assert outcome(check(module(G), members | {"demo/__init__.py": "import other\n"})) == []


@pytest.mark.parametrize("adder", ["demo", "base"])
def test_either_wheel_may_add_the_folder_of_a_requirement(check, tmp_path, adder):
    members = {"demo": {}, "base": {"base/bin/g.dll": pe("g")}}
    members[adder][f"{adder}/__init__.py"] = ADDS.format("base/bin")
    base = make_wheel(tmp_path, members["base"], name="base", platform="win_amd64")
    assert outcome(check(module(G), members["demo"], "--with", base, requires=["base"])) == []


def test_a_preloaded_dll_finds_what_lies_beside_it(check):
    members = {"demo/bin/g.dll": pe("g", needs=[Import("h.dll", "h")]), "demo/bin/h.dll": pe("h")}
    assert outcome(check(module(G), members, "--preload=G.dll")) == []


@pytest.mark.parametrize(("flags", "is_found"), [(0x800, False), (0x900, True)])
def test_a_file_may_narrow_the_search(check, flags, is_found):
    report = check(module(G, load_flags=flags), {"demo/g.dll": pe("g")})
    assert outcome(report) == ([] if is_found else [("lib-missing", "error")])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("KERNEL32.dll", None),
        ("api-ms-win-crt-heap-l1-1-0.dll", None),
        ("nvcuda.dll", None),
        ("vulkan-1.dll", ("lib-host", "note")),
        ("VCOMP140.DLL", ("msvc-runtime", "warning")),
        ("cublas64_12.dll", ("lib-missing", "warning")),
        ("python310.dll", ("stable-abi", "error")),
    ],
)
def test_who_has_a_dll(check, name, expected):
    assert outcome(check(module(Import(name, "f")))) == [expected] * bool(expected)


@pytest.mark.parametrize(
    ("name", "hint"),
    [("libstdc++-6.dll", "MinGW"), ("MSVCP140D.dll", "debug"), ("libomp140.x86_64.dll", "Studio")],
)
def test_runtimes_that_users_lack(check, name, hint):
    finding = check(module(Import(name, "f"))).finding("lib-missing")
    assert finding["severity"] == "error"
    assert hint in finding["details"][0]
    assert "delvewheel repair" in finding["remedy"]


def test_a_bundled_runtime_needs_a_new_name_and_must_not_be_too_old(check):
    def bundling(name, runtime_minor):
        binary = linked_by(module(Import(name, "_Mtx_lock")), 40)
        return check(binary, {f"demo/{name}": linked_by(pe("_Mtx_lock"), runtime_minor)})

    hashed = f"msvcp140-{'0a' * 16}.dll"
    assert outcome(bundling(hashed, 40)) == []
    assert "std::mutex" in bundling(hashed, 39).finding("msvc-runtime")["message"]
    assert "other wheels" in bundling("msvcp140.dll", 40).finding("msvc-runtime")["message"]


def test_a_delay_loaded_dll_is_a_warning(check):
    assert outcome(check(module(G._replace(optional=True)))) == [("lib-missing", "warning")]


@pytest.mark.parametrize(
    ("symbol", "is_there"), [("g", True), ("h", False), ("#1", True), ("#7", False)]
)
def test_an_import_must_be_in_its_dll(check, symbol, is_there):
    report = check(module(G._replace(symbol=symbol)), {"demo/g.dll": pe("g")})
    assert outcome(report) == ([] if is_there else [("symbol-missing", "error")])


@pytest.mark.parametrize(("abi", "is_found"), [("cp310", True), ("cp311", False)])
def test_the_interpreters_dll_must_be_the_tags(check, abi, is_found):
    report = check(module(Import("python310.dll", "f")), python=abi, abi=abi)
    assert outcome(report) == ([] if is_found else [("lib-missing", "error")])


@pytest.mark.parametrize(
    ("symbol", "is_stable"), [("PyErr_SetFromWindowsErr", True), ("PyType_GetName", False)]
)
def test_the_stable_abi_has_symbols_for_windows(check, symbol, is_stable):
    report = check(module(Import("python3.dll", symbol)))
    assert outcome(report) == ([] if is_stable else [("stable-abi", "error")])


@pytest.mark.parametrize(
    ("suffix", "abi", "fits"),
    [
        ("cp39-win_amd64", "cp39", True),
        ("cp39-win32", "cp39", False),
        ("cp39-win_amd64", "abi3", False),
        ("abi3", "abi3", False),
    ],
)
def test_the_suffix_must_be_one_that_python_tries(check, suffix, abi, fits):
    report = check(None, {f"demo/_core.{suffix}.pyd": module()}, abi=abi)
    assert outcome(report) == ([] if fits else [("tag-mismatch", "error")])


def test_what_is_named_as_a_module_must_be_one(check):
    assert outcome(check("version https://git-lfs")) == [("module-invalid", "error")]
    assert outcome(check(pe("PyInit_other"))) == [("module-invalid", "error")]
    assert f"{MODULE} is a broken PE file" in check(module()[:600])["error"]


def test_two_openmp_runtimes(check):
    needs = Import("libiomp5md.dll", "g"), Import("VCOMP140.DLL", "f")
    finding = check(module(*needs), {"demo/libiomp5md.dll": pe("g")}).finding("openmp-conflict")
    assert "demo/libiomp5md.dll is Intel's" in finding["details"]


def test_the_gates_on_cuda_apply(check):
    sections = {
        ".rdata": "\0".join(CUDNN_STRINGS).encode(),
        ".nv_fatb": fatbin({"sm_80": bytes(8)}),
    }
    report = check(module(sections=sections), {}, "--cuda-arch", "8.0;9.0")
    assert outcome(report) == [("cuda-arch", "error"), ("cuda-static", "error")]
    assert "sm_90" in report.finding("cuda-arch")["message"]


@pytest.mark.parametrize("pattern", ["libcublas", "CUBLAS64_12.DLL", "cublas*"])
def test_one_pattern_serves_every_system(check, pattern):
    options = [f"--{option}={pattern}" for option in ("require-dynamic", "exclude", "forbid-lib")]
    report = check(module(Import("cublas64_12.dll", "f")), {}, *options)
    assert outcome(report) == [("lib-forbidden", "error")]


def test_the_gates_see_a_delay_loaded_dll(check):
    binary = module(Import("cudnn64_9.dll", "f", optional=True))
    report = check(binary, {}, "--require-dynamic=libcudnn", "--forbid-lib=libcudnn")
    assert report.rules("error") == {"lib-forbidden"}


def test_files_for_windows_are_data_in_a_wheel_for_linux(check):
    members = {"demo/_core.abi3.so": HOST.extension("_core"), "demo/broken.dll": module()[:600]}
    report = check(module(G), members, platform=HOST.platform)
    assert report.status == 0
    assert not report.findings(severity="warning")


def test_show_and_diff(wheelseal, tmp_path):
    def release(digest):
        name = f"g-{digest * 32}.dll"
        members = {
            MODULE: module(Import(name, "g")),
            f"demo.libs/{name}": pe("g"),
            "demo/__init__.py": ADDS.format("demo.libs"),
        }
        return make_wheel(tmp_path / digest, members, platform="win_amd64")

    old, new = release("a"), release("b")
    facts = wheelseal.show(new)["facts"]
    assert facts["earned_tag"] == "win_amd64"
    assert [binary.get("how") for binary in facts["binaries"]] == [None, "through demo/__init__.py"]
    changes = {
        item["name"]: item for item in wheelseal.diff(old, new, status=1)["facts"]["members"]
    }
    assert changes[f"demo.libs/g-{'b' * 32}.dll"]["change"] == "renamed"
    assert changes[MODULE]["needs"]["added"] == [f"g-{'b' * 32}.dll"]


@pytest.mark.parametrize("name", [MODULE, "demo/tool.exe"])
def test_reseal_keeps_a_wheel_from_becoming_pure(wheelseal, tmp_path, name):
    binary = module() if name == MODULE else pe("main")
    path = make_wheel(tmp_path, {name: binary}, platform="win_amd64")
    tags = "--python-tag=py3", "--abi-tag=none", "--platform-tag=any"
    report = wheelseal.reseal(path, *tags, status=1)
    assert report.findings("tag-mismatch", "error")
    assert not report.output
    renamed = path.rename(tmp_path / "demo-1.0-py3-none-any.whl")
    assert wheelseal.reseal(renamed, status=1).findings("tag-mismatch", "error")


def test_a_pure_wheel_keeps_its_launchers(wheelseal, tmp_path):
    path = make_wheel(
        tmp_path, {"demo/cli.exe": pe("main")}, python="py2.py3", abi="none", platform="any"
    )
    assert outcome(wheelseal.check(path)) == []
    assert wheelseal.reseal(path, "--python-tag=py3").output
    assert wheelseal.repair(path, "--allow-pure-python-wheel").output
