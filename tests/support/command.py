"""wheelseal as a user runs it. The fixture `wheelseal` is a Wheelseal in the test's tmp_path.

    assert "usage" in wheelseal("--help").stdout
    assert wheelseal.check(path, status=1).rules() == {"record-stale"}
    output = wheelseal.repair(path, "--ldpaths", folder).output

Every call insists on an exit status: 0, unless `status` is another, or None for any.
"""

import json
from functools import partialmethod

from support.programs import WHEELSEAL, run


class Report(dict):
    """One wheel's object in the JSON."""

    def __init__(self, fields, process, folder):
        super().__init__(fields)
        self.status, self.stderr = process.returncode, process.stderr
        self.output = folder / fields["output"] if "output" in fields else None

    def findings(self, rule=None, severity=None):
        return [
            finding
            for finding in self["findings"]
            if rule in (None, finding["rule"]) and severity in (None, finding["severity"])
        ]

    def finding(self, rule):
        """The only one of this rule."""
        found = self.findings(rule)
        assert len(found) == 1, self["findings"]
        return found[0]

    def rules(self, severity=None):
        return {finding["rule"] for finding in self.findings(severity=severity)}


class Wheelseal:
    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, **options):
        """Takes the keywords of `run`, and returns the finished process."""
        return run(WHEELSEAL, *arguments, **{"cwd": self.folder} | options)

    def reports(self, command, *arguments, **options):
        process = self(command, "--format", "json", *arguments, **options)
        folder = options.get("cwd", self.folder)
        return [Report(fields, process, folder) for fields in json.loads(process.stdout)["wheels"]]

    def report(self, command, *arguments, **options):
        (report,) = self.reports(command, *arguments, **options)
        return report

    check = partialmethod(report, "check")
    diff = partialmethod(report, "diff")
    repair = partialmethod(report, "repair")
    reseal = partialmethod(report, "reseal")
    shrink = partialmethod(report, "shrink")
    show = partialmethod(report, "show")
