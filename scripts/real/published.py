#!/usr/bin/env python3
"""Checks published wheels with the default settings, and has outside tools confirm the verdicts.

usage: published.py [PROJECT...]

Each wheel must have just the errors that published_wheels.py lists, each error must be proved
without wheelseal, and the tag that the wheel earns must be the one that `auditwheel show` gives.
Run it with build/venv/bin/python. All of it downloads about 6 GB.
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from commands import expect, run
from downloads import fetch
from published_proofs import Witnesses, level
from published_wheels import WHEELS, Published
from repairs import WHEELSEAL


def report(command: str, wheel: Path, *options: str | Path) -> Any:  # noqa: ANN401
    process = run(WHEELSEAL, command, "--format", "json", wheel, *options, statuses=(0, 1))
    return json.loads(process.stdout)["wheels"][0]


def tally(findings: list[Any], severity: str) -> Counter[str]:
    return Counter(finding["rule"] for finding in findings if finding["severity"] == severity)


def compare_floor(witnesses: Witnesses, published: Published) -> None:
    theirs = witnesses.auditwheel["sym_tag"]
    if "tag-floor" in published.errors and not witnesses.is_below_floor():
        print(f"    auditwheel, which compares only versions here, allows {theirs}")
        return
    expect(
        witnesses.is_below_floor() == ("tag-floor" in published.errors),
        f"tag-floor fires if {theirs} is newer than the tag",
    )
    with tempfile.TemporaryDirectory() as empty:
        ours = report("show", witnesses.wheel, "--ldpaths", empty)["facts"]["earned_tag"]
    expect(level(ours) == level(theirs), f"{ours} is what auditwheel says, which is {theirs}")


def check(published: Published) -> None:
    wheel = fetch(published.project, published.version, published.platform, published.python)
    print(wheel.name, flush=True)
    findings = report("check", wheel)["findings"]
    errors = tally(findings, "error")
    expect(set(errors) == set(published.errors), f"its errors are {published.errors}: {errors}")
    witnesses = Witnesses(
        wheel, [fetch(*other, published.platform) for other in published.requirements]
    )
    for finding in findings:
        if finding["severity"] == "error":
            expect(witnesses.prove(finding), f"an outside tool confirms {finding}")
    # auditwheel gives every musl wheel the host's version of musl, or else the latest.
    if "manylinux" in published.platform:
        compare_floor(witnesses, published)
    for severity in "error", "warning":
        for rule, count in tally(findings, severity).items():
            print(f"    {severity}[{rule}] x {count}")

    # PyPI took it, and these projects have had their size limit raised.
    strictly = report("check", wheel, "--pypi", "--max-size", "1GiB")["findings"]
    expect(tally(strictly, "error") == errors, "--pypi adds no error")


def main() -> None:
    chosen = [wheel for wheel in WHEELS if wheel.project in sys.argv[1:] or not sys.argv[1:]]
    expect(bool(chosen), "published_wheels.py lists one of those projects")
    for published in chosen:
        check(published)
    faulty = sum(bool(published.errors) for published in chosen)
    print(f"{len(chosen)} wheels: {len(chosen) - faulty} pass, and {faulty} have proven errors")


if __name__ == "__main__":
    main()
