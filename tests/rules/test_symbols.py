"""Symbols that are missing, and symbols that should not be there."""

import pytest

from rules.specimens import MODULE, module_wheel, wheel_of
from support.compilers import HOST, MUSL
from support.judges import try_load
from support.wheels import Wheel

# The two spellings of c10::fail(const std::string &).
OLD_ABI = "_ZN3c104failERKSs"
NEW_ABI = "_ZN3c104failERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEE"
OTHER = "_ZN3c105otherEv"


def defining(*names):
    return "".join(f"int {name}(void) {{ return 1; }}\n" for name in names)


def calling(name, attribute=""):
    return f"{attribute} int {name}(void);\nint value(void) {{ return {name}(); }}\n"


def c10(*names):
    return HOST.library("libc10.so", defining(*names))


def with_torch(folder, source, installed, needs=()):
    torch = wheel_of(folder, {"torch/lib/libc10.so": installed}, name="torch")
    module = HOST.extension("_core", source, needs=[c10(), *needs], rpath="$ORIGIN/../torch/lib")
    return module_wheel(folder, module, requires=["torch"]), "--with", torch


@pytest.mark.parametrize(
    ("needed", "present", "hint"),
    [(NEW_ABI, OLD_ABI, "=1, and the library with 0"), (OLD_ABI, NEW_ABI, "=0, and the library")],
)
def test_the_other_cxx11_abi(wheelseal, tmp_path, needed, present, hint):
    path, option, torch = with_torch(tmp_path, calling(needed), c10(present))
    finding = wheelseal.check(path, option, torch, status=1).finding("symbol-missing")
    assert finding["message"] == "the binary needs 1 symbol that torch/lib/libc10.so lacks"
    assert finding["details"][0].startswith("c10::fail(std::")
    assert hint in finding["details"][1]
    Wheel(torch).unpack(tmp_path / "site")
    assert needed in try_load(Wheel(path).unpack(tmp_path / "site") / MODULE, status=1).stderr


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("_ZNK3c105Error4whatEv", "c10::Error::what() const"),
        ("_ZTVN3c105ErrorE", "vtable for c10::Error"),
        ("_ZTIN3c105ErrorE", "typeinfo for c10::Error"),
    ],
)
def test_another_release_of_torch(wheelseal, tmp_path, name, shown):
    report = wheelseal.check(*with_torch(tmp_path, calling(name), c10(OTHER)), status=1)
    assert report.finding("symbol-missing")["details"] == [shown]


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(calling(OTHER), id="present"),
        pytest.param(calling(OLD_ABI, "__attribute__((weak))"), id="weak"),
        pytest.param(calling("PyLong_FromLong"), id="the interpreter's"),
    ],
)
def test_what_is_not_torchs_to_define(wheelseal, tmp_path, source):
    installed = c10(OTHER, "_ZN9__gnu_cxx5otherEv")
    assert wheelseal.check(*with_torch(tmp_path, source, installed)).findings() == []


@pytest.mark.parametrize(
    "source",
    [
        pytest.param(calling("_ZN5caffe4failEv"), id="nobody's namespace"),
        pytest.param(calling("_ZN9__gnu_cxx4failEv"), id="the runtime's namespace"),
        pytest.param(calling("_ZN99c10"), id="not a mangled name"),
        pytest.param(calling(OLD_ABI) + defining("_ZN3c103ownEv"), id="its own namespace"),
    ],
)
def test_what_torch_is_not_blamed_for(wheelseal, tmp_path, source):
    installed = c10(OTHER, "_ZN9__gnu_cxx5otherEv")
    report = wheelseal.check(*with_torch(tmp_path, source, installed), status=1)
    assert (
        report.finding("symbol-missing")["message"]
        == "the binary needs 1 symbol that nothing defines"
    )


@pytest.mark.parametrize(("other", "status"), [("libextra.so", 0), ("libcudart.so.12", 1)])
def test_a_library_that_was_not_examined_might_have_it(wheelseal, tmp_path, other, status):
    arguments = with_torch(tmp_path, calling(OLD_ABI), c10(OTHER), needs=[HOST.library(other)])
    report = wheelseal.check(*arguments, "--exclude", other, status=status)
    assert len(report.findings()) == status


def test_an_older_library_lacks_the_version(wheelseal, tmp_path):
    """As when libcusparse meets an older nvJitLink."""
    new = HOST.library("libjit.so.12", versions="V12_4 { jit; };")
    old = HOST.library("libjit.so.12", versions="V12_1 { jit; };")
    sparse = HOST.library("libsparse.so", needs=[new], rpath="$ORIGIN")
    members = {"demo/libsparse.so": sparse, "demo/libjit.so.12": old}
    finding = wheelseal.check(wheel_of(tmp_path, members)).finding("symbol-missing")
    assert (finding["severity"], finding["details"][0]) == ("warning", "jit@V12_4")


@pytest.mark.parametrize("folders", ["good bad", "bad good", "good other bad bad"])
def test_a_library_is_judged_for_each_module_that_loads_it(wheelseal, tmp_path, folders):
    leaves = {"good": defining("leaf"), "other": defining("leaf", "more"), "bad": defining("more")}
    members = {f"demo/{at}/libleaf.so": HOST.library("libleaf.so", it) for at, it in leaves.items()}
    source = calling("leaf").replace("value", "middle")
    middle = HOST.library("libmiddle.so", source, needs=[members["demo/good/libleaf.so"]])
    members["demo/libmiddle.so"] = middle
    for index, folder in enumerate(folders.split()):
        path = f"$ORIGIN:$ORIGIN/{folder}"
        members[f"demo/m{index}.abi3.so"] = HOST.extension(f"m{index}", needs=[middle], rpath=path)
    finding = wheelseal.check(wheel_of(tmp_path, members)).finding("symbol-missing")
    assert (finding["member"], finding["details"][0]) == ("demo/libmiddle.so", "leaf")


def test_musl_does_not_check_versions(wheelseal, tmp_path):
    new = MUSL.library("libjit.so.12", versions="V12_4 { jit; };")
    old = MUSL.library("libjit.so.12", versions="V12_1 { jit; };")
    module = MUSL.extension("_core", needs=[new], rpath="$ORIGIN")
    path = module_wheel(tmp_path, module, old, platform=f"musllinux_1_2_{HOST.arch}")
    try_load(Wheel(path).unpack(tmp_path / "site") / MODULE, target=MUSL, status=0)
    assert wheelseal.check(path).findings() == []


def test_forbidden_symbols_are_counted_and_imports_are_not(wheelseal, tmp_path):
    source = defining(*(f"spdlog_{letter}" for letter in "gfedcba")) + calling("spdlog_theirs")
    path = module_wheel(tmp_path, HOST.extension("_core", source))
    report = wheelseal.check(path, "--forbid-symbol", "spdlog_*", status=1)
    finding = report.finding("symbol-forbidden")
    assert "exports 7 symbols" in finding["message"]
    assert finding["details"] == [*(f"spdlog_{letter}" for letter in "abcde"), "and 2 more"]
