"""Fetches published wheels with pip, and keeps them in $WHEEL_CACHE or else build/downloads."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("WHEEL_CACHE", ROOT / "build/downloads")).resolve()


def fetch(name: str, version: str, platform: str, python: str = "3.11") -> Path:
    """The wheel of this release that has `platform` among the tags in its file name.

    Raises CalledProcessError, after pip's own message, if there is none.
    """
    stem = f"{re.sub(r'[-_.]+', '_', name)}-{version}-".lower()
    interpreters = {f"cp{python.replace('.', '')}", "py3", "abi3"}
    CACHE.mkdir(parents=True, exist_ok=True)
    for path in sorted(CACHE.glob("*.whl")):
        tags = set(re.split(r"[-.]", path.stem))
        if path.name.lower().startswith(stem) and platform in tags and tags & interpreters:
            return path

    # A wheel enters the cache only when it is whole.
    with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"]
        choice = ["--only-binary=:all:", "--platform", platform, "--python-version", python]
        print(f"downloading {name} {version} for {platform}", file=sys.stderr)
        subprocess.run(
            [*pip, *choice, "--no-deps", "--dest", scratch, f"{name}=={version}"], check=True
        )
        (wheel,) = Path(scratch).iterdir()
        return wheel.rename(CACHE / wheel.name)
