#!/usr/bin/env python3
"""Checks published wheels for macOS and Windows, with LLVM 19's tools as judges.

usage: other_systems.py [PROJECT...]

The facts of every binary must be LLVM's, and each error must follow from LLVM's facts. The faulty
releases must be caught, and their mended ones not. All of it downloads about 2.5 GB.
"""

import json
import posixpath
import re
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

import llvm_facts
from commands import expect, run
from llvm_facts import Slice
from other_wheels import FAULTY, MENDED, POPULAR, Release
from published import report, tally
from published_proofs import Witnesses
from repairs import WHEELSEAL

MAGIC = re.compile(rb"[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe\0\0\0[\1-\7]|MZ.*PE\0\0", re.DOTALL)
counts: Counter[str] = Counter()


def compare_slice(name: str, ours: Slice, theirs: Slice, data: bytes) -> None:
    counts["slices"] += 1
    ours["exports"] = [symbol for symbol, _, _ in ours["exports"]]
    for side in ours, theirs:
        side["exports"].sort()
    if "install_name" in theirs:
        # llvm-nm shortens the name of a library, and calls the import of a weak definition weak.
        for mine, other in zip(ours["imports"], theirs["imports"], strict=False):
            if (
                other[1] in ("", "executable")
                if mine[1] is None
                else other[1] and other[1] in mine[1]
            ):
                other[1] = mine[1]
            other[2] &= mine[2]
    for key, value in theirs.items():
        if ours[key] != value:
            sys.exit(f"FAILED: {key} of {name}: {ours[key]}, and for LLVM {value}")
    counts["imports"] += len(ours["imports"])
    counts["exports"] += len(ours["exports"])
    if ours["machine"] == "arm64":
        counts["signatures"] += 1
        theirs["is_signed"] = llvm_facts.is_signed(data)
        expect(theirs["is_signed"] != bool(ours["signature_fault"]), f"{name} is judged rightly")


def compare_facts(archive: zipfile.ZipFile) -> dict[str, list[Slice]]:
    """Returns LLVM's, by member."""
    described = {}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "binary")
        for name in archive.namelist():
            with archive.open(name) as member:
                if name.endswith(".a") or not MAGIC.match(member.read(4096)):
                    continue
            counts["files"] += 1
            file.write_bytes(data := archive.read(name))
            described[name] = llvm_facts.describe(file)
            slices = json.loads(run(WHEELSEAL.parent / "tests/facts", file).stdout)
            expect(len(slices) == len(described[name]), f"{name} has {len(slices)} slices")
            for ours, theirs in zip(slices, described[name], strict=True):
                if ours["is_loadable"] or theirs.get("is_loadable"):
                    compare_slice(name, ours, theirs, data)
    return described


def lacks(names: list[str], member: str, facts: Slice, library: str) -> bool:
    if library not in facts["needed"] or library.startswith(("/usr/lib/", "/System/")):
        return False
    if library.endswith(".dll"):
        return not any(name.lower().endswith(f"/{library}") for name in names)
    paths = [library.replace("@rpath", rpath) for rpath in facts["rpaths"]] or [library]
    paths = [path.replace("@loader_path", posixpath.dirname(member) or ".") for path in paths]
    return not any(posixpath.normpath(path) in names for path in paths)


def is_too_new(witnesses: Witnesses, facts: Slice, message: str) -> bool:
    tagged = [
        max(
            llvm_facts.level(".".join(tag.platform.split("_")[1:3])),
            1100 * (facts["machine"] == "arm64"),
        )
        for tag in witnesses.tags
        if tag.platform.endswith((facts["machine"] or "none", "universal2"))
    ]
    if "libc++" in message:  # LLVM can only show the import
        imported = [name for name, home, _ in facts["imports"] if home and "libc++" in home]
        return any(
            name in message for name in run("llvm-cxxfilt-19", *imported).stdout.splitlines()
        )
    return bool(tagged) and facts["minimum_system"] > min(tagged)


def misfits(witnesses: Witnesses, member: str, slices: list[Slice]) -> bool:
    if member.endswith("/WHEEL"):
        return witnesses.has_other_tags(member)
    if witnesses.archive.read(member).startswith(b"\x7fELF"):
        return True
    machines = {facts["machine"] for facts in slices}
    return any(
        (tag.platform.endswith("universal2") and machines != {"arm64", "x86_64"})
        or (tag.abi == "abi3" and ".cp3" in member)
        for tag in witnesses.tags
    )


def prove(witnesses: Witnesses, finding: Any, slices: list[Slice]) -> bool:  # noqa: ANN401
    member, message, names = finding["member"], finding["message"], witnesses.archive.namelist()
    match finding["rule"]:
        case "lib-missing":
            library = message.split()[2].rstrip(",")
            return any(lacks(names, member, facts, library) for facts in slices)
        case "tag-floor":
            return any(is_too_new(witnesses, facts, message) for facts in slices)
        case "tag-mismatch":
            return misfits(witnesses, member, slices)
        case "code-signature":
            return any(facts.get("is_signed") is False for facts in slices)
    return False


def check(release: Release) -> bool:
    """Says whether it passes."""
    witnesses = Witnesses(release.fetch(), [])
    facts = compare_facts(witnesses.archive)
    findings = report("check", witnesses.wheel)["findings"]
    errors, warnings = tally(findings, "error"), tally(findings, "warning")
    print(witnesses.wheel.name, "errors:", dict(errors), "warnings:", dict(warnings), flush=True)
    for finding in findings:
        if finding["severity"] == "error":
            slices = facts.get(finding["member"], [])
            expect(prove(witnesses, finding, slices), f"an outside tool confirms {finding}")
    if release in FAULTY:
        expect(FAULTY[release] in errors + warnings, f"{FAULTY[release]} catches it")
    if release in MENDED:
        expect(MENDED[release] not in errors + warnings, f"{MENDED[release]} is quiet")
    return not errors


def main() -> None:
    for title, releases in ("faulty", FAULTY), ("mended", MENDED), ("popular", POPULAR):
        chosen = [each for each in releases if each.project in sys.argv[1:] or not sys.argv[1:]]
        passed = sum(map(check, chosen))
        print(f"{len(chosen)} {title} wheels: {len(chosen) - passed} have confirmed errors")
    expect(counts["files"], "other_wheels.py lists one of those projects")
    print("the same as LLVM's:", ", ".join(f"{count:,} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
