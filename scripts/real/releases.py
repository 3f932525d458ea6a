#!/usr/bin/env python3
"""Gates complete published releases, and times that beside the tools that it stands in for.

usage: releases.py [--time] [PROJECT...]

Each release must pass --pypi --strict within a screen, but for a fault that is proved without
wheelseal, and must fail once a wheel is taken away. --time needs twine, check-wheel-contents,
abi3audit and auditwheel on the PATH, and takes some minutes. All of it downloads 1.6 GB.
"""

import json
import os
import re
import sys
import tempfile
import time
import zipfile
from collections.abc import Container
from pathlib import Path
from typing import NamedTuple

from commands import Word, confirm, expect, run
from downloads import fetch_release
from repairs import WHEELSEAL

RELEASES = {"numpy": "2.5.5", "pillow": "13.0.0", "pyzmq": "27.3.0", "cryptography": "51.0.1"}
FAULTY = {"numpy": "msvc-runtime"}
SCREEN_LINES, SCREEN_COLUMNS = 30, 100
GATE = WHEELSEAL, "check", "--pypi", "--strict"


class Seconds(NamedTuple):
    wall: float
    cpu: float

    def __str__(self) -> str:
        return f"{self.wall:7.1f} s {self.cpu:7.1f} s of CPU"


def measure(commands: list[list[Word]], statuses: Container[int]) -> Seconds:
    start, before = time.monotonic(), os.times()
    for command in commands:
        run(*command, statuses=statuses)
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )
    return Seconds(time.monotonic() - start, cpu)


def compare_times(files: list[Path]) -> None:
    """Each tool gets the files that it is for, in as few calls as it allows."""
    wheels = [file for file in files if file.suffix == ".whl"]
    stable = [wheel for wheel in wheels if "-abi3" in wheel.name]
    peers: dict[str, list[list[Word]]] = {
        "twine check": [["twine", "check", *files]],
        "check-wheel-contents": [["check-wheel-contents", *wheels]],
        "abi3audit": [["abi3audit", *stable]] if stable else [],
        "auditwheel show": [["auditwheel", "show", w] for w in wheels if "linux" in w.name],
    }
    ours = measure([[*GATE, *files]], (0, 1))
    times = {name: measure(commands, (0, 1)) for name, commands in peers.items()}
    theirs = Seconds(*map(sum, zip(*times.values(), strict=True)))
    for name, seconds in (times | {"all four in turn": theirs, "wheelseal": ours}).items():
        print(f"    {name:22}{seconds}")
    print(f"    {'times less':22}{theirs.wall / ours.wall:7.1f}   {theirs.cpu / ours.cpu:7.1f}")


def lacks_cxx_runtime(wheel: Path) -> bool:
    """By objdump: does a module import msvcp140.dll, while the wheel has no such file?"""
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        names = archive.namelist()
        modules = [archive.extract(name, folder) for name in names if name.endswith(".pyd")]
        imports = run("llvm-objdump", "--private-headers", *modules).stdout
    is_carried = any(Path(name).name.lower() == "msvcp140.dll" for name in names)
    return not is_carried and bool(re.search(r"(?i)DLL Name: msvcp140\.dll", imports))


def prove_fault(files: list[Path], rule: str) -> None:
    document = json.loads(run(*GATE, "--format=json", *files, statuses=(1,)).stdout)
    failed = {Path(file["path"]) for file in document["wheels"] if file["status"]}
    proven = {file for file in files if "-win" in file.name and lacks_cxx_runtime(file)}
    confirm(failed == proven, f"llvm-objdump finds {rule} in just the {len(failed)} that failed")


def lose_a_wheel(files: list[Path], waivers: list[str]) -> None:
    """The release is its own baseline, by name alone."""
    lost = next(file for file in files if file.name.endswith("win_arm64.whl"))
    with tempfile.TemporaryDirectory() as folder:
        for file in files:
            Path(folder, file.name).touch()
        rest = [file for file in files if file != lost]
        process = run(*GATE, "--format=json", "--baseline", folder, *waivers, *rest, statuses=(1,))
    errors = [
        (finding["rule"], finding["member"])
        for file in json.loads(process.stdout)["wheels"]
        for finding in file["findings"]
        if finding["severity"] == "error"
    ]
    confirm(errors == [("platform-missing", lost.name)], f"only {lost.name} is missed")


def main() -> None:
    chosen = [word for word in sys.argv[1:] if word != "--time"] or list(RELEASES)
    expect(set(chosen) <= set(RELEASES), f"the projects are among {', '.join(RELEASES)}")
    for project in chosen:
        files = fetch_release(project, RELEASES[project])
        waivers = ["--ignore", FAULTY[project]] if project in FAULTY else []
        if waivers:
            prove_fault(files, FAULTY[project])
        lines = run(*GATE, *waivers, *files).stdout.splitlines()
        print(*lines, sep="\n")
        confirm(
            len(lines) <= SCREEN_LINES and max(map(len, lines)) <= SCREEN_COLUMNS,
            f"{sum(file.stat().st_size for file in files) >> 20} MiB pass in {len(lines)} lines",
        )
        lose_a_wheel(files, waivers)
        if "--time" in sys.argv:
            compare_times(files)


if __name__ == "__main__":
    main()
