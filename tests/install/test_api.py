"""The public C API, held against the program."""

import json
from pathlib import Path

import pytest

from support.compilers import HOST
from support.programs import run, tool
from support.wheels import Wheel, make_wheel


@pytest.fixture
def wheel(tmp_path):
    return make_wheel(tmp_path / "dist", {"demo/_core.abi3.so": HOST.extension("_core")})


@pytest.fixture
def api(tmp_path):
    return lambda *words, **options: run(tool("api"), *words, cwd=tmp_path, **options)


@pytest.mark.parametrize("command", ["repair", "check", "reseal", "shrink", "show", "diff"])
def test_it_reports_what_the_program_does(api, wheelseal, wheel, command):
    paths = [wheel, wheel] if command == "diff" else [wheel]
    report = api(command, "format=json", "--", *paths).stdout
    assert json.loads(report)["wheels"][0]["path"] == str(wheel)
    assert report == wheelseal(command, "--format", "json", *paths).stdout


def test_the_time_zone_makes_no_difference(api, wheelseal, wheel, tmp_path):
    skipped_in_new_york = 1710037800
    zone = {"TZ": "EST5EDT,M3.2.0,M11.1.0"}
    api(
        "reseal", f"source-date-epoch={skipped_in_new_york}", "wheel-dir=out", "--", wheel, env=zone
    )
    output = tmp_path / "out" / wheel.name
    assert {entry.date_time for entry in Wheel(output).entries.values()} == {
        (2024, 3, 10, 2, 30, 0)
    }
    reference = wheelseal.reseal(wheel, "--source-date-epoch", skipped_in_new_york).output
    assert output.read_bytes() == reference.read_bytes()


def test_settings_come_only_from_the_options(api, wheel, tmp_path):
    (tmp_path / "wheelseal.toml").write_text('max-size = "${WHEELSEAL_MAX_SIZE}"')
    env = {"WHEELSEAL_MAX_SIZE": "1"}
    api("check", "--", wheel, env=env)
    assert (
        "size-wheel" in api("check", "config=wheelseal.toml", "--", wheel, env=env, status=1).stdout
    )
    api("check", "max-size=1MB", "config=wheelseal.toml", "--", wheel, env=env)
    api(
        "check", "config=wheelseal.toml", "config!", "max-size=1", "max-size!", "--", wheel, env=env
    )


def test_a_refused_option_changes_nothing(api, wheel):
    words = "max-size=1", "max-size=huge", "max-sise=2", "config=absent.toml"
    value, name, recipe = api("check", *words, "--", wheel, status=1).stderr.splitlines()
    assert value.startswith("max-size: ")
    assert name.endswith("did you mean max-size?")
    assert recipe.startswith("absent.toml: ")


def test_errors_are_in_the_report(api, wheel):
    assert "absent.whl: " in api("check", "--", "absent.whl", status=2).stdout
    assert "no wheel was given" in api("check", "--", status=2).stdout
    report = json.loads(api("check", "format=json", "max-growth=5", "--", wheel, status=2).stdout)
    assert "--baseline" in report["wheels"][0]["error"]


def test_calls_may_run_at_once(wheelseal, tmp_path):
    members = {"demo/_core.abi3.so": HOST.extension("_core")}
    wheels = [make_wheel(tmp_path / "dist", members, name=f"demo{index}") for index in range(4)]
    run(tool("api_threads"), *wheels, cwd=tmp_path)
    for report in wheelseal.reports("repair", *wheels, "-w", "reference"):
        assert (tmp_path / "out" / report.output.name).read_bytes() == report.output.read_bytes()


def test_a_failed_write_sets_errno(api, wheel):
    with Path("/dev/full").open("w") as full:
        assert "No space left" in api("check", "--", wheel, stdout=full).stderr
