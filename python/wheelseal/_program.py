"""Finds the program and runs it."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Union

StrPath = Union[str, "os.PathLike[str]"]
Value = Union[StrPath, bool, int]
Option = Union[Value, "Iterable[Value]", None]


class Error(Exception):
    """The program gave no report, as after a wrong option. The text is its own message."""


def find_program() -> Path:
    """The program that was installed with this package, whatever PATH holds."""
    site = Path(__file__).resolve().parents[1]
    # Below `pip install --target`, or in the prefix that has lib/pythonX.Y/site-packages.
    for prefix in site, site.parent.parent.parent:
        if (program := prefix / "bin/wheelseal").is_file():
            return program
    raise Error(f"the wheelseal program is not installed beside {site}; install the package again")


def spell(values: Option) -> list[str]:
    """One word for each value."""
    if values is None:
        return []
    if isinstance(values, (str, bytes, os.PathLike)):
        return [os.fsdecode(values)]
    if isinstance(values, Iterable):
        return [word for value in values for word in spell(value)]
    if isinstance(values, int):
        return [json.dumps(values)]
    # The float 2.10 is the same as 2.1, which as a version or a GPU it is not.
    raise TypeError(f"give {values!r} as a string")


def run(command: str, operands: Option, options: dict[str, Option]) -> dict[str, Any]:
    """Returns the program's JSON document."""
    flags = [
        f"--{name.rstrip('_').replace('_', '-')}={word}"
        for name, values in options.items()
        for word in spell(values)
    ]
    process = subprocess.run(
        [str(find_program()), command, *flags, "--format=json", "--", *spell(operands)],
        capture_output=True,
        errors="backslashreplace",
        check=False,
    )
    try:
        document: dict[str, Any] = json.loads(process.stdout)
    except ValueError:
        message = process.stderr.strip() or f"wheelseal gave no report, status {process.returncode}"
        raise Error(message) from None
    return document
