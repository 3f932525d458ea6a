"""`reseal DIR`."""

import os

import pytest

from odd.strict import read_strictly
from support.wheels import Wheel


@pytest.fixture
def wheel(pure):
    options = {"python": "py2.py3", "build": "7", "modes": {"demo/tool": 0o755}}
    return Wheel(pure({"demo/tool": "#!/bin/sh\n", "demo/a,b": ""}, **options))


@pytest.fixture
def folder(wheel, tmp_path):
    return wheel.unpack(tmp_path / "unpacked")


def test_an_unpacked_wheel_is_packed_again(wheelseal, wheel, folder):
    (folder / wheel.dist_info / "RECORD").unlink()
    output = wheelseal.reseal(folder).output
    read_strictly(output)
    packed = Wheel(output)
    assert (output.name, packed.modes) == (wheel.path.name, wheel.modes)
    assert packed.record == wheel.record
    assert {entry.date_time for entry in packed.entries.values()} == {(1980, 1, 1, 0, 0, 0)}


def test_a_dash_in_the_project_is_not_taken_for_the_version(wheelseal, pure, tmp_path):
    wheel = Wheel(pure(name="my-demo"))
    folder = wheel.unpack(tmp_path / "unpacked")
    (folder / wheel.dist_info).rename(folder / "my-demo-1.0.dist-info")
    assert wheelseal.reseal(folder).output.name == wheel.path.name


def test_earlier_output_is_not_packed(wheelseal, folder):
    hashes = {wheelseal.reseal(".", cwd=folder)["sha256"] for _ in range(2)}
    assert len(hashes) == 1
    assert "output folder" in wheelseal.reseal(".", "-w", ".", cwd=folder, status=2)["error"]
    assert "would be left out" in wheelseal.reseal(".", "-w", "demo", cwd=folder, status=2)["error"]


def test_a_folder_is_never_replaced(wheelseal, folder):
    assert "--in-place" in wheelseal.reseal(folder, "--in-place", status=2)["error"]


def test_a_link_within_becomes_a_copy(wheelseal, folder):
    (folder / "demo/alias").symlink_to("tool")
    members = read_strictly(wheelseal.reseal(folder).output)
    assert members["demo/alias"][:3] == members["demo/tool"][:3]


@pytest.mark.parametrize("target", ["../../unpacked.txt", "{top}.txt", "../..", "."])
def test_no_link_is_followed_out(wheelseal, folder, target):
    folder.with_suffix(".txt").write_text("private")
    (folder / "demo/link").symlink_to(target.format(top=folder))
    assert "demo/link is a link" in wheelseal.reseal(folder, status=1)["error"]


def test_a_pipe_is_refused_and_not_opened(wheelseal, folder):
    os.mkfifo(folder / "demo/pipe")
    assert "pipe is not a regular file" in wheelseal.reseal(folder, status=1)["error"]


def test_a_name_that_is_not_utf8_is_refused(wheelseal, folder):
    (folder / os.fsdecode(b"caf\xe9")).touch()
    assert "not in UTF-8" in wheelseal.reseal(folder, status=1)["error"]


@pytest.mark.parametrize(
    ("tags", "cause"),
    [("", "no Tag"), ("Tag: cp39-cp39-any\nTag: cp310-cp310-any\n", "every combination")],
)
def test_tags_that_give_no_name(wheelseal, wheel, folder, tags, cause):
    (folder / wheel.dist_info / "WHEEL").write_text(f"Wheel-Version: 1.0\n{tags}")
    assert cause in wheelseal.reseal(folder, status=2)["error"]
