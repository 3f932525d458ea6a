"""A wheel is only data: its names lead nowhere on disk, and nothing in it is run."""

import os
from pathlib import Path

import pytest

from faults.tracing import trace
from support.compilers import AARCH64, HOST, S390X, place
from support.wheels import Wheel, make_wheel

pytestmark = pytest.mark.full

WANTED = "libwanted.so"


@pytest.mark.parametrize("command", ["check", "show", "reseal", "repair"])
def test_no_member_name_reaches_the_system(tmp_path, command):
    base = HOST.library("libbase.so.1")
    names = ["demo/MARK.py", "demo/$(MARK);`MARK`", "../MARK", f"{tmp_path}/MARK"]
    members = dict.fromkeys(names, "") | {"demo/MARK.abi3.so": HOST.extension("MARK", needs=[base])}
    arguments = [command, make_wheel(tmp_path, members), "--ignore", "zip-path"]
    arguments += ["--ldpaths", place(tmp_path / "lib", base)] * (command == "repair")
    status = 1 if command == "check" else 0
    options = "--follow-forks", f"--env=PATH={tmp_path}"
    calls = trace(tmp_path, arguments, *options, calls="%file", status=status).calls
    assert [call for call in calls if "MARK" in call.line] == []
    started = {Path(call.line.split('"')[1]).name for call in calls if call.name == "execve"}
    assert started - ({"rpm"} if command == "repair" else set()) == {"wheelseal"}


def test_strip_and_rpm_are_started_without_a_fork(tmp_path):
    base = HOST.library("libbase.so.1")
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core", needs=[base])})
    place(tmp_path / "root/opt", base)
    (tmp_path / "root/var/lib/rpm").mkdir(parents=True)
    arguments = ["repair", path, "--strip", "--sysroot=root", "--ldpaths=root/opt"]
    calls = trace(tmp_path, arguments, calls="/^(clone3?|fork)$").calls
    assert len(calls) >= 3
    assert [call for call in calls if "CLONE_VFORK" not in call.line] == []


def copy_of(make):
    return lambda path: path.write_bytes(make().read_bytes())


STRANGER = S390X if HOST.arch == AARCH64.arch else AARCH64
NOT_LIBRARIES = {
    "text": lambda path: path.write_text("private"),
    "pipe": os.mkfifo,
    "folder": os.mkdir,
    "program": copy_of(lambda: HOST.program("tool", flags=["-no-pie"])),
    "position-independent program": copy_of(lambda: HOST.program("tool", flags=["-pie"])),
    "object file": copy_of(lambda: HOST.compile("a.o", "int a;", flags=["-c"])),
    "library for another machine": copy_of(lambda: STRANGER.library("libbase.so.1")),
}


@pytest.fixture(params=["by its path", "by a search path"])
def needy(request, tmp_path):
    """A wheel that needs private/libwanted.so in the working directory."""
    (tmp_path / "private").mkdir()
    folder = "/proc/self/cwd/private"
    is_path = request.param == "by its path"
    need = HOST.library("libbase.so", soname=f"{folder}/{WANTED}" if is_path else WANTED)
    module = HOST.extension("_core", needs=[need], rpath=None if is_path else folder)
    return make_wheel(tmp_path, {"demo/_core.abi3.so": module})


def test_a_need_bundles_a_library(wheelseal, needy, tmp_path):
    copy_of(lambda: HOST.library("libbase.so", soname=WANTED))(tmp_path / "private" / WANTED)
    assert Wheel(wheelseal.repair(needy).output).matching("demo.libs/libwanted*")


@pytest.mark.parametrize("kind", NOT_LIBRARIES)
def test_a_need_bundles_nothing_else(wheelseal, needy, tmp_path, kind):
    NOT_LIBRARIES[kind](tmp_path / "private" / WANTED)
    assert WANTED in str(wheelseal.repair(needy, status=1))
    assert not (tmp_path / "wheelhouse").exists()
