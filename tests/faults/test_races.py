"""Another process acts while wheelseal is held at a chosen system call."""

import os
import re
import subprocess
import time
from pathlib import Path

import pytest

from faults.tracing import stopped, trace
from support.compilers import HOST, place
from support.programs import WHEELSEAL, environment
from support.wheels import Wheel, make_wheel

pytestmark = pytest.mark.full


def overwrite(path):
    """Leaves the size and the time of modification as they were."""
    status = path.stat()
    with path.open("r+b") as file:
        file.seek(1000)
        file.write(b"other bytes")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def truncate(path):
    os.truncate(path, 1000)


def replace(path):
    path.with_suffix(".new").write_bytes(path.read_bytes())
    path.with_suffix(".new").replace(path)


def assert_change_is_noticed(folder, arguments, source, change):
    calls = trace(folder, [*arguments, "-w", "trial"], calls="pread64").calls
    reads = [call for call in calls if f"<{source}>" in call.line]
    original = source.read_bytes()
    for call in reads[0], reads[len(reads) // 2], reads[-1]:
        source.write_bytes(original)
        with stopped(folder, arguments, call) as process:
            change(source)
        if process.returncode == 0:  # all of it had been read, from the file that was replaced
            assert (change, call) == (replace, reads[-1])
            continue
        assert process.returncode == 2, process.message
        assert f"{source.name} changed while it was being read" in process.message
        assert not (folder / "wheelhouse").exists()


@pytest.mark.parametrize("change", [overwrite, truncate, replace])
def test_the_wheel_changes(scene, change):
    assert_change_is_noticed(scene.folder, scene.arguments, scene.input, change)


def test_a_file_of_a_folder_changes(scene):
    folder = Wheel(scene.input).unpack(scene.folder / "unpacked")
    assert_change_is_noticed(scene.folder, ["reseal", folder], folder / "demo/noise", overwrite)


def test_a_library_changes(tmp_path):
    base = HOST.library("libbase.so.1")
    path = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core", needs=[base])})
    folder = place(tmp_path / "lib", base)
    arguments = ["repair", path, "--ldpaths", folder]
    assert_change_is_noticed(tmp_path, arguments, folder / base.name, overwrite)


def test_two_runs_write_one_name(scene, wheelseal):
    rival = [*scene.arguments, "--remove", "demo/text"]
    output = scene.folder / "wheelhouse" / scene.input.name
    wheelseal(*rival, cwd=scene.folder)
    rivals = scene.files()
    scene.reset()
    has_its_name = False
    for call in trace(scene.folder, scene.arguments, calls="/^(mkdir(at)?|fsync|linkat)$").calls:
        has_its_name |= call.name == "linkat"
        scene.reset()
        with stopped(scene.folder, scene.arguments, call) as process:
            assert output.exists() == has_its_name
            wheelseal(*rival, cwd=scene.folder)
        assert process.returncode == 0, process.message
        assert scene.files() == (rivals if has_its_name else scene.after), call


@pytest.mark.parametrize("each_scene", ["in place", "in place, renamed"], indirect=True)
def test_a_new_build_lands_on_the_input_while_the_output_is_synced(each_scene):
    calls = trace(each_scene.folder, each_scene.arguments).calls
    syncs = [call for call in calls if call.name == "fsync"]
    assert len(syncs) == 2 + ("renamed" in each_scene.mode)
    for call in syncs[:-1]:
        each_scene.reset()
        with stopped(each_scene.folder, each_scene.arguments, call) as process:
            each_scene.input.write_text("a new build")
        assert process.returncode == 2
        assert "changed while it was being read" in process.message
        assert each_scene.input.read_text() == "a new build"


@pytest.mark.parametrize("each_scene", ["in place", "in place, renamed"], indirect=True)
def test_a_rival_in_place_run_waits_for_the_last_check_and_fails(each_scene):
    link = next(c for c in trace(each_scene.folder, each_scene.arguments).calls if "link" in c.name)
    each_scene.reset()
    words = [WHEELSEAL, "reseal", "--in-place", "--remove=demo/text", each_scene.input]
    with stopped(each_scene.folder, each_scene.arguments, link) as process:
        rival = subprocess.Popen(words, env=environment({}), stderr=subprocess.DEVNULL)
        while not re.search(rf"-> FLOCK +\w+ +WRITE {rival.pid} ", Path("/proc/locks").read_text()):
            assert rival.poll() is None
            time.sleep(0.005)
    assert (process.returncode, rival.wait()) == (0, 2)
    assert each_scene.files() == each_scene.after
