"""Versions, build numbers and tags, which change everywhere or nowhere."""

import sys

import pytest

from odd.strict import read_strictly
from support.compilers import HOST, S390X
from support.judges import INSTALLERS, install, python
from support.programs import run
from support.wheels import Wheel, make_wheel, tamper

SCRIPT = ".data/scripts/tool"
OLD, NEW = f"manylinux_2_17_{HOST.arch}", f"manylinux_2_28_{HOST.arch}"


@pytest.mark.parametrize(
    ("old", "options", "new"),
    [
        ("1.0+cu128", ["--local-version="], "1.0"),
        ("1.0+cu128", ["--local-version=+CPU-Only"], "1.0+cpu.only"),
        ("1.0+cu128", ["--set-version=v2.0-RC.1"], "2.0rc1"),
        ("1.0", ["--set-version=1!2", "--local-version=cu130"], "1!2+cu130"),
    ],
)
def test_version(wheelseal, pure, old, options, new):
    path = pure({f"demo-{old}{SCRIPT}": "#!/bin/sh\n"}, version=old)
    output = wheelseal.reseal(path, *options).output
    assert output.name == f"demo-{new}-py3-none-any.whl"
    assert f"demo-{new}{SCRIPT}" in read_strictly(output)
    assert Wheel(output).headers("METADATA").get_all("Version") == [new]
    assert wheelseal.reseal(output, *options, "-w", "again")["actions"] == []


@pytest.mark.parametrize("by", INSTALLERS)
def test_installers_see_the_new_version(wheelseal, pure, tmp_path, by):
    path = pure({f"demo-1.0+cu128{SCRIPT}": "#!/bin/sh\n"}, version="1.0+cu128")
    site = install(wheelseal.reseal(path, "--local-version", "").output, tmp_path, by)
    assert python(site, "import importlib.metadata as m; print(m.version('demo'))") == "1.0"
    assert (tmp_path / "bin/tool").exists()


def test_nothing_else_in_metadata_changes(wheelseal, pure):
    text = "Metadata-Version: 2.1\r\nVersion: {}\r\nName:  demo\r\n\r\nVersion: 1.0\r\n"
    path = pure({"demo-1.0.dist-info/METADATA": text.format("1.0")})
    output = wheelseal.reseal(path, "--set-version", "2").output
    assert Wheel(output)["demo-2.dist-info/METADATA"].decode() == text.format("2")


def test_a_renamed_file_needs_an_explicit_version(wheelseal, pure):
    path = pure(version="1.0+cu128")
    path = path.rename(path.with_name("demo-1.0-py3-none-any.whl"))
    assert wheelseal.reseal(path, status=1).rules("error") == {"name-mismatch"}
    assert not wheelseal.check(wheelseal.reseal(path, "--local-version=").output).findings()


def test_a_downloaded_name_gets_its_plus_back(wheelseal, pure):
    path = pure(version="1.0+cpu")
    downloaded = path.rename(path.with_name(path.name.replace("+", "%2B")))
    assert wheelseal.reseal(downloaded).output.name == path.name


def test_folders_are_spelled_like_the_file(wheelseal, pure):
    path = pure({f"my.demo-1.0{SCRIPT}": ""}, name="My.Demo", version="1.0RC1")
    assert f"My.Demo-1.0RC1{SCRIPT}" in read_strictly(wheelseal.reseal(path).output)
    output = wheelseal.reseal(path, "--normalize-name").output
    assert f"my_demo-1.0rc1{SCRIPT}" in read_strictly(output)
    assert not wheelseal.check(output, "--pypi").rules("warning")


@pytest.mark.parametrize("other", ["demo-1.0", "demo-0.8"])
def test_two_data_folders_are_not_merged(wheelseal, pure, other):
    path = pure({f"demo-0.9{SCRIPT}": "", f"{other}.data/scripts/another": ""})
    assert "installers accept only one" in wheelseal.reseal(path, status=1)["error"]


