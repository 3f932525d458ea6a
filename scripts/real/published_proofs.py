"""Confirms an error finding with Python's library, binutils and auditwheel, and not wheelseal."""

import base64
import csv
import email
import hashlib
import json
import re
import sys
import tempfile
import zipfile
from functools import cached_property
from pathlib import Path
from typing import Any

from packaging.tags import parse_tag
from packaging.utils import parse_wheel_filename

from commands import run

ALIASES = {"manylinux1": 5, "manylinux2010": 12, "manylinux2014": 17}


def level(platform: str) -> int:
    """17 for manylinux_2_17_x86_64 and for manylinux2014_x86_64."""
    words = platform.split("_")
    return ALIASES.get(words[0]) or int(words[2])


class Witnesses:
    def __init__(self, wheel: Path) -> None:
        self.wheel = wheel
        self.archive = zipfile.ZipFile(wheel)
        self.tags = parse_wheel_filename(wheel.name)[3]

    @cached_property
    def auditwheel(self) -> Any:  # noqa: ANN401
        """Its report, with the host's libraries out of sight."""
        with tempfile.TemporaryDirectory() as empty:
            command = "-m", "auditwheel", "show", "--json", "--ldpaths", empty
            return json.loads(run(sys.executable, *command, self.wheel).stdout)

    def examine(self, member: str, *command: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            return run(*command, self.archive.extract(member, folder)).stdout

    def is_below_floor(self) -> bool:
        return min(level(tag.platform) for tag in self.tags) < level(self.auditwheel["sym_tag"])

    def is_stale(self, member: str) -> bool:
        (record,) = [name for name in self.archive.namelist() if name.endswith(".dist-info/RECORD")]
        rows = csv.reader(self.archive.read(record).decode().splitlines())
        digest = base64.urlsafe_b64encode(hashlib.sha256(self.archive.read(member)).digest())
        return [member, f"sha256={digest.decode().rstrip('=')}"] not in [row[:2] for row in rows]

    def has_other_tags(self, member: str) -> bool:
        listed = email.message_from_bytes(self.archive.read(member)).get_all("Tag", [])
        return self.tags.isdisjoint(tag for text in listed for tag in parse_tag(text))

    def needs_version(self, member: str, message: str) -> bool:
        (version,) = re.findall(r"@(\S+) from", message)
        return f"Name: {version} " in self.examine(member, "readelf", "--version-info", "--wide")

    def lacks_library(self, member: str, message: str) -> bool:
        (name,) = re.findall(r"needs (\S+),", message)
        return (
            f"[{name}]" in self.examine(member, "readelf", "--dynamic")
            and name in self.auditwheel["external_libs"]
            and name not in [Path(other).name for other in self.archive.namelist()]
        )

    def has_executable_stack(self, member: str) -> bool:
        segments = self.examine(member, "readelf", "--segments", "--wide")
        return re.search(r"GNU_STACK .* RWE ", segments) is not None

    def defines_api(self, member: str, message: str) -> bool:
        function = "cudnnCreate" if "cuDNN" in message else "cublasCreate_v2"
        return re.search(rf" [Tt] {function}\n", self.examine(member, "nm")) is not None

    def prove(self, finding: dict[str, str]) -> bool:
        member, message = finding.get("member", ""), finding["message"]
        match finding["rule"]:
            case "record-stale":
                return self.is_stale(member)
            case "tag-mismatch":
                return self.has_other_tags(member)
            case "tag-floor":
                return self.is_below_floor() and self.needs_version(member, message)
            case "lib-missing":
                return self.lacks_library(member, message)
            case "exec-stack":
                return self.has_executable_stack(member)
            case "cuda-static":
                return self.defines_api(member, message)
        return False
