"""Runs wheelseal under strace, which lists its system calls and can disturb any one of them."""

import contextlib
import os
import re
import signal
import subprocess
import tempfile
import time
from collections import Counter, namedtuple
from pathlib import Path

from support.programs import WHEELSEAL, environment, run

CHANGES = "/^(write|pwrite64|fsync|link(at)?|rename(at2?)?|unlink(at)?|mkdir(at)?|exit_group)$"
TRACED = {"ASAN_OPTIONS": "exitcode=99:detect_leaks=0"}  # the leak check is a tracer itself


class Call(namedtuple("Call", "name number line")):
    """`number` counts the calls of one name."""

    def disturbed(self, how):
        """The option that does it: `how` is "signal=KILL" or "error=EIO"."""
        return f"--inject={self.name}:{how}:when={self.number}"


def command(log, options, arguments):
    return "strace", "-yqq", "-s200", "-o", log, *options, WHEELSEAL, *arguments, "-j1"


def trace(folder, arguments, *options, calls=CHANGES, status=0):
    """Returns the finished process, with its `calls`."""
    with tempfile.NamedTemporaryFile("r") as log:
        words = command(log.name, [f"--trace={calls}", *options], arguments)
        process = run(*words, cwd=folder, env=TRACED, status=status)
        counts, process.calls = Counter(), []
        for line, name in re.findall(r"^\d* *((\w+)\(.*)", log.read(), re.MULTILINE):
            counts[name] += 1
            process.calls.append(Call(name, counts[name], line))
    return process


@contextlib.contextmanager
def stopped(folder, arguments, call):
    """Holds wheelseal just after `call`. Then the process finishes, and gets its `message`."""
    with tempfile.NamedTemporaryFile() as log:
        options = "-D", f"--trace={call.name}", call.disturbed("signal=STOP")
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        words = command(log.name, options, arguments)
        place = {"cwd": folder, "env": environment(TRACED), "start_new_session": True}
        with subprocess.Popen(words, **place, **pipes) as process:
            while "stopped by SIGSTOP" not in Path(log.name).read_text():
                assert process.poll() is None, process.stdout.read()
                time.sleep(0.005)
            try:
                yield process
            finally:
                os.kill(process.pid, signal.SIGCONT)
                process.message = process.stdout.read()
