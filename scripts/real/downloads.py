"""Fetches published files with pip, and keeps them in $WHEEL_CACHE or else build/downloads."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from pip._internal.commands import create_command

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


def fetch_release(name: str, version: str) -> list[Path]:
    """Every file of a release, in a folder of their own.

    pip's command takes one wheel at a time and builds an sdist, so this borrows its connection.
    """
    folder = CACHE / "releases" / f"{name}-{version}"
    if not folder.exists():
        pip: Any = create_command("download")
        options, _ = pip.parse_args([])
        session = pip._build_session(options)
        page = session.get(
            f"{options.index_url.rstrip('/')}/{name}/",
            headers={"Accept": "application/vnd.pypi.simple.v1+json"},
        )
        own = re.compile(rf".+?-{re.escape(version)}(-.+\.whl|\.tar\.gz|\.zip)")
        files = [file for file in page.json()["files"] if own.fullmatch(file["filename"])]
        if not files:
            sys.exit(f"{name} has no release {version}")
        print(f"downloading the {len(files)} files of {name} {version}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            whole = Path(scratch, folder.name)
            whole.mkdir()
            for file in files:
                content = session.get(urljoin(page.url, file["url"])).content
                if hashlib.sha256(content).hexdigest() != file["hashes"]["sha256"]:
                    sys.exit(f"{file['filename']} did not arrive whole")
                (whole / Path(file["filename"]).name).write_bytes(content)
            whole.rename(folder)
    return sorted(folder.iterdir())
