"""Unpacks conda-forge's packages with micromamba, beside the downloaded wheels.

Its sysroots are the glibc of CentOS and its successors, on which the manylinux images are built.
"""

import sys
import tempfile
from pathlib import Path

from commands import Word, run
from debian import confine_links
from downloads import CACHE

PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


def unpack(package: str, version: str, platform: str = "linux-64") -> Path:
    """A prefix with this package alone."""
    prefix = CACHE / f"conda/{package}-{version}-{platform}"
    if prefix.exists():
        return prefix
    print(f"downloading {package} {version} for {platform}", file=sys.stderr)
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=prefix.parent) as scratch:
        tree = Path(scratch, "tree")
        source = "--override-channels", "--channel", "conda-forge", "--platform", platform
        create = "micromamba", "create", "--yes", "--no-deps", "--prefix", tree
        run(*create, *source, f"{package}={version}")
        confine_links(tree)
        return tree.rename(prefix)


def sysroot(arch: str, glibc: str) -> Path:
    """A root with that glibc, such as "2.17": its libraries, its loader and its headers."""
    (root,) = unpack(f"sysroot_{PLATFORMS[arch]}", glibc).glob("*-conda-linux-gnu/sysroot")
    return root


def loader(glibc: str, *folders: Path) -> list[Word]:
    """The start of a command that runs an x86-64 program on that glibc, with these folders too.

    Build the program with `--sysroot`, and with `-B` for the sysroot's usr/lib64.
    """
    libraries = sysroot("x86_64", glibc) / "lib64"
    path = ":".join(map(str, [libraries, *folders]))
    return [libraries / "ld-linux-x86-64.so.2", "--inhibit-cache", "--library-path", path]
