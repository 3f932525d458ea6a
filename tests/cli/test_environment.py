"""Settings from variables."""

import pytest

from support.wheels import Wheel, tamper


def test_a_flag_beats_a_variable(wheelseal, wheel):
    env = {"WHEELSEAL_MAX_SIZE": "1"}
    assert wheelseal.check(wheel, env=env, status=1).rules() == {"size-wheel"}
    wheelseal.check(wheel, "--max-size", "1MB", env=env)


def test_an_empty_variable_is_not_set(wheelseal, wheel, tmp_path):
    env = dict.fromkeys(("WHEELSEAL_WHEEL_DIR", "WHEELSEAL_STRICT", "MAX_JOBS", "TMPDIR"), "")
    assert wheelseal.reseal(wheel, env=env).output.parent == tmp_path / "wheelhouse"


def test_our_variable_beats_the_common_one(wheelseal, wheel):
    def year(env):
        return Wheel(wheelseal.reseal(wheel, env=env).output).entries["demo.py"].date_time[0]

    common = {"SOURCE_DATE_EPOCH": 1_000_000_000}
    assert year(common) == 2001
    assert year(common | {"WHEELSEAL_SOURCE_DATE_EPOCH": 2_000_000_000}) == 2033


def test_a_list_is_split_as_by_a_shell_and_adds_to_the_flags(wheelseal, wheel):
    tamper(wheel, {"a b.txt": "", "c.txt": "", "d.txt": "", "e.txt": ""})
    env = {"WHEELSEAL_REMOVE": "'a b.txt' c.*"}
    output = wheelseal.reseal(wheel, "--remove", "d.txt", env=env).output
    assert Wheel(output).matching("*.txt") == ["e.txt"]


@pytest.mark.parametrize(
    ("name", "value"),
    [("MAX_JOBS", "many"), ("WHEELSEAL_IGNORE", "'open"), ("WHEELSEAL_IGNORE", "no-such-rule")],
)
def test_a_bad_value_names_its_variable(wheelseal, wheel, name, value):
    stderr = wheelseal("check", wheel, env={name: value}, status=2).stderr
    assert stderr.startswith(f"wheelseal: {name}: ")
    assert value in stderr


def test_a_bad_value_that_is_not_used_does_no_harm(wheelseal, wheel):
    wheelseal.check(wheel, "-j1", env={"MAX_JOBS": "many", "AUDITWHEEL_PLAT": "nonsense"})


def test_a_folder_on_the_command_line_protects_the_input(wheelseal, wheel, tmp_path):
    before = wheel.read_bytes()
    output = wheelseal.reseal(wheel, "-w", "out", env={"WHEELSEAL_IN_PLACE": "1"}).output
    assert output.parent == tmp_path / "out"
    assert wheel.read_bytes() == before


@pytest.mark.parametrize("env", [{"MAX_JOBS": "0"}, {"MAX_JOBS": "auto"}, {"TMPDIR": "/no/folder"}])
def test_common_variables_are_taken_as_other_tools_take_them(wheelseal, wheel, env):
    assert wheelseal.reseal(wheel, "--dry-run", "--strict", env=env)["findings"] == []
