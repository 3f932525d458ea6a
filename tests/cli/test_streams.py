"""Standard output and standard error, when they are terminals and when they fail."""

import os
import pty
import resource
from pathlib import Path

import pytest

from support.wheels import Wheel, tamper

FAILED_WRITE = "wheelseal: cannot write to standard output: "


def test_a_full_disk(wheelseal, wheel):
    with Path("/dev/full").open("w") as full:
        process = wheelseal("check", wheel, wheel, stdout=full, status=2)
    assert process.stderr == FAILED_WRITE + "No space left on device\n"


def test_a_pipe_that_nobody_reads(wheelseal):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        assert wheelseal("rules", stdout=pipe, status=2).stderr == FAILED_WRITE + "Broken pipe\n"


def test_a_limit_on_file_size(wheelseal, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    with (tmp_path / "help.txt").open("w") as file:
        process = wheelseal("--help", stdout=file, preexec_fn=limit, status=2)
    assert process.stderr == FAILED_WRITE + "File too large\n"


def test_a_closed_stream_does_not_end_up_in_a_wheel(wheelseal, wheel, tmp_path):
    process = wheelseal("reseal", wheel, preexec_fn=lambda: os.close(1), status=2)
    assert process.stderr == FAILED_WRITE + "Bad file descriptor\n"
    assert Wheel(tmp_path / "wheelhouse" / wheel.name).keys() == Wheel(wheel).keys()


@pytest.mark.parametrize(
    ("flags", "env", "has_color"),
    [
        ([], {}, True),
        ([], {"NO_COLOR": "1"}, False),
        ([], {"NO_COLOR": ""}, True),
        ([], {"TERM": "dumb"}, False),
        (["--color", "never"], {}, False),
        (["--color", "always"], {"NO_COLOR": "1"}, True),
    ],
)
def test_color_on_a_terminal(wheelseal, wheel, flags, env, has_color):
    tamper(wheel, {"demo.py": "changed"})
    screen, terminal = pty.openpty()
    wheelseal("check", wheel, *flags, stdout=terminal, env={"TERM": "xterm"} | env, status=1)
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb") as file:
        while b"record-stale" not in shown:
            shown += file.readline()
    assert (b"\x1b[" in shown) == has_color


def test_no_color_in_a_pipe(wheelseal, wheel):
    process = wheelseal("check", tamper(wheel, {"demo.py": "changed"}), status=1)
    assert "record-stale" in process.stdout
    assert "\x1b" not in process.stdout + process.stderr
