"""Repairs, checks and reseals Python wheels, by running the wheelseal program.

    report = wheelseal.check(["dist/*"], pypi=True, max_size="50MiB", ignore=["debug-info"])
    if not report.passed:
        print(*(finding.message for finding in report.findings), sep="\\n")

Each function is the command of its name, and each keyword is one of its long options.
"""

from __future__ import annotations

from collections.abc import Iterable

from wheelseal._program import Error, Option, StrPath, find_program, run
from wheelseal._report import Action, Finding, Report, Result, Rule, read_report, read_rules

__all__ = [
    "Action",
    "Error",
    "Finding",
    "Report",
    "Result",
    "Rule",
    "check",
    "diff",
    "find_program",
    "repair",
    "reseal",
    "rules",
    "show",
    "shrink",
]


def repair(wheels: StrPath | Iterable[StrPath], **options: Option) -> Report:
    """Bundles, replaces and drops libraries; then retags, checks and reseals."""
    return read_report(run("repair", wheels, options))


def check(files: StrPath | Iterable[StrPath], **options: Option) -> Report:
    """Runs the rules on wheels and sdists, and changes nothing."""
    return read_report(run("check", files, options))


def reseal(wheels: StrPath | Iterable[StrPath], **options: Option) -> Report:
    """Rewrites RECORD, with any edits to the tags, the version and the files."""
    return read_report(run("reseal", wheels, options))


def shrink(wheels: StrPath | Iterable[StrPath], **options: Option) -> Report:
    """Makes wheels smaller by the steps that are named; without any, estimates each."""
    return read_report(run("shrink", wheels, options))


def show(wheel: StrPath, **options: Option) -> Report:
    """Explains a wheel, in the `facts` of the one result."""
    return read_report(run("show", wheel, options))


def diff(old: StrPath, new: StrPath, **options: Option) -> Report:
    """Passes if no file differs. The differences are the `facts` of the one result."""
    return read_report(run("diff", [old, new], options))


def rules(**options: Option) -> list[Rule]:
    """Lists every rule."""
    return read_rules(run("rules", [], options))
