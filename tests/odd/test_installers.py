"""`check` fails, and `reseal` refuses, just where an installer does. The real ones are asked."""

import pytest

from odd.test_limits import capped
from support.judges import install
from support.wheels import Wheel, make_wheel

pytestmark = pytest.mark.full

INFO, DATA = "demo-1.0.dist-info", "demo-1.0.data"
METADATA = "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n"
WHEEL = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
SCRIPTS = "[console_scripts]\n"


def pure_wheel(folder, members):
    members = {"demo/__init__.py": ""} | members
    return make_wheel(folder, members, python="py3", abi="none", platform="any")


def named(*names):
    return dict.fromkeys(names, "")


def metadata(rest):
    return {f"{INFO}/METADATA": METADATA.encode() + rest}


def entry_points(text):
    return {f"{INFO}/entry_points.txt": text}


# The members, of which the last is at fault; who fails, by the quickest; and words of the cause.
# Do not ask installer about a stray .data: it loops forever.
REJECTED = {
    "AppleDouble": (named(f"._{INFO}"), "installer", "a second such folder"),
    "file named .data": (named(DATA), "pip", "ends in .data"),
    "dot before .data": (named(f"./{DATA}/scripts/a"), "uv", "before the .data folder"),
    "folder of scripts": (named(f"{DATA}/scripts/a/b"), "uv", "takes only files"),
    "file as folder": (named("demo/a", f"{DATA}/purelib/demo/a/b"), "uv", "demo/a is a file"),
    "file as dotted folder": (named("demo/a", "demo/a-b", "demo/./a/b"), "uv", "demo/a is a file"),
    "dot at the end": (named("other/.", "other/a"), "uv", "other/. is a file"),
    "backslash": (named("demo\\a.py"), "installer", "a backslash"),
    "private use": (named("demo/a\uf03ab"), "uv", "U+F03A"),
    "joiner": (named("demo/a\u200db"), "uv", "U+200D"),
    "noncharacter": (named("demo/\uffff"), "uv", "U+FFFF"),
    "Latin-1 METADATA": (metadata(b"Author: J\xf6rg\n"), "pip", "not in UTF-8"),
    "requirement": (metadata(b"Requires-Dist: a >= 1.x y\n"), "uv", "PEP 508"),
    "Python": (metadata(b"Requires-Python: 3.6+\n"), "uv", "PEP 440"),
    "Latin-1 WHEEL": ({f"{INFO}/WHEEL": WHEEL.encode() + b"Generator: \xf6\n"}, "uv", "UTF-8"),
    "UTF-16": (entry_points(SCRIPTS.encode("utf-16")), "uv", "not in UTF-8"),
    "unmarked UTF-16": (entry_points(SCRIPTS.encode("utf-16le")), "uv", "not in UTF-8"),
    "repeated entry": (entry_points("[a]\nb = c\nb = d\n"), "uv", "line 3 repeats"),
    "call": (entry_points(SCRIPTS + "a = demo:main()\n"), "uv", "does not name a function"),
    "indent": (entry_points(SCRIPTS + "a = demo:a\n b = demo:b\n"), "uv", "is indented"),
    "semicolon": (entry_points("[a]\n; remark\n"), "pip", "is a comment"),
    "interpreter": (entry_points(SCRIPTS + "python3 = demo:a\n"), "uv", "uv refuses"),
    "script twice": (
        named(f"{DATA}/scripts/a") | entry_points(SCRIPTS + "a = demo:a\n"),
        "installer",
        "has already",
    ),
}


@pytest.mark.parametrize(("members", "judge", "cause"), REJECTED.values(), ids=REJECTED)
def test_what_an_installer_rejects_is_refused(wheelseal, tmp_path, members, judge, cause):
    path = pure_wheel(tmp_path, members)
    with pytest.raises(AssertionError, match="exited with"):
        install(path, tmp_path / "site", judge)
    for command in "check", "reseal":
        (finding,) = wheelseal.report(command, path, status=1).findings(severity="error")
        assert finding["member"] == list(members)[-1]
        assert cause in finding["message"]
    assert not (tmp_path / "wheelhouse").exists()


def test_what_all_installers_take_is_resealed(wheelseal, tmp_path):
    members = (
        named("demo/\U0001fae9.svg", "./demo/a", "demo//b", "demo/iris.data", "demo/x.dist-info")
        | metadata(b"Requires-Python: >=3.6.*\n\nA README with a \0 in it.\n")
        | entry_points(f"\n  {SCRIPTS}  # remark\n  größe = demo:a.b [c]\n  [d]\n  e = any text\n")
    )
    path = pure_wheel(tmp_path, members)
    wheelseal.check(path, "--strict")
    output = wheelseal.reseal(path).output
    for judge in "installer", "pip", "uv":
        install(output, tmp_path / judge, judge)


def test_a_refusal_can_be_met_or_waived(wheelseal, tmp_path):
    path = pure_wheel(tmp_path, named(f"._{INFO}") | entry_points(SCRIPTS.encode("utf-16")))
    (tmp_path / "good").write_text(SCRIPTS)
    mended = wheelseal.reseal(path, f"--remove=._{INFO}", f"--add=good={INFO}/entry_points.txt")
    install(mended.output, tmp_path / "site")
    waived = wheelseal.reseal(path, "--ignore=zip-path", "--ignore=metadata-format")
    assert f"._{INFO}" in Wheel(waived.output)


def test_an_added_file_cannot_take_the_place_of_a_folder(wheelseal, tmp_path):
    path = pure_wheel(tmp_path, named(f"{DATA}/purelib/p/a.py"))
    (tmp_path / "new.txt").touch()
    report = wheelseal.reseal(path, "--add=new.txt=p", status=1)
    assert "p is a file" in report.finding("zip-path")["message"]


def test_a_member_is_reported_once_however_many_files_are_above_it(wheelseal, tmp_path):
    path = pure_wheel(tmp_path, named(*("/".join("a" * depth) for depth in range(1, 51))))
    assert len(wheelseal.check(path, status=1).findings("zip-path")) == 49


def test_entry_points_are_read_a_line_at_a_time(tmp_path):
    capped("check", pure_wheel(tmp_path, entry_points("\n" * 16_000_000)), status=0)
