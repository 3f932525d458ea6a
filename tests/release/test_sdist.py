"""What `check` makes of an sdist."""

import gzip
import tarfile

import pytest

from rules.specimens import noise
from support.compilers import HOST
from support.sdists import Link, make_sdist

BOTH = pytest.mark.parametrize("suffix", [".tar.gz", ".zip"])


def facts(report, rule):
    return [(f["severity"], f.get("member")) for f in report.findings(rule)]


@BOTH
def test_a_sound_one_passes_and_nothing_is_unpacked(wheelseal, tmp_path, suffix):
    path = make_sdist(tmp_path, {"demo/é名.py": "", "data": noise(300_000)}, suffix=suffix)
    assert wheelseal.check(path, "--strict", "--temp-dir", "absent").findings() == []
    assert list(tmp_path.iterdir()) == [path]


@BOTH
def test_names_come_back_exactly(wheelseal, tmp_path, suffix):
    path = make_sdist(tmp_path, {"é名.pyc": ""}, suffix=suffix)
    assert facts(wheelseal.check(path), "stray-file") == [("warning", "demo-1.0/é名.pyc")]


def test_a_name_that_is_not_utf8(wheelseal, tmp_path):
    path = make_sdist(tmp_path, {"\udce9.pyc": ""})
    assert facts(wheelseal.check(path), "stray-file") == [("warning", r"demo-1.0/\xe9.pyc")]


def test_name_folder_and_metadata_must_agree(wheelseal, tmp_path):
    renamed = make_sdist(tmp_path).rename(tmp_path / "demo-1.1.tar.gz")
    members = [f["member"] for f in wheelseal.check(renamed, status=1).findings("name-mismatch")]
    assert members == ["demo-1.0", "demo-1.0/PKG-INFO"]
    nested = make_sdist(tmp_path, {"PKG-INFO": None, "demo.egg-info/PKG-INFO": "Name: demo"})
    assert "absent" in wheelseal.check(nested, status=1).finding("name-mismatch")["message"]


@pytest.mark.parametrize("plus", ["%2B", "%2b"])
def test_a_download_may_have_escaped_the_plus(wheelseal, tmp_path, plus):
    path = make_sdist(tmp_path, version="1.0+cpu").rename(tmp_path / f"demo-1.0{plus}cpu.tar.gz")
    assert wheelseal.check(path, status=None).findings("name-mismatch", "error") == []


def test_requirements_must_parse(wheelseal, tmp_path):
    path = make_sdist(tmp_path, fields="Requires-Dist: numpy 2")
    assert facts(wheelseal.check(path, status=1), "metadata-format") == [
        ("error", "demo-1.0/PKG-INFO")
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"name": "My-Demo"}, "must start with my_demo"),
        ({"version": "1.0.RC1"}, "must end in -1.0rc1.tar.gz"),
        ({"suffix": ".zip"}, "must end in -1.0.tar.gz"),
        ({"version": "1.0+cpu"}, "no local version"),
        ({"fields": "License-File: COPYING"}, "is not in the sdist"),
        ({"fields": "Classifier: Private :: Do Not Upload"}, "private"),
    ],
)
def test_what_only_pypi_rejects(wheelseal, tmp_path, options, words):
    path = make_sdist(tmp_path, **options)
    wheelseal.check(path, "--strict")
    (finding,) = wheelseal.check(path, "--pypi", status=1).findings(severity="error")
    assert words in finding["message"]


def test_a_licence_file_lies_at_its_own_path(wheelseal, tmp_path):
    path = make_sdist(tmp_path, {"legal/COPYING": ""}, fields="License-File: legal/COPYING")
    wheelseal.check(path, "--pypi", "--strict")


def test_budgets(wheelseal, tmp_path):
    path = make_sdist(tmp_path, {"big": bytes(5000)})
    wheelseal.check(path, "--max-size", path.stat().st_size, "--max-unpacked-size", "6000")
    report = wheelseal.check(path, "--max-size", "100", "--max-unpacked-size", "5000", status=1)
    assert report.rules() == {"size-wheel", "size-unpacked"}
    assert report.finding("size-wheel")["details"][0].startswith("demo-1.0/big unpacks to 5,000")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("LICENSE", Link("../../LICENSE")),
        ("LICENSE", Link("/usr/share/LICENSE")),
        ("LICENSE", Link("../LICENSE", tarfile.LNKTYPE)),
        ("pipe", Link("", tarfile.FIFOTYPE)),
        ("../../a.py", ""),
    ],
)
def test_what_leads_outside_or_is_no_file(wheelseal, tmp_path, name, content):
    path = make_sdist(tmp_path, {name: content})
    assert facts(wheelseal.check(path, status=1), "sdist-layout") == [("error", f"demo-1.0/{name}")]


