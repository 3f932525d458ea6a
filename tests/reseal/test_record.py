"""The plain job: a right RECORD, and the same bytes every time."""

import hashlib
import os
import stat

import pytest

from odd.strict import read_strictly
from support.compilers import HOST
from support.judges import import_value, install
from support.wheels import DATE, Wheel, make_wheel, tamper

LINK = stat.S_IFLNK | 0o777


def test_a_wheel_edited_by_hand_is_mended(wheelseal, pure, tmp_path):
    changes = {"demo/__init__.py": "value = 2\n", "demo/new.py": "", "demo/old.py": None}
    path = tamper(pure({"demo/old.py": ""}), changes)
    stale = wheelseal.check(path, status=1).findings("record-stale")
    assert {finding["member"] for finding in stale} == set(changes)

    report = wheelseal.reseal(path)
    assert [(action["kind"], action["member"]) for action in report["actions"]] == [
        ("record", "demo/__init__.py"),
        ("record", "demo/new.py"),
        ("record", "demo/old.py"),
    ]
    assert {f["member"] for f in report.findings("record-mended", "warning")} == set(changes)
    assert import_value(install(report.output, tmp_path / "prefix"), "demo") == 2


@pytest.mark.parametrize("command", ["reseal", "repair"])
@pytest.mark.parametrize(
    "change",
    [
        {"demo/a.py": "b"},
        {"demo/new.py": ""},
        {"demo/a.py": None},
        {"demo-1.0.dist-info/RECORD": None},
    ],
    ids=["changed", "added", "lost", "no RECORD"],
)
def test_strict_blesses_no_change(wheelseal, tmp_path, command, change):
    members = {"demo/_core.abi3.so": HOST.extension("_core"), "demo/a.py": "a"}
    path = tamper(make_wheel(tmp_path / "dist", members), change)
    report = wheelseal.report(command, path, "--strict", status=1)
    assert [report.finding("record-mended")["member"]] == list(change)
    assert wheelseal.report(command, path, "--strict", "--ignore=record-mended").output


def test_a_change_that_was_asked_for_is_no_surprise(wheelseal, pure, tmp_path):
    (tmp_path / "a").write_text("new")
    options = "--add=a=demo/__init__.py", "--add=a=demo/a", "--remove=demo/old.py"
    assert wheelseal.reseal(pure({"demo/old.py": ""}), "--strict", *options)["findings"] == []


def test_the_path_and_hash_are_printed(wheelseal, pure, tmp_path):
    path = pure()
    text = wheelseal("reseal", path).stdout
    assert f"wheelhouse/{path.name}" in text
    assert hashlib.sha256((tmp_path / "wheelhouse" / path.name).read_bytes()).hexdigest() in text


def test_a_dry_run_writes_nothing(wheelseal, pure, tmp_path):
    report = wheelseal.reseal(tamper(pure(), {"demo/new.py": ""}), "--dry-run", "--build", "1")
    assert {action["kind"] for action in report["actions"]} == {"record", "set", "update"}
    assert [path.name for path in tmp_path.iterdir()] == ["dist"]


def test_the_input_is_replaced_only_on_request(wheelseal, pure):
    path = tamper(pure(), {"demo/new.py": ""})
    before = path.read_bytes()
    assert "--in-place" in wheelseal.reseal(path, "-w", path.parent, status=2)["error"]
    assert path.read_bytes() == before
    wheelseal.reseal(path, "--in-place")
    read_strictly(path)
    renamed = wheelseal.reseal(path, "--in-place", "--build", "2").output
    assert list(path.parent.iterdir()) == [renamed]


def test_links_become_copies(wheelseal, pure):
    links = {"demo/libx.so": "libx.so.1", "demo/libx.so.1": "../lib/./x", "top": "demo/libx.so"}
    path = pure(links | {"lib/x": "code" * 99}, modes=dict.fromkeys(links, LINK) | {"lib/x": 0o755})
    assert wheelseal.check(path).rules("warning") == {"zip-path", "top-level"}
    output = wheelseal.reseal(path).output
    members = read_strictly(output)
    for link in links:
        assert members[link][:3] == members["lib/x"][:3]


@pytest.mark.parametrize("target", ["absent", "../../outside", "/demo/__init__.py", ".", "link"])
def test_a_link_to_no_file_in_the_wheel_is_refused(wheelseal, pure, target):
    path = pure({"demo/link": target}, modes={"demo/link": LINK})
    assert "demo/link is a link" in wheelseal.reseal(path, status=1)["error"]
    assert "demo/link" not in Wheel(wheelseal.reseal(path, "--remove", "demo/link").output)


@pytest.mark.parametrize(
    ("epoch", "date"),
    [
        ("", DATE),
        (0, (1980, 1, 1, 0, 0, 0)),
        (315532799, (1980, 1, 1, 0, 0, 0)),
        (1710037800, (2024, 3, 10, 2, 30, 0)),  # a time that New York's clocks skipped
        (2**33, (2107, 12, 31, 23, 59, 58)),
    ],
)
def test_times(wheelseal, pure, epoch, date):
    env = {"SOURCE_DATE_EPOCH": epoch, "TZ": "EST5EDT,M3.2.0,M11.1.0"}
    output = wheelseal.reseal(pure(), "--add", f"{__file__}=demo/", env=env).output
    assert {entry.date_time for entry in Wheel(output).entries.values()} == {date}


def test_the_surroundings_change_no_byte(wheelseal, pure, tmp_path):
    folder = Wheel(pure({"demo/Z.py": "", "demo/a.py": "", "demo/é.py": ""})).unpack(tmp_path / "a")
    first = wheelseal.reseal(folder, "-j1", env={"LC_ALL": "C"})["sha256"]
    os.utime(folder / "demo/a.py", (0, 0))
    (folder / "demo/a.py").chmod(0o600)
    env = {"LC_ALL": "C.UTF-8", "TZ": "NZST-12"}
    assert wheelseal.reseal(folder, "-j3", env=env, umask=0o077)["sha256"] == first
