"""Nowhere to write: a full disk, a folder that is read-only, a reader that has gone."""

import os
import subprocess

import pytest

from support.compilers import HOST
from support.programs import WHEELSEAL, run
from support.wheels import make_wheel

pytestmark = pytest.mark.full

OWN_MOUNTS = "unshare", "--map-root-user", "--mount"


def with_small_disk(folder, *arguments, **options):
    """Runs wheelseal with 64 KiB mounted on `folder`, and lists what is left there on stdout."""
    if run(*OWN_MOUNTS, "true", status=None).returncode != 0:
        pytest.skip("no mount namespace is allowed here; a full disk is tried only by file size")
    folder.mkdir(exist_ok=True)
    script = 'mount -t tmpfs -o size=64k none "$0" && "$@" >&2; status=$?; ls -A "$0"; exit $status'
    return run(*OWN_MOUNTS, "sh", "-c", script, folder, WHEELSEAL, *arguments, status=2, **options)


def test_the_output_disk_is_full(scene):
    process = with_small_disk(scene.folder / "wheelhouse", *scene.arguments, cwd=scene.folder)
    assert f"cannot write wheelhouse/{scene.input.name}: No space left" in process.stderr
    assert (process.stdout, scene.files()) == ("", scene.before)


@pytest.fixture
def large(tmp_path):
    """Its library is too large to be examined in memory."""
    library = HOST.library("libbase.so.1").read_bytes() + bytes(9 << 20)
    return make_wheel(tmp_path, {"demo/libbase.so.1": library})


def test_the_temporary_disk_is_full(large, tmp_path):
    arguments = "repair", large, "--temp-dir", "temp"
    process = with_small_disk(tmp_path / "temp", *arguments, cwd=tmp_path)
    assert "temporary file in temp (TMPDIR): No space left" in process.stderr
    assert process.stdout == ""
    assert not (tmp_path / "wheelhouse").exists()


@pytest.mark.parametrize("strip", ["strip", "llvm-strip"])
def test_the_temporary_disk_fills_while_strip_runs(tmp_path, strip):
    """The disk has room for the scanned copy and for the input of strip, but not for its output."""
    module = HOST.extension("_core", "int value(void) { return 1; } char bulk[11000] = {1};")
    wheel = make_wheel(tmp_path, {"demo/_core.abi3.so": module})
    arguments = "repair", wheel, "--strip", "--strip-program", strip
    temp = tmp_path / "temp"
    process = with_small_disk(temp, *arguments, cwd=tmp_path, env={"TMPDIR": temp})
    assert f"{strip} failed" in process.stderr
    assert "No space left" in process.stderr
    assert process.stdout == ""


def test_the_temporary_folder_is_absent(wheelseal, large):
    assert "absent (TMPDIR)" in wheelseal.check(large, "--temp-dir=absent", status=2)["error"]
    assert wheelseal.check(large, env={"TMPDIR": "absent"})["status"] == 0


def test_files_may_not_grow(each_scene):
    words = "prlimit", "--fsize=100000", WHEELSEAL, *each_scene.arguments
    assert "File too large" in run(*words, cwd=each_scene.folder, status=2).stderr
    assert each_scene.files() == each_scene.before


@pytest.mark.parametrize("mode", [0o555, 0o333], ids=["read-only", "write-only"])
def test_a_folder_that_lacks_a_permission(each_scene, mode):
    powers = "-dac_override,-dac_read_search"
    as_anyone = ["setpriv", f"--bounding-set={powers}", f"--inh-caps={powers}"] * (os.getuid() == 0)
    folders = [each_scene.folder, *each_scene.folder.iterdir()]
    for folder in folders:
        folder.chmod(mode)
    process = run(*as_anyone, WHEELSEAL, *each_scene.arguments, cwd=each_scene.folder, status=2)
    for folder in folders:
        folder.chmod(0o755)
    assert "Permission denied" in process.stderr
    assert each_scene.files() == each_scene.before


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-", "<&- >&- 2>&-"])
@pytest.mark.parametrize("form", ["text", "json"])
def test_a_report_that_cannot_be_written(scene, redirection, form):
    words = "sh", "-c", f'"$@" {redirection}', "sh", WHEELSEAL, *scene.arguments, "--format", form
    run(*words, cwd=scene.folder, status=2)
    assert scene.files() in scene.safe_states


def test_a_reader_that_has_gone(scene):
    with subprocess.Popen(["true"], stdin=subprocess.PIPE) as reader:
        reader.wait()
        process = run(WHEELSEAL, *scene.arguments, cwd=scene.folder, stdout=reader.stdin, status=2)
    assert "Broken pipe" in process.stderr
    assert scene.files() == scene.after
