"""The wheels and the archives of sources that scripts/release has left in dist/."""

import json
import os
import re
import tarfile

import pytest

from support.installs import assert_imports, make_job, static_wheel
from support.programs import ROOT, run
from support.sdists import make_sdist
from support.wheels import Wheel

pytestmark = pytest.mark.full

EMPTY_ROOT = ["unshare", "--root=.", *(["--map-root-user"] if os.getuid() else [])]
RUNNERS = {"x86_64": EMPTY_ROOT, "aarch64": ["qemu-aarch64", "-cpu", "cortex-a72"]}
# Each command's exit status and arguments. Together they reach every library.
COMMANDS = {
    "repair": (0, "dist/*.whl", "--ldpaths=lib"),
    "check": (0, "wheelhouse/*", "dist/*.tar.gz"),
    "reseal": (0, "wheelhouse/*", "--build=1", "--wheel-dir=resealed"),
    "shrink": (0, "wheelhouse/*", "--zip-compression-level=9", "--wheel-dir=shrunk"),
    "show": (0, "wheelhouse/*"),
    "diff": (1, "dist/*.whl", "wheelhouse/*"),
    "rules": (0,),
}
# Debian's source packages, and the archives that come from each.
OWNERS = {
    "elfutils": "elf",
    "gcc-runtime": "gcc gcc_eh stdc++",
    "glib2.0": "glib-2.0",
    "glibc": "c m m-2.36 m-2.41 mvec dl pthread",
    "jansson": "jansson",
    "libarchive": "archive",
    "libdeflate": "deflate",
    "libisal": "isal",
    "libzip": "zip",
    "libzstd": "zstd",
    "lz4": "lz4",
    "openssl": "crypto",
    "pcre2": "pcre2-8",
    "tomlplusplus": "",
    "zlib": "z",
    "zycore-c": "",
    "zydis": "Zydis",
}


def members(machine, pattern):
    """The contents of those that match, by what the pattern's group holds."""
    wheel = Wheel(static_wheel(machine))
    return {match[1]: wheel[name] for name in wheel if (match := re.search(pattern, name))}


def run_every_command(machine, folder):
    make_job(folder)
    make_sdist(folder / "dist")
    (folder / "wheelseal.toml").write_text('temp-dir = "."')
    (folder / "wheelseal").write_bytes(members(machine, "/scripts/(.*)")["wheelseal"])
    (folder / "wheelseal").chmod(0o755)
    program = *RUNNERS[machine], "./wheelseal"
    listed = re.findall(r"^  ([a-z]+) [A-Z[]", run(*program, "--help", cwd=folder).stdout, re.M)
    assert sorted(listed) == sorted(COMMANDS)
    reports = {
        name: run(*program, name, *words, "--format=json", cwd=folder, status=status).stdout
        for name, (status, *words) in COMMANDS.items()
    }
    return {name: text.replace(str(folder), "") for name, text in reports.items()}


def test_both_programs_have_every_command_and_agree(tmp_path):
    native, emulated = (run_every_command(machine, tmp_path / machine) for machine in RUNNERS)
    assert json.loads(native["show"])["wheels"][0]["facts"]["cpu"] == "x86-64"
    assert native == emulated  # also in the digests of the wheels that they wrote
    assert_imports(*tmp_path.glob("aarch64/shrunk/*"), tmp_path / "site")


@pytest.mark.parametrize("machine", RUNNERS)
def test_whatever_is_linked_has_its_licence(machine):
    link_map = (ROOT / "build/static" / machine / "wheelseal/link.map").read_text()
    linked = set(re.findall(r"/lib([^/\s]+)\.a\(", link_map))
    assert {"c", "Zydis"} <= linked <= set(" ".join(OWNERS.values()).split())
    licenses = members(machine, "/licenses/(.*)")
    assert set(re.findall(r"^    (\S+) ", licenses["NOTICE"].decode(), re.M)) == set(OWNERS)
    for name in *OWNERS, "LICENSE", "texts/Apache-2.0", "texts/LGPL-2.1", "texts/LGPL-3":
        assert b"copyright" in licenses[name].lower()


@pytest.mark.parametrize("machine", RUNNERS)
def test_the_sources_that_the_notice_promises_are_there(machine):
    notice = members(machine, "/licenses/(NOTICE)")["NOTICE"].decode()
    with tarfile.open(ROOT / "dist" / re.search(r"\S+-sources\.tar", notice)[0]) as archive:
        names = "\n".join(archive.getnames())
    for name in "glibc", "glib2.0", "elfutils":
        version = re.search(rf"^    {name} (\S+)", notice, re.M)[1]
        assert f"/{name}_{version}.dsc" in names
        assert re.search(rf"/{name}_\S+\.orig\.tar", names)
    assert "/wheelseal/src/cli/main.c" in names
