"""--add and --remove."""

import pytest

from odd.strict import read_strictly
from support.wheels import Wheel

INFO = "demo-1.0.dist-info"


def payload(path):
    read_strictly(path)
    return {name: data for name, data in Wheel(path).items() if not name.startswith(INFO)}


@pytest.fixture(autouse=True)
def tree(tmp_path):
    (tmp_path / "tree/sub").mkdir(parents=True)
    (tmp_path / "tree/a").write_text("A")
    (tmp_path / "tree/sub/b").write_text("B")
    (tmp_path / "tree/sub/b").chmod(0o700)


@pytest.mark.parametrize(
    ("pair", "added"),
    [
        ("tree/a=demo/x", {"demo/x": b"A"}),
        ("tree/a=./demo//", {"demo/a": b"A"}),
        ("tree/a=.", {"a": b"A"}),
        ("tree/a=demo/__init__.py", {"demo/__init__.py": b"A"}),
        ("tree=demo/t", {"demo/t/a": b"A", "demo/t/sub/b": b"B"}),
        ("tree/=.", {"a": b"A", "sub/b": b"B"}),
    ],
)
def test_add(wheelseal, pure, pair, added):
    path = pure()
    assert payload(wheelseal.reseal(path, "--add", pair).output) == payload(path) | added


def test_adding_again_is_no_edit(wheelseal, pure, tmp_path):
    first = wheelseal.reseal(pure(), "--add", "tree=demo")
    assert Wheel(first.output).modes["demo/sub/b"] == 0o100755
    second = wheelseal.reseal(first.output, "--add", "tree=demo", "-w", "again")
    assert (second["actions"], second["sha256"]) == ([], first["sha256"])

    (tmp_path / "tree/a").write_text("a")
    (tmp_path / "tree/sub/b").chmod(0o600)
    third = wheelseal.reseal(first.output, "--add", "tree=demo", "-w", "again")
    assert [action["kind"] for action in third["actions"]] == ["replace", "replace"]


@pytest.mark.parametrize(
    ("pair", "status", "cause"),
    [
        ("absent=x", 2, "cannot open absent"),
        ("tree/a=../x", 2, "not within the wheel"),
        ("tree/a=/x", 2, "not within the wheel"),
        ("tree/a=other-1.0.dist-info/x", 2, "installers accept only one"),
        ("tree/a=demo", 1, "cannot be its folder too"),
        (f"tree/a={INFO}/METADATA", 1, "name-mismatch"),
    ],
)
def test_an_addition_that_would_break_the_wheel(wheelseal, pure, pair, status, cause):
    report = wheelseal.reseal(pure(), "--add", pair, status=status)
    assert cause in str(report)
    assert report.output is None


@pytest.mark.parametrize("glob", ["demo/tests", "demo/tests/", "*/tests/*", "*.txt"])
def test_remove(wheelseal, pure, glob):
    path = pure({"demo/tests/a.txt": "", "demo/tests/sub/b.txt": "", "demo/tests.py": ""})
    kept = payload(wheelseal.reseal(path, "--remove", glob).output)
    assert list(kept) == ["demo/__init__.py", "demo/tests.py"]


def test_removing_nothing_is_a_warning(wheelseal, pure):
    path = pure()
    (finding,) = wheelseal.reseal(path, "--remove", "*.pyc").findings(severity="warning")
    assert "*.pyc" in finding["message"]
    assert wheelseal.reseal(path, "--remove", "*.pyc", "--strict", status=1).output is None


def test_removal_comes_first(wheelseal, pure):
    output = wheelseal.reseal(pure(), "--add", "tree/a=demo/", "--remove", "demo").output
    assert payload(output) == {"demo/a": b"A"}


@pytest.mark.parametrize("typed", ["demo-1.0", "Demo-2.0"])
def test_the_projects_folders_are_found_under_any_version(wheelseal, pure, typed):
    wheel = pure({f"{INFO}/old": "", "demo-1.0.data/data/kept": ""})
    options = [f"--add=tree/a={typed}.dist-info/", f"--add=tree/a={typed}.data/data/"]
    options += [f"--remove={INFO}/old", "--set-version=2.0"]
    first = wheelseal.reseal(wheel, *options).output
    assert Wheel(first).matching("*/a") == ["demo-2.0.data/data/a", "demo-2.0.dist-info/a"]
    assert not Wheel(first).matching("*/old")
    second = wheelseal.reseal(first, "-w", "again", *options).output
    assert second.read_bytes() == first.read_bytes()


def test_the_order_of_the_input_does_not_matter(wheelseal, pure):
    names = ["demo/z", "demo/b/c", "a", "zz"]
    output = wheelseal.reseal(pure(dict.fromkeys(names, ""))).output
    assert list(Wheel(output)) == [
        *sorted([*names, "demo/__init__.py"]),
        *(f"{INFO}/{name}" for name in ("METADATA", "WHEEL", "RECORD")),
    ]


def test_a_name_that_looks_like_a_pattern(wheelseal, pure):
    output = wheelseal.reseal(pure({"demo/[id].js": ""}), "--remove=demo/[id].js").output
    assert list(payload(output)) == ["demo/__init__.py"]
    both = pure({"demo/[id].js": "", "demo/i.js": ""})
    assert "matches demo/i.js" in wheelseal.reseal(both, "--remove=demo/[id].js", status=2)["error"]
    output = wheelseal.reseal(both, "--remove=demo/[[]id].js").output
    assert list(payload(output)) == ["demo/__init__.py", "demo/i.js"]


def test_a_private_wheel_stays_private_in_place(wheelseal, pure):
    path = pure()
    path.chmod(0o600)
    assert wheelseal.reseal(path, "--in-place", "--build=1").output.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    "names",
    [
        ("demo-1.0.data/data/a", "demo-1.0.dev1.data/data/b"),
        ("demo/a", "demo-1.0.data/purelib/demo/a"),
    ],
)
@pytest.mark.parametrize("doomed", [0, 1])
def test_of_two_rivals_only_the_named_one_is_removed(wheelseal, pure, names, doomed):
    option = f"--remove={names[doomed]}"
    first = wheelseal.reseal(pure({name: name for name in names}), option).output
    assert set(payload(first).values()) == {b"value = 1\n", names[not doomed].encode()}
    assert payload(wheelseal.reseal(first, option, "-w", "again").output) == payload(first)


@pytest.mark.parametrize("where", ["--in-place", "--wheel-dir=out"])
def test_a_wheel_is_not_packed_into_itself(wheelseal, pure, where):
    path = pure()
    (path.parent / "note").write_text("a note")
    report = wheelseal.reseal(path, where, "--add=dist=demo/data")
    assert Wheel(report.output).matching("demo/data/*") == ["demo/data/note"]


def test_stray_files_that_it_packs_are_reported(wheelseal, pure, tmp_path):
    path = pure({"demo/built.pyc": ""})
    assert wheelseal.reseal(path, "--strict")["findings"] == []
    (tmp_path / "data/.git").mkdir(parents=True)
    (tmp_path / "data/.git/config").write_text("")
    report = wheelseal.reseal(path, "--strict", "--add=data=demo/data", status=1)
    assert report.finding("stray-file")["member"] == "demo/data/.git/config"
