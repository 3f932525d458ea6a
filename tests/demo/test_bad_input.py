"""Bad input gets one message that names the file and the cause. It is not touched, and no output
is left."""

import re

import pytest

from support.compilers import AARCH64, HOST, place
from support.wheels import make_wheel, write_zip

NAME = "demo-1.0-cp39-abi3-linux_aarch64.whl"
MODULE = "demo/_core.abi3.so"


def wheel_of(folder, module):
    return make_wheel(folder, {MODULE: module}, platform=AARCH64.platform)


def needy_wheel(folder):
    return wheel_of(folder, AARCH64.extension("_core", needs=[AARCH64.library("libblas.so.3")]))


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def rejected(wheelseal, tmp_path):
    """Runs a command that must fail and change nothing, and returns all that it says."""

    def run(*arguments, status):
        before = snapshot(tmp_path)
        process = wheelseal(*arguments, status=status)
        assert snapshot(tmp_path) == before
        assert not (tmp_path / "wheelhouse").exists()
        assert NAME in process.stdout + process.stderr
        return process.stderr if status == 2 else process.stdout + process.stderr

    return run


def not_a_zip(folder):
    (folder / NAME).write_text("<html>404 Not Found</html>\n")


def empty(folder):
    (folder / NAME).touch()


def truncated(folder):
    wheel = needy_wheel(folder)
    wheel.write_bytes(wheel.read_bytes()[:-300])


def without_dist_info(folder):
    write_zip(folder / NAME, {"demo/__init__.py": ""})


def absent(folder):
    pass


@pytest.mark.parametrize("command", ["repair", "check", "reseal"])
@pytest.mark.parametrize(
    ("prepare", "cause"),
    [
        (not_a_zip, "not a ZIP"),
        (empty, "empty"),
        (truncated, "truncated|cut short"),
        (without_dist_info, r"\.dist-info"),
        (absent, "No such file"),
    ],
)
def test_what_is_no_wheel(rejected, tmp_path, command, prepare, cause):
    prepare(tmp_path)
    (message,) = rejected(command, NAME, status=2).splitlines()
    assert NAME in message
    assert re.search(cause, message)


def test_a_broken_elf_file(rejected, tmp_path):
    wheel_of(tmp_path, AARCH64.extension("_core").read_bytes()[:700])
    message = rejected("repair", NAME, status=2)
    assert MODULE in message


def test_a_library_that_cannot_be_found(rejected, tmp_path):
    needy_wheel(tmp_path)
    message = rejected("repair", NAME, status=1)
    for part in MODULE, "libblas.so.3", "--library-path":
        assert part in message


def test_a_library_for_the_wrong_machine_on_the_path(rejected, tmp_path):
    needy_wheel(tmp_path)
    place(tmp_path / "libs", HOST.library("libblas.so.3"))
    message = rejected("repair", NAME, "--ldpaths", "libs", status=1)
    for part in "libs/libblas.so.3", HOST.arch, "aarch64":
        assert part in message


@pytest.mark.parametrize("option", ["--replace=libblas=", "--add-lib="])
def test_a_named_library_for_the_wrong_machine(rejected, tmp_path, option):
    needy_wheel(tmp_path)
    place(tmp_path / "libs", HOST.library("libblas.so.3"))
    message = rejected("repair", NAME, f"{option}libs/libblas.so.3", status=2)
    for part in "libs/libblas.so.3", HOST.arch, "aarch64":
        assert part in message


def test_a_replacement_that_does_not_exist(rejected, tmp_path):
    needy_wheel(tmp_path)
    assert "libs/typo.so" in rejected("repair", NAME, "--replace=libblas=libs/typo.so", status=2)
