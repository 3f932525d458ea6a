"""A member is judged by what it holds, whatever it is called."""

import pytest

from support.compilers import HOST
from support.programs import run
from support.wheels import make_wheel


def test_debug_information_is_found_by_magic_number_and_sections(wheelseal, tmp_path):
    members = {
        "demo/disguised.dat": HOST.library("libdebug.so", flags=["-g"]),
        "demo/libsymbols.so": HOST.library("libsymbols.so"),
        "demo/libstripped.so": HOST.library("libstripped.so", flags=["-g", "-s"]),
        "demo/libscript.so": "INPUT(libsymbols.so) /* .debug_info */",
    }
    report = wheelseal.check(make_wheel(tmp_path, members))
    assert report.finding("debug-info")["member"] == "demo/disguised.dat"


@pytest.mark.full
def test_a_mach_o_file_with_symbols_is_not_taken_for_debug_information(wheelseal, tmp_path):
    (tmp_path / "value.s").write_text(".globl _value\n_value:\nlocal:\n ret\n")
    module = tmp_path / "_core.abi3.so"
    run("llvm-mc", "-triple=arm64-apple-macos", "-filetype=obj", "-o", module, tmp_path / "value.s")
    assert module.read_bytes().startswith(b"\xcf\xfa\xed\xfe")
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": module}, platform="macosx_11_0_arm64")
    assert wheelseal.check(path, status=1).rules() == {"module-invalid"}  # it is not linked


def test_a_static_archive_counts_towards_the_budget(wheelseal, tmp_path):
    part = HOST.compile("part.o", "const char table[100000] = {1};", flags=["-c"])
    run("ar", "rc", tmp_path / "libstatic.a", part)
    path = make_wheel(tmp_path, {"demo/libstatic.a": tmp_path / "libstatic.a"})
    report = wheelseal.check(path, "--max-unpacked-size", "100KB", status=1)
    assert "demo/libstatic.a" in str(report.finding("size-unpacked"))
