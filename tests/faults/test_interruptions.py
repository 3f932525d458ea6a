"""A signal or an I/O error at each system call that changes anything on disk."""

import signal

import pytest

from faults.tracing import trace

pytestmark = pytest.mark.full


def disturbed_runs(scene, how, spared=()):
    calls = trace(scene.folder, scene.arguments).calls
    assert {"pwrite64", "fsync", "linkat"} <= {call.name for call in calls}
    for call in (call for call in calls if call.name not in spared):
        scene.reset()
        yield call, trace(scene.folder, scene.arguments, call.disturbed(how), status=None)


def without_hidden(files):
    return {path: data for path, data in files.items() if not path.match(".wheelseal-*.tmp")}


def test_kill(each_scene):
    """The output has a hidden name only just before it replaces a file."""
    for call, process in disturbed_runs(each_scene, "signal=KILL"):
        assert process.returncode == -signal.SIGKILL
        files = each_scene.files()
        if call.name.startswith("rename"):
            files = without_hidden(files)
        assert files in each_scene.safe_states, call


def test_no_process_is_started(each_scene):
    calls = trace(each_scene.folder, each_scene.arguments, calls="%process").calls
    assert [call.name for call in calls] == ["execve", "exit_group"]


@pytest.mark.parametrize("each_scene", ["in place"], indirect=True)
def test_interrupt(each_scene):
    for call, process in disturbed_runs(each_scene, "signal=INT", spared=["exit_group"]):
        assert process.returncode == -signal.SIGINT
        assert each_scene.files() in each_scene.safe_states, call


@pytest.mark.parametrize("each_scene", ["new folder", "in place"], indirect=True)
def test_an_io_error_is_never_a_success(each_scene):
    """Making a folder is tried twice, so one failure of that is no fault."""
    for call, process in disturbed_runs(each_scene, "error=EIO", spared=["mkdir", "exit_group"]):
        assert process.returncode == 2, call
        assert "Input/output error" in process.stderr, call
        assert each_scene.files() in each_scene.safe_states, call


def test_a_failed_read_is_never_a_success(scene):
    calls = trace(scene.folder, scene.arguments, calls="pread64").calls
    reads = [call for call in calls if str(scene.folder) in call.line]
    assert len(reads) > 20
    for call in reads[::5]:
        scene.reset()
        option = call.disturbed("error=EIO")
        process = trace(scene.folder, scene.arguments, option, calls="pread64", status=2)
        assert "Input/output error" in process.stderr, call
        assert scene.files() == scene.before, call


def test_the_file_and_its_folder_are_synced_before_success_is_reported(each_scene):
    calls = trace(each_scene.folder, each_scene.arguments).calls
    (output,) = (path for path, data in each_scene.after.items() if data != each_scene.original)

    def last(*fragments):
        return max(n for n, call in enumerate(calls) if all(f in call.line for f in fragments))

    steps = [
        last("pwrite64(", f"<{output.parent}/#"),
        last("fsync(", f"<{output.parent}/#"),
        last(f'/{output.name}"', "= 0"),
        last("fsync(", f"<{output.parent}>"),
        *([last("fsync(", f"<{each_scene.folder}>")] if each_scene.mode == "new folder" else []),
        next(n for n, call in enumerate(calls) if call.line.startswith("write(1<")),
    ]
    assert steps == sorted(steps)


@pytest.mark.parametrize("how", ["signal=KILL", "error=ENOSPC"])
def test_a_file_system_without_nameless_files(scene, how):
    opens = trace(scene.folder, scene.arguments, calls="openat").calls
    (nameless,) = (call for call in opens if "O_TMPFILE" in call.line and "wheelhouse" in call.line)
    options = [nameless.disturbed("error=EOPNOTSUPP")]
    scene.reset()
    trace(scene.folder, scene.arguments, *options, calls="openat")
    assert scene.files() == scene.after

    scene.reset()
    options.append(f"--inject=fsync:{how}:when=1")
    assert trace(
        scene.folder, scene.arguments, *options, calls="openat,fsync", status=None
    ).returncode
    assert (without_hidden(scene.files()) if "KILL" in how else scene.files()) == scene.before
