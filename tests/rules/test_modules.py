"""Extension modules that Python would not import, and metadata that installers would not read."""

import sys

import pytest

from rules.specimens import INFO, VALUE, wheel_of
from support.compilers import AARCH64, HOST
from support.programs import run
from support.wheels import make_wheel

SUFFIX = f"cpython-311-{HOST.arch}-linux-gnu.so"
LATIN_1 = b"Metadata-Version: 2.1\nName: demo\nVersion: 1.0\nAuthor: \xe9\n"


def cp311_wheel(folder, members):
    return wheel_of(folder, members, python="cp311", abi="cp311")


@pytest.mark.parametrize(
    ("suffix", "compiler"), [(SUFFIX.replace("311", "310"), HOST), (SUFFIX, AARCH64)]
)
def test_a_namesake_in_another_package_is_no_excuse(wheelseal, tmp_path, suffix, compiler):
    members = {
        f"demo/a/_m.{SUFFIX}": HOST.extension("_m"),
        f"demo/b/_m.{suffix}": compiler.extension("_m", VALUE),
    }
    (finding,) = wheelseal.check(cp311_wheel(tmp_path, members)).findings("tag-mismatch", "warning")
    assert finding["member"] == f"demo/b/_m.{suffix}"


def test_builds_of_one_module_may_lie_side_by_side(wheelseal, tmp_path):
    members = {f"demo/_m.{SUFFIX}": HOST.extension("_m"), "demo/_m.cpython-311-darwin.so": "Mach-O"}
    assert wheelseal.check(cp311_wheel(tmp_path, members)).rules() == set()


@pytest.mark.parametrize("content", ["", "version https://git-lfs.github.com/spec/v1\n", "MZ"])
def test_a_module_that_is_no_library(wheelseal, tmp_path, content):
    report = wheelseal.check(cp311_wheel(tmp_path, {f"demo/_m.{SUFFIX}": content}), status=1)
    assert "not an ELF shared library" in report.finding("module-invalid")["message"]


@pytest.mark.parametrize(
    "suffix",
    [
        SUFFIX.replace("gnu", "musl"),
        "cpython-311-darwin.so",
        "pypy310-pp73-x86_64-linux-gnu.so",
        "cp311-win_amd64.so",
        "cp311-win_amd64.pyd",
        "pyd",
        "dylib",
    ],
)
def test_a_suffix_of_another_python(wheelseal, tmp_path, suffix):
    path = cp311_wheel(tmp_path, {f"demo/_m.{suffix}": HOST.extension("_m")})
    assert suffix in wheelseal.check(path, status=1).finding("tag-mismatch")["message"]


@pytest.mark.parametrize("name", ["demo/_m.dylib", "demo/libother.dylib", "demo/a/_m.avx2.so"])
def test_a_file_that_the_package_loads_itself_may_have_any_suffix(wheelseal, tmp_path, name):
    members = {f"demo/_m.{SUFFIX}": HOST.extension("_m"), name: HOST.extension("_m", VALUE)}
    assert not wheelseal.check(cp311_wheel(tmp_path, members)).findings("tag-mismatch")


@pytest.mark.parametrize(("tag", "status"), [("manylinux_2_28_amd64", 1), ("linux_mips64", 0)])
def test_a_linux_tag_of_an_unknown_machine(wheelseal, tmp_path, tag, status):
    report = wheelseal.check(wheel_of(tmp_path, platform=tag), status=status)
    assert tag in report.finding("tag-mismatch")["message"]


@pytest.mark.parametrize(
    ("option", "rule"),
    [
        ("--forbid-lib=libfoo", "lib-forbidden"),
        ("--forbid-symbol=foo", "symbol-forbidden"),
        ("--require-dynamic=libcudnn", "link-required"),
        ("--cuda-arch=9.0", "cuda-arch"),
    ],
)
def test_a_gate_that_cannot_be_applied_says_so(wheelseal, tmp_path, option, rule):
    pure = make_wheel(tmp_path, {"demo/libfoo.so": HOST.library("libfoo.so")}, platform="any")
    assert wheelseal.check(pure, option).findings(rule, "warning")
    assert wheelseal.check(wheel_of(tmp_path, platform="freebsd_14_amd64"), option).findings(
        rule, "note"
    )


@pytest.mark.parametrize(
    ("members", "rule"),
    [
        ({f"{INFO}/entry_points.txt": "[console_scripts]\nfoo = demo\n"}, "metadata-format"),
        (
            {f"{INFO}/METADATA": LATIN_1},
            "metadata-format",
        ),
        ({f"demo/{'a' * 256}": ""}, "zip-path"),
    ],
    ids=["script", "latin-1", "long name"],
)
def test_what_pip_refuses_is_an_error(wheelseal, tmp_path, members, rule):
    path = make_wheel(tmp_path, members, python="py3", abi="none", platform="any")
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--target", tmp_path / "site"]
    assert run(*pip, path, status=None).returncode != 0
    assert wheelseal.check(path, status=1).rules() == {rule}


def test_the_spelling_of_a_requirement_is_no_mismatch(wheelseal, tmp_path):
    first = wheel_of(
        tmp_path, platform="win_amd64", requires=["Foo_Bar[b,a] (>=1,<2); os_name=='nt'"]
    )
    second = wheel_of(tmp_path, requires=['foo-bar[a, b]<2,>=1 ; os_name == "nt"'])
    assert wheelseal.reports("check", first, second)[-1].rules() == set()


def test_a_missing_library_that_is_there_as_text(wheelseal, tmp_path):
    module = HOST.extension("_m", VALUE, needs=[HOST.library("libfoo.so.1")], rpath="$ORIGIN")
    path = cp311_wheel(tmp_path, {f"demo/_m.{SUFFIX}": module, "demo/libfoo.so.1": "libfoo.so.1.2"})
    details = wheelseal.check(path, status=1).finding("lib-missing")["details"]
    assert "demo/libfoo.so.1 has that name, but is not an ELF file" in details


def test_a_hash_between_dots_is_a_hash(wheelseal, tmp_path):
    members = {
        "demo.libs/libpng16.7f72a3c5.so.16": HOST.library("libpng16.7f72a3c5.so.16"),
        "demo.libs/libpng16.c1f10a41.so.16": HOST.library("libpng16.c1f10a41.so.16"),
    }
    assert "lib-duplicate" in wheelseal.check(wheel_of(tmp_path, members)).rules()


def test_a_companion_for_another_machine_is_refused(wheelseal, tmp_path):
    other = wheel_of(tmp_path, name="other", platform="manylinux_2_28_s390x")
    result = wheelseal("check", wheel_of(tmp_path), "--with", other, status=2)
    assert f"it is for s390x, and the wheel is for {HOST.arch}" in result.stderr


def test_a_python_and_an_abi_of_different_versions(wheelseal, tmp_path):
    report = wheelseal.check(wheel_of(tmp_path, python="cp312", abi="cp311"), status=1)
    assert "no Python accepts cp312" in report.finding("tag-mismatch")["message"]
