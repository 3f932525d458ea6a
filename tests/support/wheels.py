"""Wheels, made and read with Python's own zipfile and csv.

    path = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core"), "demo/a.py": ""})
    assert Wheel(path)["demo/a.py"] == b""

A member's content is bytes, text, or the Path of a file to read.
"""

import base64
import csv
import email
import hashlib
import io
import re
import stat
import zipfile
from pathlib import Path

from support.compilers import HOST

DATE = (2024, 5, 17, 12, 30, 0)


def as_bytes(content):
    if isinstance(content, Path):
        return content.read_bytes()
    return content.encode() if isinstance(content, str) else content


def record_hash(data, algorithm="sha256"):
    digest = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest())
    return f"{algorithm}={digest.rstrip(b'=').decode()}"


def record_of(members, record_name):
    text = io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    for name, content in members.items():
        if content is not None and not name.endswith("/"):
            rows.writerow([name, record_hash(as_bytes(content)), len(as_bytes(content))])
    rows.writerow([record_name, "", ""])
    return text.getvalue()


def is_program(data):
    """As far as the tests' own programs go, which all ask for a loader."""
    return data.startswith(b"\x7fELF") and re.search(rb"/ld[-.\w]*\.so", data[:1024]) is not None


def write_zip(path, members, *, modes=None, stored=()):
    """Leaves out a member whose content is None. `stored` names those not to compress."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            if content is None:
                continue
            is_folder = name.endswith("/")
            is_executable = is_folder or is_program(as_bytes(content))
            mode = (modes or {}).get(name, 0o755 if is_executable else 0o644)
            kind = stat.S_IFMT(mode) or (stat.S_IFDIR if is_folder else stat.S_IFREG)
            entry = zipfile.ZipInfo(name, DATE)
            entry.external_attr = (kind | mode) << 16
            is_stored = is_folder or name in stored
            entry.compress_type = zipfile.ZIP_STORED if is_stored else zipfile.ZIP_DEFLATED
            archive.writestr(entry, as_bytes(content))
    return path


def make_wheel(
    folder,
    members=None,
    *,
    name="demo",
    version="1.0",
    python="cp39",
    abi="abi3",
    platform=HOST.platform,
    build=None,
    requires=(),
    purelib=None,
    **zip_options,
):
    """Writes a wheel with a correct RECORD into `folder`, and returns its path.

    A tag may be a set with dots. METADATA, WHEEL or RECORD among `members` replaces the one made
    here, or if None leaves it out. Other keywords are those of `write_zip`.
    """
    stem = f"{name.replace('-', '_')}-{version}"
    info = f"{stem}.dist-info"
    purelib = platform == "any" if purelib is None else purelib
    metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
    metadata += [f"Requires-Dist: {requirement}" for requirement in requires]
    wheel = ["Wheel-Version: 1.0", "Generator: tests", f"Root-Is-Purelib: {str(purelib).lower()}"]
    wheel += [f"Build: {build}"] if build else []
    wheel += [
        f"Tag: {one_python}-{one_abi}-{one_platform}"
        for one_python in python.split(".")
        for one_abi in abi.split(".")
        for one_platform in platform.split(".")
    ]
    members = dict(members or {})
    members.setdefault(f"{info}/METADATA", "\n".join(metadata) + "\n")
    members.setdefault(f"{info}/WHEEL", "\n".join(wheel) + "\n")
    members.setdefault(f"{info}/RECORD", record_of(members, f"{info}/RECORD"))
    file_name = "-".join(filter(None, [stem, build, python, abi, platform])) + ".whl"
    return write_zip(folder / file_name, members, **zip_options)


def tamper(path, changes):
    """Changes, adds or (with None) removes members in place, and leaves RECORD as it was."""
    wheel = Wheel(path)
    return write_zip(path, wheel | changes, modes=wheel.modes)


class Wheel(dict):
    """The bytes of each member by its name, in the archive's order."""

    def __init__(self, path):
        self.path = Path(path)
        with zipfile.ZipFile(path) as archive:
            self.entries = {entry.filename: entry for entry in archive.infolist()}
            super().__init__({name: archive.read(name) for name in self.entries})

    @property
    def modes(self):
        """With the bits for the kind of file."""
        return {name: entry.external_attr >> 16 for name, entry in self.entries.items()}

    @property
    def dist_info(self):
        (folder,) = {top for name in self if (top := name.split("/")[0]).endswith(".dist-info")}
        return folder

    @property
    def record(self):
        """The hash and size, as text, by name."""
        text = self[f"{self.dist_info}/RECORD"].decode()
        return {name: (digest, size) for name, digest, size in csv.reader(io.StringIO(text))}

    @property
    def tags(self):
        return self.headers("WHEEL").get_all("Tag")

    def headers(self, file):
        """Those of METADATA or WHEEL."""
        return email.message_from_bytes(self[f"{self.dist_info}/{file}"])

    def matching(self, pattern):
        """The names that match a glob from the right: "libfoo*", "demo.libs/*"."""
        return [name for name in self if Path(name).match(pattern)]

    def unpack(self, folder):
        with zipfile.ZipFile(self.path) as archive:
            for name, mode in self.modes.items():
                Path(archive.extract(name, folder)).chmod(stat.S_IMODE(mode) or 0o644)
        return folder
