"""A setting that has no effect says so, and one that is merely not needed fails no run."""

import pytest

from support.compilers import HOST
from support.wheels import make_wheel

BASE = HOST.library("libbase.so.1")


@pytest.fixture
def native(tmp_path):
    members = {"demo/_core.abi3.so": HOST.extension("_core")}
    make_wheel(tmp_path, {"other/libbase.so.1": BASE}, name="other")
    return make_wheel(tmp_path / "dist", members)


def severities(report):
    return [finding["severity"] for finding in report.findings("option-unused")]


@pytest.mark.parametrize(
    "words",
    [
        "repair --strip-program=strip",
        "repair --strip-debug --strip",
        "repair --only-plat",
        f"repair --only-plat --no-update-tags --plat=manylinux_2_28_{HOST.arch}",
        "repair --ld-library-path=dist --ldpaths=dist",
        "repair --preload=libnone",
        "check --preload=libnone",
        "check --with=other-*.whl",
        "reseal --abi-tag=-cp38",
    ],
)
def test_an_option_without_effect_fails_a_strict_run(wheelseal, native, words):
    command, first, *rest = words.split()
    finding = wheelseal.report(command, native, first, *rest).finding("option-unused")
    assert finding["message"].startswith(first.replace("=", " "))
    assert wheelseal.report(command, native, first, *rest, "--strict", status=1).output is None


@pytest.mark.parametrize(
    "words",
    [
        "repair --strip --strip-program=strip --only-plat=false",
        f"repair --only-plat --plat=manylinux_2_28_{HOST.arch}",
        "check --preload=demo/_core* --forbid-lib=libnone --ignore=tag-floor",
        "reseal --python-tag=+cp39",
    ],
)
def test_an_option_that_had_its_effect_is_not_reported(wheelseal, native, words):
    assert wheelseal.report(*words.split(), native, "--strict")["findings"] == []


@pytest.mark.parametrize(("needs", "requires"), [([BASE], []), ([], ["Other>=1"])])
def test_a_companion_is_used_for_its_library_or_its_name(wheelseal, native, needs, requires):
    module = HOST.extension("_core", needs=needs, rpath="$ORIGIN/../other")
    path = make_wheel(native.parent, {"demo/_core.abi3.so": module}, requires=requires)
    assert (
        severities(wheelseal.check(path, "--with=other-*.whl", "--ignore=requirement-missing"))
        == []
    )


def test_what_one_of_several_wheels_does_not_need_is_a_note(wheelseal, native, tmp_path):
    other = next(tmp_path.glob("other-*.whl"))
    reports = wheelseal.reports("check", native, other, "--preload=libbase", "--strict")
    assert [severities(report) for report in reports] == [["note"], []]


def test_what_a_recipe_leaves_unused_is_a_note(wheelseal, native, tmp_path):
    (tmp_path / "wheelseal.toml").write_text('strip-program = "strip"\npreload = ["libnone"]\n')
    report = wheelseal.repair(native, "--strict")
    assert severities(report) == ["note", "note"]
    assert "wheelseal.toml:2: preload libnone has no effect" in str(report.findings())


def test_a_recipe_is_named_if_it_gives_a_setting(wheelseal, native, tmp_path):
    (tmp_path / "pyproject.toml").write_text("[tool.wheelseal]\nstrip = true\n")
    assert wheelseal.repair(native)["recipe"] == "pyproject.toml"
    assert "pyproject.toml" in wheelseal("repair", "--dry-run", native).stdout
    assert "recipe" not in wheelseal.check(native)


@pytest.mark.parametrize(
    ("option", "severity"), [("-z1", "warning"), ("--drop=libx", "warning"), ("--strip", "note")]
)
def test_what_the_copy_of_a_pure_wheel_ignores(wheelseal, wheel, option, severity):
    env = {"AUDITWHEEL_PLAT": f"manylinux_2_28_{HOST.arch}", "SOURCE_DATE_EPOCH": 0}
    report = wheelseal.repair(wheel, "--allow-pure-python-wheel", option, env=env)
    assert severities(report) == [severity]


@pytest.mark.parametrize(
    ("name", "options"), [("WHEELSEAL_DRYRUN", []), ("WHEELSEAL_DRY_RN", ["--in-place"])]
)
def test_a_misspelt_variable_that_could_do_harm_stops_the_run(wheelseal, wheel, name, options):
    before = wheel.read_bytes()
    process = wheelseal("reseal", wheel, "--build=1", *options, env={name: "1"}, status=2)
    assert name in process.stderr
    assert "WHEELSEAL_DRY_RUN?" in process.stderr
    assert wheel.read_bytes() == before


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"WHEELSEAL_STRICKT": "1"}, ["warning"]),
        ({"WHEELSEAL_CONFIG": "a.toml"}, ["warning"]),
        ({"WHEELSEAL_VERSION": "0.1.0"}, ["note"]),
        ({"WHEELSEAL_MAX_SIZE": "1", "WHEELSEAL": "a", "WHEELSEAL_UNSET": ""}, []),
    ],
)
def test_other_variables(wheelseal, wheel, env, expected):
    assert severities(wheelseal.reseal(wheel, env=env)) == expected
