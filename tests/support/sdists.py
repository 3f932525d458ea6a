"""Sdists, made with Python's own tarfile and zipfile.

    path = make_sdist(tmp_path, {"demo/a.py": "", "LICENSE": Link("../LICENSE")})

Names are within the sdist's folder, unless they start with "^".
"""

import io
import tarfile
from typing import NamedTuple

from support.wheels import as_bytes, write_zip


class Link(NamedTuple):
    target: str
    kind: bytes = tarfile.SYMTYPE


def make_sdist(folder, members=None, *, name="demo", version="1.0", fields="", suffix=".tar.gz"):
    """PKG-INFO or pyproject.toml among `members` replaces the one made here; None leaves it out."""
    stem = f"{name}-{version}"
    metadata = f"Metadata-Version: 2.4\nName: {name}\nVersion: {version}\n{fields}"
    members = {"PKG-INFO": metadata, "pyproject.toml": ""} | (members or {})
    members = {
        name[1:] if name.startswith("^") else f"{stem}/{name}": content
        for name, content in members.items()
        if content is not None
    }
    path = folder / f"{stem}{suffix}"
    if suffix == ".zip":
        return write_zip(path, members)
    folder.mkdir(parents=True, exist_ok=True)
    with tarfile.open(path, "w:gz") as archive:
        for member, content in members.items():
            entry, data = tarfile.TarInfo(member), b""
            if isinstance(content, Link):
                entry.linkname, entry.type = content
            else:
                data = as_bytes(content)
                entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
    return path
