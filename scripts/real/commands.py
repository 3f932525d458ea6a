"""Runs commands, and ends the script at the first claim that does not hold."""

import os
import shlex
import subprocess
import sys
from collections.abc import Container
from pathlib import Path

Word = str | Path
Process = subprocess.CompletedProcess[str]


def expect(holds: object, claim: str) -> None:
    if not holds:
        sys.exit(f"FAILED: it is not true that {claim}")


def confirm(holds: object, claim: str) -> None:
    """Like `expect`, but also tells of success."""
    expect(holds, claim)
    print(f"ok: {claim}", flush=True)


def attempt(*command: Word, env: dict[str, str] | None = None, cwd: Path | None = None) -> Process:
    """The command may fail. `env` is added to the environment."""
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        encoding="utf-8",
        errors="replace",
        check=False,
    )


def run(
    *command: Word,
    statuses: Container[int] = (0,),
    env: dict[str, str] | None = None,
    cwd: Path | None = None,
) -> Process:
    process = attempt(*command, env=env, cwd=cwd)
    expect(
        process.returncode in statuses,
        f"`{shlex.join(map(str, command))}` may exit with {process.returncode}\n"
        f"{process.stdout}{process.stderr}",
    )
    return process
