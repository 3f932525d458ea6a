"""An ambiguous or damaged wheel gets one clear message, and nothing is written."""

import zlib

import pytest

from odd.archives import DESCRIPTOR_FLAG, Archive, Entry, deflate, extra
from support.wheels import make_wheel

NAME = "demo/data.txt"
DATA = b"some text\n" * 50
PURE = {"python": "py3", "abi": "none", "platform": "any"}


@pytest.fixture
def archive(tmp_path):
    return Archive(make_wheel(tmp_path, {"demo/__init__.py": "", NAME: DATA}, **PURE))


def refusal(wheelseal, path, *options, status):
    before = path.read_bytes()
    process = wheelseal("reseal", path.name, *options, status=status)
    assert path.read_bytes() == before
    assert not (wheelseal.folder / "wheelhouse").exists()
    assert path.name in process.stderr + process.stdout
    return process.stderr + process.stdout


AMBIGUOUS = {
    "disagree on the name": {"local": {"name": b"demo/other.py"}},
    "disagree on the compression": {"local": {"method": 0}},
    "disagree on the CRC or size": {"local": {"size": 1}},
    "descriptor and the central": {"flags": DESCRIPTOR_FLAG, "after": bytes(12)},
    "two members have this name": {"name": b"demo/__init__.py"},
    "overlaps another": {"central": {"offset": 0}},
    "NUL byte": {"name": b"demo/data.txt\0.py"},
    "not in UTF-8": {"name": b"demo/caf\xe9.txt"},
    "gives another name": {"extras": extra(0x7075, b"\1\0\0\0\0demo/other.py")},
    "a directory entry has contents": {"name": b"demo/data/"},
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_ambiguity_is_refused(wheelseal, archive, cause):
    vars(archive[NAME]).update(AMBIGUOUS[cause])
    assert cause in refusal(wheelseal, archive.write(), "--ignore", "zip-structure", status=1)
    assert "zip-structure" in wheelseal.check(archive.path, status=1).rules("error")


DAMAGED = {
    "CRC does not match": {"crc": 1},
    "inflates beyond its declared size": {"size": 10, "crc": zlib.crc32(DATA[:10])},
    "less than its declared size": {"size": len(DATA) + 1},
    "damaged": {"packed": b"\xff" * 30},
    "cut short": {"packed": deflate(DATA)[:-3]},
    "encrypted": {"flags": 1},
    "method": {"method": 12},
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_a_damaged_member_is_never_sealed(wheelseal, archive, cause):
    vars(archive[NAME]).update(DAMAGED[cause])
    message = refusal(wheelseal, archive.write(), status=2)
    assert NAME in message
    assert cause in message
    assert wheelseal.check(archive.path, status=1).finding("zip-structure")["member"] == NAME


@pytest.mark.parametrize("option", [f"--remove={NAME}", f"--add=good={NAME}"])
def test_a_damaged_member_can_be_removed_or_replaced(wheelseal, archive, option, tmp_path):
    archive[NAME].crc = 1
    (tmp_path / "good").write_bytes(DATA)
    assert not wheelseal.check(wheelseal.reseal(archive.write(), option).output).findings()


@pytest.mark.parametrize(
    "name",
    ["../x", "/x", "demo/../../x", "C:/x", "demo\\..\\..\\x", "demo-1.0.data/x/y", "a\nb", "demo"],
)
def test_a_name_that_cannot_be_installed_is_refused(wheelseal, archive, name):
    archive.entries.append(Entry.of(name, b""))
    assert "zip-path" in refusal(wheelseal, archive.write(), status=1)


@pytest.mark.parametrize(
    ("cut", "cause"), [(0, "empty"), (3, "not a ZIP"), (100, "truncated"), (-1, "truncated")]
)
def test_a_cut_file(wheelseal, archive, cut, cause):
    archive.path.write_bytes(archive.path.read_bytes()[:cut])
    assert cause in refusal(wheelseal, archive.path, status=2)


def test_no_dist_info(wheelseal, archive):
    del archive.entries[2:]
    assert "no .dist-info" in refusal(wheelseal, archive.write(), status=2)


@pytest.mark.parametrize(("prefix", "slash"), [(b"./", b"/"), (b"build/", b"/"), (b"", b"\\")])
def test_a_dist_info_that_is_not_at_the_top_is_named(wheelseal, archive, prefix, slash):
    for entry in archive.entries:
        entry.name = prefix + entry.name.replace(b"/", slash)
    name = prefix + b"demo-1.0.dist-info" + slash + b"WHEEL"
    assert f"it has {name.decode()}," in refusal(wheelseal, archive.write(), status=2)


def test_two_dist_infos(wheelseal, archive):
    archive.entries.append(Entry.of("demo-0.9.dist-info/METADATA", b""))
    assert "demo-0.9.dist-info" in refusal(wheelseal, archive.write(), status=2)


@pytest.mark.parametrize("file", ["METADATA", "WHEEL"])
def test_a_file_that_installers_need_is_absent(wheelseal, archive, file):
    archive.entries.remove(archive[file])
    message = refusal(wheelseal, archive.write(), status=1)
    assert file in message
    assert "absent" in message


@pytest.mark.parametrize("file", ["METADATA", "WHEEL"])
def test_utf16_is_named(wheelseal, tmp_path, file):
    members = {f"demo-1.0.dist-info/{file}": "Name: demo\n".encode("utf-16")}
    assert f"{file} is in UTF-16" in refusal(wheelseal, make_wheel(tmp_path, members), status=2)
