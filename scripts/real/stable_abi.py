#!/usr/bin/env python3
"""Compares the rule stable-abi with abi3audit, which must be on the PATH, on published wheels.

Each wheel is also given the tag cp37, which is too old for many, so that there are faults to find.
Both must then name the same files, and wheelseal only symbols that abi3audit names too.
"""

import json
import re
import tempfile
import zipfile
from collections import Counter
from pathlib import Path

from commands import expect, run
from downloads import fetch
from repairs import WHEELSEAL

WHEELS = [
    ("argon2-cffi-bindings", "26.2.0", "manylinux_2_28"),
    ("bcrypt", "3.2.0", "manylinux_2_24"),
    ("bcrypt", "5.1.0", "manylinux_2_34"),
    ("brotlicffi", "1.2.1.0", "manylinux_2_28"),
    ("cryptography", "51.0.1", "manylinux_2_34"),
    ("jh2", "5.0.15", "manylinux2014"),
    ("minijinja", "3.1.0", "manylinux_2_17"),
    ("nh3", "0.3.8", "manylinux_2_17"),
    ("procmaps", "0.6.5", "manylinux2014"),
    ("protobuf", "7.37.1", "manylinux2014"),
    ("psutil", "5.9.8", "manylinux2014"),
    ("psutil", "7.2.2", "manylinux_2_28"),
    ("pycryptodome", "3.10.1", "manylinux1"),
    ("pycryptodome", "4.8.1", "manylinux_2_17"),
    ("pynacl", "1.6.2", "manylinux_2_34"),
    ("pyrage", "1.4.0", "manylinux2014"),
    ("safetensors", "0.8.0", "manylinux2014"),
    ("shiboken6", "6.12.1", "manylinux_2_34"),
    ("tornado", "6.6.2", "manylinux_2_5"),
    ("tree-sitter-c", "0.24.2", "manylinux_2_5"),
    ("tree-sitter-python", "0.25.0", "manylinux_2_5"),
    ("uuid-utils", "1.3.0", "manylinux_2_17"),
]
# The stable ABI lists them, and yet Python 3.7 does not export the first, nor 3.9 the second.
ONLY_ON_PAPER = {"PyThread_get_thread_native_id", "PyCFunction_New"}


def defined(wheel: Path, file_name: str) -> set[str]:
    """abi3audit also objects to a file's own functions, if their names start with Py."""
    with zipfile.ZipFile(wheel) as archive, tempfile.TemporaryDirectory() as folder:
        members = [name for name in archive.namelist() if Path(name).name == file_name]
        paths = [archive.extract(member, folder) for member in members]
        return set(run("nm", "--dynamic", "--defined-only", *paths).stdout.split())


def theirs(wheel: Path) -> dict[str, set[str]]:
    """The symbols at fault in each file. abi3audit looks only at names that end in .so."""
    report = json.loads(run("abi3audit", "--report", wheel, statuses=(0, 1)).stdout)
    (spec,) = report["specs"].values()
    faults: dict[str, set[str]] = {}
    for file in spec["wheel"]:
        names = {*file["result"]["non_abi3_symbols"], *file["result"]["future_abi3_objects"]}
        faults.setdefault(file["name"], set()).update(names - defined(wheel, file["name"]))
    return faults


def compare(wheel: Path) -> str:
    """Returns the worst severity."""
    report = json.loads(run(WHEELSEAL, "check", "--format", "json", wheel, statuses=(0, 1)).stdout)
    findings = [f for f in report["wheels"][0]["findings"] if f["rule"] == "stable-abi"]
    faults = theirs(wheel)
    ours = {
        Path(finding["member"]).name: set(re.findall(r"\b_?Py\w+", " ".join(finding["details"])))
        for finding in findings
    }
    for name, symbols in faults.items():
        expect(name in ours or not symbols, f"{wheel.name}: wheelseal finds {symbols} in {name}")
        extra = ours.get(name, set()) - symbols - ONLY_ON_PAPER
        expect(not extra, f"{wheel.name}: abi3audit finds {extra} in {name}")
    return min((str(finding["severity"]) for finding in findings), default="clean")


def main() -> None:
    published: Counter[str] = Counter()
    retagged: Counter[str] = Counter()
    for project, version, platform in WHEELS:
        wheel = fetch(project, version, f"{platform}_x86_64")
        with tempfile.TemporaryDirectory() as folder:
            older = Path(folder, re.sub(r"-cp3\d+-abi3-", "-cp37-abi3-", wheel.name))
            older.write_bytes(wheel.read_bytes())
            verdicts = compare(wheel), compare(older)
        print(project, version, *verdicts, flush=True)
        published[verdicts[0]] += 1
        retagged[verdicts[1]] += 1
    print(f"{len(WHEELS)} wheels agree; as published: {dict(published)}; as cp37: {dict(retagged)}")


if __name__ == "__main__":
    main()
