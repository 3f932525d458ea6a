"""The progress bar. A strip program that sleeps stands for long work."""

import contextlib
import os
import pty
import subprocess

import pytest

from support.compilers import HOST
from support.programs import WHEELSEAL, environment
from support.wheels import make_wheel

ERASE = b"\r\x1b[K"


@pytest.fixture
def slow_repair(tmp_path):
    strip = tmp_path / "slow-strip"
    strip.write_text('#!/bin/sh\nsleep 0.6\nexec strip "$@"\n')
    strip.chmod(0o755)
    wheel = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core")})
    return ["repair", wheel, "-w", tmp_path / "out", "--strip", "--strip-program", strip]


def on_terminal(words, **variables):
    screen, terminal = pty.openpty()
    env = environment({"TERM": "xterm", "CI": ""} | variables)
    subprocess.run(
        [WHEELSEAL, *words], env=env, stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    os.close(terminal)
    shown = b""
    with contextlib.suppress(OSError):  # how a terminal says that it has no more
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    return shown


def test_long_work_draws_a_bar_and_erases_it(slow_repair):
    shown = on_terminal(slow_repair)
    assert b"% of " in shown
    assert shown.endswith(ERASE)
    assert b"\n" not in shown


def test_never_in_a_log(wheelseal, slow_repair):
    assert wheelseal(*slow_repair, env={"TERM": "xterm", "CI": ""}).stderr == ""
    assert on_terminal(slow_repair, CI="true") == b""
