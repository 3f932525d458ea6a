"""Names from a wheel stay text, in every command and format. The page is in show/test_page.py."""

import json
import re
import unicodedata

import pytest

from support.hostile import NAMES, NEEDED, NOT_UTF8, hostile_wheel
from support.wheels import make_wheel

OUR_ANNOTATION = re.compile(r"::(error|warning|notice) title=[a-z-]+::demo-1\.0-")


@pytest.fixture(scope="module")
def commands(tmp_path_factory):
    hostile = hostile_wheel(tmp_path_factory.mktemp("hostile"))
    writable = hostile_wheel(tmp_path_factory.mktemp("writable"), is_utf8=True)
    plain = make_wheel(tmp_path_factory.mktemp("plain"))
    return {
        "check": ["check", hostile],
        "show": ["show", hostile],
        "diff": ["diff", plain, hostile],
        "reseal": ["reseal", writable, "--remove", "[!d]*"],
    }


def output_of(wheelseal, tmp_path, *arguments):
    """As strict UTF-8, and with no translation of line endings."""
    with (tmp_path / "stdout").open("wb") as stdout:
        process = wheelseal(*arguments, stdout=stdout, status=None)
    assert process.returncode in (0, 1), process.stderr
    return (tmp_path / "stdout").read_bytes().decode()


@pytest.mark.parametrize("command", ["check", "show", "diff", "reseal"])
@pytest.mark.parametrize("form", ["text", "github", "json"])
def test_no_command_gets_through(wheelseal, tmp_path, commands, command, form):
    text = output_of(wheelseal, tmp_path, *commands[command], "-v", "--format", form)
    assert text.count("injected") >= 5
    assert "not-utf8-" in text
    assert {c for c in text if unicodedata.category(c)[0] == "C"} == {"\n"}
    assert "##[" not in text
    assert "##vso[" not in text
    for line in text.split("\n"):
        if line.lstrip().startswith("::"):
            assert form == "github"
            assert OUR_ANNOTATION.match(line)
            for inner in line.split("%0A")[1:]:
                assert not inner.lstrip().startswith("::")


def test_text_spells_out_what_it_will_not_print(wheelseal, tmp_path, commands):
    text = output_of(wheelseal, tmp_path, *commands["check"], "-v")
    for spelling in r"\x1b[2J\x1b]0;title\x07", r"right\xe2\x80\xaeleft", NOT_UTF8, "naïve 名前":
        assert f"error[record-stale]: {spelling}: " in text


def test_json_gives_back_each_name_exactly(wheelseal, tmp_path, commands):
    text = output_of(wheelseal, tmp_path, *commands["show"], "--format", "json")
    (wheel,) = json.loads(text)["wheels"]
    assert text.isascii()
    assert {finding.get("member") for finding in wheel["findings"]} >= {*NAMES, NOT_UTF8}
    assert {member["name"] for member in wheel["facts"]["members"]} >= {*NAMES, NOT_UTF8}
    assert wheel["facts"]["binaries"][0]["needs"][0]["name"] == NEEDED


def test_a_path_that_starts_a_line_is_no_command_either(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"demo/a.py": ""})
    moved = tmp_path / "::error::x" / path.name
    moved.parent.mkdir()
    path.rename(moved)
    text = wheelseal("check", moved.relative_to(tmp_path)).stdout
    assert text.startswith(r"\x3a:error::x/demo-1.0")
