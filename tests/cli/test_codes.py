"""Each warning and refusal has a code, which every format carries and `rules` explains."""

import os

import pytest

from support.compilers import HOST
from support.wheels import make_wheel


@pytest.fixture
def refused(tmp_path):
    """Arguments that `reseal` refuses."""
    os.mkfifo(tmp_path / "pipe")
    return make_wheel(tmp_path / "dist"), "--add", "pipe=demo/pipe"


def test_a_refusal_is_a_finding_in_json(wheelseal, refused):
    report = wheelseal.reseal(*refused, status=1)
    finding = report.finding("file-unsupported")
    assert (finding["severity"], finding["message"]) == ("error", report["error"])


def test_text_tells_a_refusal_once(wheelseal, refused):
    process = wheelseal("reseal", *refused, status=1)
    assert process.stdout == ""
    assert process.stderr.count("\n") == 1
    assert process.stderr.endswith(" [file-unsupported]\n")


def test_the_annotation_of_a_refusal_has_its_code(wheelseal, refused):
    (line,) = wheelseal("reseal", *refused, "--format=github", status=1).stdout.splitlines()
    assert line.startswith("::error title=file-unsupported::")


def test_a_refusal_cannot_be_waived(wheelseal, refused):
    process = wheelseal("reseal", *refused, "--ignore=file-unsupported", status=2)
    assert "cannot be waived" in process.stderr
    assert "cannot waive" in " ".join(wheelseal("rules", "file-unsupported").stdout.split())


def test_two_files_cannot_get_one_name(wheelseal, tmp_path):
    members = {"demo-1.0.data/purelib/demo/a.so": HOST.library("a.so"), "demo/a.so": "other"}
    path = make_wheel(tmp_path / "dist", members, platform=HOST.platform)
    assert wheelseal.repair(path, status=1).rules() == {"member-conflict"}


def test_a_program_with_a_payload_is_not_stripped(wheelseal, tmp_path):
    members = {"demo/tool": HOST.program("tool").read_bytes() + b"a payload" * 10}
    path = make_wheel(tmp_path / "dist", members, platform=HOST.platform)
    assert wheelseal.repair(path, "--strip").rules() == {"strip-skipped"}


def test_a_program_with_a_payload_is_not_grown(wheelseal, tmp_path):
    members = {"demo/tool": HOST.program("tool").read_bytes() + b"a payload" * 10}
    path = make_wheel(tmp_path / "dist", members, platform=HOST.platform)
    report = wheelseal.repair(path, "--rpath", "demo/tool=$ORIGIN/" + "long" * 50, status=1)
    assert report.rules() == {"relink-unsafe"}


@pytest.mark.parametrize("waiver", ["option-unused", "repair-caveat"])
def test_a_warning_is_waived_by_its_own_code_or_by_its_group(wheelseal, tmp_path, waiver):
    arguments = make_wheel(tmp_path / "dist"), "--strict", "--remove=nothing"
    assert wheelseal.reseal(*arguments, status=1).rules() == {"option-unused"}
    assert wheelseal.reseal(*arguments, "--ignore=strip-skipped", status=1)["waived"] == 0
    (tmp_path / "wheelseal.toml").write_text(f'ignore = ["{waiver}"]')
    assert wheelseal.reseal(*arguments)["waived"] == 1
