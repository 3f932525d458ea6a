"""Unpacks Debian's packages of any release and architecture, beside the downloaded wheels."""

import hashlib
import os
import sys
import tempfile
from pathlib import Path

from commands import run
from downloads import CACHE

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def mirror() -> str:
    """The one that this machine uses."""
    listing = run("apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").stdout
    if not listing:
        sys.exit("apt knows no mirror of Debian; run `apt-get update`")
    return listing.split()[0]


def prepare_apt(release: str, architecture: str, state: Path) -> list[str]:
    """An apt-get that keeps all its state in that folder, and so takes nothing to be installed."""
    for folder in "lists/partial", "archives/partial", "empty":
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    (state / "sources.list").write_text(f"deb [signed-by={KEYRING}] {mirror()} {release} main\n")
    settings = {
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "empty",
        "Dir::State": state,
        "Dir::State::Status": state / "status",
        "Dir::Cache": state,
        "APT::Architecture": architecture,
        "APT::Architectures": architecture,
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", "--yes", *(f"-o{name}={value}" for name, value in settings.items())]
    run(*apt, "update", "--error-on=any")
    return apt


def confine_links(root: Path) -> None:
    """qemu would follow an absolute link out of the root."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(f"{root}{target}", link.parent))


def unpack(release: str, architecture: str, *packages: str, alone: bool = False) -> Path:
    """A root with these packages and, unless `alone`, all that they need. No script is run."""
    digest = hashlib.sha256(repr(packages).encode()).hexdigest()[:8]
    root = CACHE / f"debian/{release}-{architecture}-{digest}"
    if root.exists():
        return root
    print(f"downloading {' '.join(packages)} of {release} for {architecture}", file=sys.stderr)
    root.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=root.parent) as scratch:
        tree, archives = Path(scratch, "tree"), Path(scratch, "archives")
        how = ["download"] if alone else ["install", "--download-only", "--no-install-recommends"]
        run(*prepare_apt(release, architecture, Path(scratch)), *how, *packages, cwd=archives)
        for package in sorted(archives.glob("*.deb")):
            run("dpkg-deb", "--extract", package, tree)
        confine_links(tree)
        for name in "lib", "lib64":
            if not (tree / name).exists():
                (tree / name).symlink_to(f"usr/{name}")
        return tree.rename(root)
