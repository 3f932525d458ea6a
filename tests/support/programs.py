"""Running the programs under test, and others."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build/test")).resolve()
WHEELSEAL = BUILD / "wheelseal"

# A sanitizer's report must not pass for one of wheelseal's own exit statuses.
SANITIZERS = dict.fromkeys(("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"), "exitcode=99")
# GLib 2.74's own allocator would hide leaks from ASan, and its locks from TSan.
SANITIZERS["G_SLICE"] = "always-malloc"
SETTINGS = ("AUDITWHEEL_", "WHEELSEAL_", "LD_", "SOURCE_DATE_EPOCH", "MAX_JOBS", "NO_COLOR")
SETTINGS += ("GITHUB_STEP_SUMMARY",)


def environment(extra=None):
    """This process's environment without anything that wheelseal or the loader heeds."""
    clean = {key: value for key, value in os.environ.items() if not key.startswith(SETTINGS)}
    return clean | SANITIZERS | {key: str(value) for key, value in (extra or {}).items()}


def run(*command, status=0, env=None, **options):
    """Runs a command, which must exit with `status` unless that is None."""
    options.setdefault("stdout", subprocess.PIPE)
    result = subprocess.run(
        [str(word) for word in command],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="backslashreplace",
        env=environment(env),
        check=False,
        **options,
    )
    assert status in (None, result.returncode), (
        f"{' '.join(result.args)}\nexited with {result.returncode}\n{result.stdout}{result.stderr}"
    )
    return result


def tool(name):
    """A program built from tests/tools."""
    return BUILD / "tests" / name


def venv_program(name):
    """A program from tests/requirements.txt, even if its environment is not activated."""
    assert sys.modules.get(name, "absent") is not None, f"{name} is hidden from core tests"
    return Path(sys.executable).with_name(name)
