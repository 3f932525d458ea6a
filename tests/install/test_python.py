"""The Python package, beside the program where an installer would put the two."""

import hashlib
import importlib
import json
import shutil
import sys
from pathlib import Path

import pytest

from docs.pages import blocks_with
from support.installs import assert_imports, make_job
from support.programs import ROOT, SANITIZERS, WHEELSEAL, run
from support.wheels import Wheel, make_wheel, tamper

SITE = "lib/python3.11/site-packages"


def install(prefix, site):
    shutil.copytree(ROOT / "python", prefix / site)
    (prefix / "bin").mkdir()
    (prefix / "bin/wheelseal").symlink_to(WHEELSEAL)
    return {"PYTHONPATH": prefix / site}


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    site = install(tmp_path_factory.mktemp("prefix"), SITE)["PYTHONPATH"]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(site)
        for name, value in SANITIZERS.items():
            patch.setenv(name, value)
        yield importlib.import_module("wheelseal")


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    members = {"demo.py": ""}
    return make_wheel(tmp_path / "dist", members, python="py3", abi="none", platform="any")


@pytest.mark.parametrize("site", [SITE, "."])
def test_the_module_is_the_program(tmp_path, wheel, wheelseal, site):
    env = install(tmp_path / "prefix", site)
    tamper(wheel, {"demo.py": "changed"})
    process = run(sys.executable, "-m", "wheelseal", "check", wheel, env=env, status=1)
    assert process.stdout == wheelseal("check", wheel, status=1).stdout


def test_no_other_program_stands_in(tmp_path):
    env = install(tmp_path, SITE) | {"PATH": WHEELSEAL.parent}
    (tmp_path / "bin/wheelseal").unlink()
    process = run(sys.executable, "-c", "import wheelseal; wheelseal.rules()", env=env, status=1)
    assert "the wheelseal program is not installed" in process.stderr


def test_check_gives_the_findings(package, wheel, wheelseal):
    assert package.check([wheel]).passed
    tamper(wheel, {"demo.py": "changed"})
    report = package.check([wheel])
    (finding,) = report.findings
    assert not report.passed
    assert (finding.rule, finding.severity, finding.member) == ("record-stale", "error", "demo.py")
    assert report.json == json.loads(wheelseal("check", wheel, "--format=json", status=1).stdout)


def test_one_unreadable_file_fails_the_report(package, wheel):
    report = package.check(path for path in [wheel, "--absent-1-py3-none-any.whl"])
    assert [result.status for result in report.wheels] == [0, 2]
    assert "No such file" in report.wheels[1].error
    assert not report.passed


@pytest.mark.parametrize(
    ("options", "passed"),
    [
        ({}, False),
        ({"max_size": None}, False),
        ({"max_size": 100_000}, True),
        ({"max_size": "1 MiB"}, True),
        ({"ignore": "size-wheel"}, True),
        ({"ignore": ["debug-info", "size-wheel"]}, True),
        ({"config": Path("/dev/null"), "strict": True}, True),
    ],
)
def test_keywords_are_options(package, wheel, options, passed):
    Path("wheelseal.toml").write_text("max-size = 1\nformat = 'github'")
    assert package.check("dist/*", **options).passed == passed


def test_false_turns_a_flag_off(package, wheel):
    Path("wheelseal.toml").write_text("dry-run = true")
    assert package.reseal(wheel).wheels[0].output is None
    assert Path(package.reseal(wheel, dry_run=False).wheels[0].output).exists()


def test_a_path_may_be_bytes_and_a_version_may_not_be_a_float(package, wheel):
    assert [result.path for result in package.check(bytes(wheel)).wheels] == [str(wheel)]
    with pytest.raises(TypeError, match="as a string"):
        package.reseal(wheel, set_version=2.10)


def test_a_run_that_cannot_start_raises(package, wheel):
    with pytest.raises(package.Error, match="did you mean --max-size"):
        package.check(wheel, max_sise=1)
    with pytest.raises(package.Error, match="check"):
        package.check([])


def test_repair(package, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (result,) = package.repair(make_job(tmp_path), ldpaths="lib", wheel_dir="out").wheels
    assert "bundle" in [action.kind for action in result.actions]
    assert result.sha256 == hashlib.sha256(Path(result.output).read_bytes()).hexdigest()
    assert_imports(result.output, tmp_path / "site")


def test_reseal_shrink_show_and_diff(package, wheel):
    new = package.reseal(wheel, set_version="2.0").wheels[0].output
    assert package.show(new, with_=wheel).wheels[0].facts["version"] == "2.0"
    assert package.diff(wheel, wheel).passed
    assert package.diff(wheel, new).wheels[0].facts["version"] == {"old": "1.0", "new": "2.0"}
    assert package.shrink(wheel).wheels[0].estimates["size"] == wheel.stat().st_size
    smaller = package.shrink(wheel, zip_compression_level=9).wheels[0].output
    assert Wheel(Path(smaller))["demo.py"] == b""


def test_rules(package):
    assert {rule.id: rule.severity for rule in package.rules()}["record-stale"] == "error"


def test_every_command_is_a_function(package, wheelseal):
    commands = wheelseal("--help").stdout.partition("Commands:\n")[2].partition("\n\n")[0]
    names = {line.split()[0] for line in commands.splitlines() if line[2] != " "}
    assert names == {name for name in package.__all__ if name.islower()} - {"find_program"}


def test_the_manuals_examples(tmp_path):
    make_job(tmp_path)
    env = install(tmp_path / "prefix", SITE) | {"LD_LIBRARY_PATH": "lib"}
    script = "".join(blocks_with("python", "wheelseal."))
    assert "manylinux" in run(sys.executable, "-c", script, env=env, cwd=tmp_path).stdout
