#!/usr/bin/env python3
"""Imports published wheels on emulated old processors, and compares that with `cpu-feature`.

It fails if a wheel that imports gets an error, or if one that dies gets no finding. qemu's verdicts
are kept beside the downloads. It needs micromamba, for conda-forge's builds of Python.
"""

import argparse
import json
import signal
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from commands import Word, attempt, expect, run
from conda import PLATFORMS
from cpu_wheels import SUBJECTS, Subject
from downloads import CACHE
from repairs import WHEELSEAL

QEMU = {
    "aarch64": ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-cpu", "cortex-a72"],
    "x86_64": ["qemu-x86_64", "-cpu", "Westmere"],
}
OUTCOMES = {
    ("dies", "error"): "caught, as an error",
    ("dies", "warning"): "caught, as a warning",
    ("dies", "note"): "missed, with a note",
    ("runs", "note"): "passed, with a note",
    ("dies", None): "MISSED",
    ("runs", "error"): "FALSE ERROR",
    ("runs", "warning"): "false warning",
    ("runs", None): "passed",
}


@cache
def python(arch: str, version: str) -> Path:
    prefix = CACHE / f"conda/python-{version}-{arch}"
    if not prefix.exists():
        source = "--override-channels", "--channel", "conda-forge", "--platform", PLATFORMS[arch]
        packages = f"python={version}", "libstdcxx"
        run("micromamba", "create", "--yes", "--prefix", prefix, *source, *packages)
    return prefix / f"bin/python{version}"


def pip(command: str, arch: str, subject: Subject, *arguments: Word) -> None:
    tags = [f"manylinux_2_{minor}" for minor in range(36, 4, -1)] + ["manylinux2014"]
    choice = [f"--platform={tag}_{arch}" for tag in tags]
    choice += "--only-binary=:all:", f"--python-version={subject.python}"
    run(sys.executable, "-m", "pip", command, "--quiet", *choice, *arguments)


def fetch(arch: str, subject: Subject) -> Path:
    pattern = f"{subject.requirement.replace('-', '_').replace('==', '-')}-*manylinux*_{arch}.whl"
    if not list(CACHE.glob(pattern)):
        pip("download", arch, subject, "--no-deps", "--dest", CACHE, subject.requirement)
    return min(CACHE.glob(pattern))


def emulate(arch: str, subject: Subject, wheel: Path) -> str:
    """Any end but success and SIGILL is a fault of the trial."""
    with tempfile.TemporaryDirectory() as site:
        others = ["--no-deps", *subject.beside] if subject.beside else []
        pip(
            "install",
            arch,
            subject,
            "--no-compile",
            "--ignore-requires-python",
            "--target",
            site,
            wheel,
            *others,
        )
        command: list[Word] = list(subject.start.split())
        if "/" not in subject.start:
            command = [python(arch, subject.python), "-c", f"import {subject.start}"]
        process = attempt("prlimit", "--core=0", *QEMU[arch], *command, cwd=Path(site))
    verdict = {0: "runs", -signal.SIGILL: "dies"}.get(process.returncode)
    expect(verdict, f"{wheel.name} runs or dies of SIGILL\n{process.stderr[-2000:]}")
    return str(verdict)


def ask_qemu(arch: str, subject: Subject, wheel: Path) -> str:
    note = CACHE / f"qemu/{wheel.name} {subject.start.replace('/', ' ')}"
    if not note.exists():
        note.parent.mkdir(exist_ok=True)
        note.write_text(emulate(arch, subject, wheel))
    return note.read_text()


def ask_wheelseal(wheel: Path) -> tuple[str | None, str]:
    """The severity of the gravest finding, and what it says."""
    check = run(WHEELSEAL, "check", "--format", "json", wheel, statuses=[0, 1])
    for finding in json.loads(check.stdout)["wheels"][0]["findings"]:
        if finding["rule"] == "cpu-feature":
            return finding["severity"], f"{finding['member']}: {finding['message']}"
    return None, ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=SUBJECTS, help="the default is both")
    counts: Counter[tuple[str, str]] = Counter()
    for arch in parser.parse_args().only or SUBJECTS:
        for subject in SUBJECTS[arch]:
            wheel = fetch(arch, subject)
            severity, message = ask_wheelseal(wheel)
            outcome = OUTCOMES[ask_qemu(arch, subject, wheel), severity]
            counts[arch, outcome] += 1
            print(f"{arch:8} {subject.requirement:34} {outcome:21} {message}", flush=True)
    print()
    for (arch, outcome), count in sorted(counts.items()):
        print(f"{arch:8} {outcome:21} {count}")
    expect(not any(outcome.isupper() for _, outcome in counts), "nothing is missed or refused")


if __name__ == "__main__":
    main()
