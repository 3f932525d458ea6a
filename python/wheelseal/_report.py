"""The program's JSON as objects. The manual's page on JSON describes each field."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Literal

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    details: Sequence[str]
    remedy: str
    member: str | None = None
    likewise: Sequence[str] = ()


@dataclass(frozen=True)
class Action:
    kind: str
    message: str
    member: str | None = None
    source: str | None = None


@dataclass(frozen=True)
class Result:
    """What became of one input."""

    path: str
    status: int
    findings: Sequence[Finding]
    actions: Sequence[Action]
    waived: int
    error: str | None = None
    output: str | None = None
    planned_output: str | None = None
    sha256: str | None = None
    facts: dict[str, Any] = field(default_factory=dict)
    estimates: dict[str, Any] = field(default_factory=dict)

    @property
    def passed(self) -> bool:
        return self.status == 0


@dataclass(frozen=True)
class Report:
    """One result for each input, and the whole document that they were read from."""

    wheels: Sequence[Result]
    json: dict[str, Any] = field(repr=False)

    @property
    def passed(self) -> bool:
        """Whether the program's exit status was 0."""
        return all(result.passed for result in self.wheels)

    @property
    def findings(self) -> list[Finding]:
        return [finding for result in self.wheels for finding in result.findings]


@dataclass(frozen=True)
class Rule:
    id: str
    kind: str
    severity: Severity
    summary: str
    explanation: str
    remedy: str


def known(kind: type, item: dict[str, Any]) -> dict[str, Any]:
    """Those of a JSON object's fields that the dataclass has."""
    return {each.name: item[each.name] for each in fields(kind) if each.name in item}


def read_result(item: dict[str, Any]) -> Result:
    values = known(Result, item)
    values["findings"] = [Finding(**known(Finding, each)) for each in item["findings"]]
    values["actions"] = [Action(**known(Action, each)) for each in item.get("actions", [])]
    return Result(**values)


def read_report(document: dict[str, Any]) -> Report:
    return Report([read_result(item) for item in document["wheels"]], document)


def read_rules(document: dict[str, Any]) -> list[Rule]:
    return [Rule(**known(Rule, item)) for item in document["rules"]]