@pytest.mark.parametrize(
    "options",
    [
        ["--python-tag=py310.py39"],
        ["--python-tag=+py2"],
        ["--python-tag=-py3"],
        ["--abi-tag=abi3", "--python-tag=cp39"],
        [f"--platform-tag={OLD}.manylinux2014_{HOST.arch}"],
        ["--build=2b"],
        ["--build="],
    ],
    ids=" ".join,
)
@pytest.mark.full
def test_tags_are_as_wheel_sets_them(wheelseal, pure, options):
    path = pure(python="py3.py38", build="1")
    output = wheelseal.reseal(path, *options).output
    peer = path.with_name(run(sys.executable, "-m", "wheel", "tags", *options, path).stdout.strip())
    assert output.name == peer.name
    ours, theirs = (sorted(Wheel(one).headers("WHEEL").items()) for one in (output, peer))
    assert ours == theirs


def test_the_last_tag_cannot_be_removed(wheelseal, pure):
    assert "no tag" in wheelseal.reseal(pure(), "--python-tag=-py3", status=2)["error"]


@pytest.fixture
def needs_glibc_2_25(tmp_path):
    source = "int getentropy(void *, unsigned long);\nint value(void) { return getentropy(0, 0); }"
    return make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core", source)})


@pytest.mark.parametrize(
    ("tag", "rule"), [(OLD, "tag-floor"), ("any", "tag-mismatch"), (S390X.platform, "tag-mismatch")]
)
def test_a_retag_that_the_binaries_cannot_honour(wheelseal, needs_glibc_2_25, tag, rule):
    refused = wheelseal.reseal(needs_glibc_2_25, "--platform-tag", tag, status=1)
    assert (refused.rules("error"), refused.output) == ({rule}, None)
    waived = wheelseal.reseal(needs_glibc_2_25, "--platform-tag", tag, "--ignore", rule)
    assert Wheel(waived.output).tags == [f"cp39-abi3-{tag}"]


def test_wheel_follows_a_file_that_was_renamed(wheelseal, needs_glibc_2_25, tmp_path):
    """PyTorch's wheels were long published so."""
    report = wheelseal.reseal(needs_glibc_2_25.rename(tmp_path / f"demo-1.0-cp39-abi3-{NEW}.whl"))
    assert Wheel(report.output).tags == [f"cp39-abi3-{NEW}"]
    assert HOST.platform in report["actions"][0]["message"]


def test_a_rename_that_the_binaries_cannot_honour(wheelseal, needs_glibc_2_25, tmp_path):
    renamed = needs_glibc_2_25.rename(tmp_path / f"demo-1.0-cp39-abi3-{OLD}.whl")
    assert wheelseal.reseal(renamed, status=1).rules() == {"tag-floor"}


def test_a_broken_binary_cannot_be_retagged(wheelseal, needs_glibc_2_25):
    name = "demo/_core.abi3.so"
    path = tamper(needs_glibc_2_25, {name: Wheel(needs_glibc_2_25)[name][:200]})
    assert name in wheelseal.reseal(path, "--platform-tag", NEW, status=2)["error"]


@pytest.mark.parametrize("dry", [[], ["--dry-run"]])
def test_in_place_spares_another_wheel(wheelseal, pure, dry):
    cpu, cuda = pure({"demo/a.py": "cpu"}), pure({"demo/a.py": "cuda"}, version="1.0+cu12")
    report = wheelseal.reseal(cuda, "--in-place", "--local-version=", *dry, status=2)
    assert cpu.name in report["error"]
    assert (Wheel(cpu)["demo/a.py"], Wheel(cuda)["demo/a.py"]) == (b"cpu", b"cuda")


def test_in_place_replaces_its_own_earlier_result(wheelseal, pure):
    path = pure()
    earlier = wheelseal.reseal(path, "-w", path.parent, "--build=1").output
    assert wheelseal.reseal(path, "--in-place", "--build=1").output == earlier
    assert list(path.parent.iterdir()) == [earlier]


def test_another_build_beside_the_input_is_not_replaced(wheelseal, tmp_path):
    cpu, cuda = (make_wheel(tmp_path, {"a.py": v}, version=v) for v in ("1.0", "1.0+cu12"))
    original = cpu.read_bytes()
    assert cpu.name in wheelseal.reseal(cuda, "-w", ".", "--local-version=", status=2)["error"]
    assert cpu.read_bytes() == original


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_two_wheels_cannot_get_one_name(wheelseal, tmp_path, options):
    wheels = [make_wheel(tmp_path, version=f"1.0+{label}") for label in "ab"]
    reports = wheelseal.reports("reseal", *wheels, "--local-version=", *options, status=2)
    assert [report["status"] for report in reports] == [0, 2]