def test_links_within_are_sound(wheelseal, tmp_path):
    hard = Link("demo-1.0/LICENSE", tarfile.LNKTYPE)
    members = {"LICENSE": "MIT", "a/LICENSE": Link("../LICENSE"), "a/top": Link(".."), "b": hard}
    assert wheelseal.check(make_sdist(tmp_path, members)).findings() == []


def test_layout(wheelseal, tmp_path):
    members = {
        "^other/a": "",
        "^other/b": "",
        "^/abs": "",
        "pyproject.toml": None,
        "a": "",
        "A": "",
    }
    assert facts(wheelseal.check(make_sdist(tmp_path, members), status=1), "sdist-layout") == [
        ("error", "other"),
        ("error", "/"),
        ("error", None),
        ("warning", "demo-1.0/A"),
    ]
    wheelseal.check(make_sdist(tmp_path, {"pyproject.toml": None, "setup.py": ""}), "--strict")


@BOTH
def test_binaries_are_told_by_their_bytes(wheelseal, tmp_path, suffix):
    library = HOST.library("libdemo.so")
    members = {"tool": library, "a.a": "!<arch>\n", "tests/a.so": library, "b.so": "", "c": "MZ..."}
    assert facts(wheelseal.check(make_sdist(tmp_path, members, suffix=suffix)), "sdist-binary") == [
        ("warning", "demo-1.0/tool"),
        ("warning", "demo-1.0/a.a"),
        ("note", "demo-1.0/tests/a.so"),
    ]


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    ("suffix", "damage"),
    [
        (".tar.gz", lambda data: b""),
        (".tar.gz", lambda data: data[: len(data) // 2]),
        (".tar.gz", lambda data: data[:-1]),
        (".tar.gz", lambda data: flip(data, len(data) // 2)),  # only the CRC shows this
        (".tar.gz", gzip.decompress),
        (".tar.gz", gzip.compress),
        (".tar.gz", lambda data: gzip.compress(gzip.decompress(data)[:9000])),
        (".zip", lambda data: data[: len(data) // 2]),
        (".zip", lambda data: flip(data, len(data) // 2)),
    ],
)
def test_damage(wheelseal, tmp_path, suffix, damage):
    path = make_sdist(tmp_path, {"data": noise(300_000)}, suffix=suffix)
    path.write_bytes(damage(path.read_bytes()))
    assert wheelseal.check(path, status=2)["error"].endswith("; build the sdist again")


def test_several_gzip_streams_and_padding(wheelseal, tmp_path):
    path = make_sdist(tmp_path, {"a.pyc": ""})
    plain = gzip.decompress(path.read_bytes())
    path.write_bytes(gzip.compress(plain[:700]) + gzip.compress(plain[700:]) + bytes(100))
    assert wheelseal.check(path).rules() == {"stray-file"}


@pytest.mark.parametrize(
    ("name", "size", "limit"),
    [("PKG-INFO", 17 << 20, "16.0 MiB"), ("a", 65 << 30, "64.00 GiB"), ("a" * 5000, 0, "4.0 KiB")],
    ids=["metadata", "unpacked", "name"],
)
def test_limits_are_met_before_the_bytes(wheelseal, tmp_path, name, size, limit):
    entry = tarfile.TarInfo(f"demo-1.0/{name}")
    entry.size = size
    (tmp_path / "demo-1.0.tar.gz").write_bytes(gzip.compress(entry.tobuf()))
    assert wheelseal.check("demo-1.0.tar.gz", status=2)["error"].endswith(f"the limit is {limit}")


@pytest.mark.parametrize("name", ["demo.tar.gz", "demo-1.0.tar.bz2", "demo-1.0.tgz"])
def test_a_wrong_name(wheelseal, tmp_path, name):
    make_sdist(tmp_path).rename(tmp_path / name)
    assert "project-version.tar.gz" in wheelseal.check(name, status=2)["error"]


@pytest.mark.parametrize("command", ["repair", "reseal", "show"])
def test_other_commands_say_what_it_is(wheelseal, tmp_path, command):
    assert "it is an sdist" in wheelseal(command, make_sdist(tmp_path), status=2).stderr
