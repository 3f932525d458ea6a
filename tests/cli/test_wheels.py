"""How the wheels of a call are found, and what their statuses come to."""

import shutil

from support.wheels import make_wheel, tamper


def pure(folder, name):
    return make_wheel(
        folder, {f"{name}.py": ""}, name=name, python="py3", abi="none", platform="any"
    )


def test_all_are_tried_and_the_highest_status_wins(wheelseal, tmp_path):
    stale = tamper(pure(tmp_path, "stale"), {"stale.py": "changed"})
    sound = pure(tmp_path, "sound")
    wheelseal("check", stale, sound, status=1)
    absent, first, second = wheelseal.reports("check", "absent.whl", stale, sound, status=2)
    assert absent["error"]
    assert (first.rules(), second.rules()) == ({"record-stale"}, set())
    assert absent.stderr.startswith("wheelseal: absent.whl: ")
    assert absent.stderr.count("\n") == 1


def test_quoted_patterns_are_expanded_in_order_and_once(wheelseal, tmp_path):
    last, first = (f"dist/{pure(tmp_path / 'dist', name).name}" for name in "ba")
    reports = wheelseal.reports("check", "dist/*.whl", last)
    assert [report["path"] for report in reports] == [first, last]


def test_a_pattern_that_matches_nothing_fails_without_stopping_the_rest(wheelseal, wheel):
    nothing, found = wheelseal.reports("reseal", "none/*.whl", wheel, status=2)
    assert nothing.stderr == "wheelseal: none/*.whl: no file matches this pattern\n"
    assert found.output.exists()


def test_a_path_that_exists_is_no_pattern(wheelseal, wheel, tmp_path):
    folder = shutil.copytree(wheel.parent, tmp_path / "[d]ist")
    assert wheelseal.check(folder / wheel.name)["path"] == str(folder / wheel.name)


def test_where_one_wheel_is_meant_a_pattern_must_match_one(wheelseal, wheel):
    assert wheelseal.diff("dist/*", "dist/*.whl")["path"] == f"dist/{wheel.name}"
    wheelseal("check", wheel, "--baseline", "dist/*.whl", "--max-growth", "0", "--with", "dist/*")
    pure(wheel.parent, "other")
    assert "dist/other-1.0" in wheelseal("show", "dist/*.whl", status=2).stderr


def test_a_path_stays_text_in_an_error(wheelseal):
    stderr = wheelseal("check", "a\x1b[2J\n::error::b.whl", status=2).stderr
    assert stderr.startswith(r"wheelseal: a\x1b[2J\x0a::error::b.whl: ")
    assert stderr.count("\n") == 1
