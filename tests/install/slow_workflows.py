"""The workflows, the action and the settings for cibuildwheel, as far as a shell can run them."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from docs.pages import blocks_with
from support.installs import assert_imports, make_job, make_venv, static_wheel
from support.programs import ROOT, run
from support.wheels import make_wheel, tamper

pytestmark = pytest.mark.full

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
RELEASE = yaml.safe_load((ROOT / ".github/workflows/release.yml").read_text())["jobs"]
TOOLS = Path(sys.executable).parent


@pytest.fixture(scope="module")
def tag():
    return "v" + static_wheel("x86_64").name.split("-")[1]


def run_steps(steps, folder, context, env):
    """Runs the scripts as a runner does, up to the first that fails. Returns the last process."""
    for step in (step for step in steps if "run" in step):
        assert "${{" not in step["run"]
        variables = {
            name: context[text.strip("${ }")] for name, text in step.get("env", {}).items()
        }
        shell = "bash", "-eo", "pipefail", "-c", step["run"]
        process = run(*shell, cwd=folder, env=env | variables, status=None)
        if process.returncode:
            break
    return process


@pytest.fixture
def action(tmp_path, tag):
    """Runs the action in tmp_path. A folder stands in for the server that has the release."""
    shutil.copytree(ROOT / "dist", tmp_path / "server/owner/wheelseal/releases/download" / tag)
    env = {
        "GITHUB_ACTION_PATH": ROOT,
        "GITHUB_SERVER_URL": (tmp_path / "server").as_uri(),
        "GITHUB_STEP_SUMMARY": tmp_path / "summary",
        "RUNNER_TEMP": tmp_path / "temp",
        "PATH": f"{TOOLS}:{os.environ['PATH']}",
    }

    def run_action(repository="owner/wheelseal", **inputs):
        inputs = {name: each["default"] for name, each in ACTION["inputs"].items()} | inputs
        context = {f"inputs.{name}": value for name, value in inputs.items()}
        context["github.action_repository"] = repository
        return run_steps(ACTION["runs"]["steps"], tmp_path, context, env)

    return run_action


def make_pure_wheel(folder):
    return make_wheel(folder, {"demo.py": ""}, python="py3", abi="none", platform="any")


def test_actionlint_accepts_the_workflows_and_the_manuals():
    run("actionlint", *ROOT.glob(".github/workflows/*"), cwd=ROOT)
    for workflow in blocks_with("yaml", "jobs:"):
        run("actionlint", "-", input=workflow)


def test_the_action_is_the_gate(action, tmp_path):
    assert action().returncode == 2
    wheel = make_pure_wheel(tmp_path / "dist")
    assert action().returncode == 0
    tamper(wheel, {"demo.py": "changed"})
    process = action()
    assert process.returncode == 1
    assert re.search("^::error .*record-stale", process.stdout, re.M)
    assert "record-stale" in (tmp_path / "summary").read_text()


def test_the_action_splits_its_inputs_and_runs_none(action, tmp_path):
    make_pure_wheel(tmp_path / "my wheels")
    assert action(files="my wheels/*\n", options="").returncode == 0
    assert action(files="my wheels/*", options="--strict\n--max-size '0.1 KiB'").returncode == 1
    assert action(files="my wheels/*", options="--max-size '0.1 KiB").returncode != 0
    assert action(files="$(touch ran)", options="; touch ran").returncode == 2
    assert not (tmp_path / "ran").exists()


def test_the_release_gates_its_own_wheels(action, tmp_path):
    (tmp_path / "dist").symlink_to(ROOT / "dist")
    steps = RELEASE["gate"]["steps"]
    run_steps(steps, tmp_path, {}, {"GITHUB_OUTPUT": tmp_path / "output"})
    wheel = (tmp_path / "output").read_text().strip().removeprefix("wheel=")
    process = action(repository="", **steps[-1]["with"] | {"wheel": wheel})
    assert process.returncode == 0
    assert "aarch64" in process.stdout


def test_only_the_versions_tag_publishes_and_with_the_sources(tmp_path, tag):
    (tmp_path / "gh").write_text('#!/bin/sh\necho "$@"')
    (tmp_path / "gh").chmod(0o755)

    def publish(name):
        context = {"github.token": "", "github.repository": "owner/wheelseal"}
        env = {"GITHUB_REF_NAME": name, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return run_steps(RELEASE["publish"]["steps"], ROOT, context, env)

    words = publish(tag).stdout.split()
    assert words[:3] == ["release", "create", tag]
    assert sorted(Path(word).suffix for word in words[-4:]) == [".tar", ".tar", ".whl", ".whl"]
    assert publish(f"{tag}1").returncode != 0


def test_cibuildwheel_takes_the_settings_of_a_package_in_a_subfolder(tmp_path):
    from cibuildwheel.options import CommandLineArguments, Options
    from cibuildwheel.util.helpers import prepare_command

    package = tmp_path / "bindings"
    package.mkdir()
    (settings,) = blocks_with("toml", "[tool.cibuildwheel")
    (package / "pyproject.toml").write_text(f"{settings}[tool.wheelseal]\nlib-dir = 'demo/own'")
    arguments = CommandLineArguments.defaults()
    arguments.package_dir = package
    options = Options("linux", arguments, env={}).build_options("cp312-manylinux_x86_64")

    (tmp_path / "tools").symlink_to(ROOT / "dist")
    programs = make_venv(tmp_path / "venv", "pip")
    env = {"PATH": f"{programs}:{os.environ['PATH']}", "LD_LIBRARY_PATH": tmp_path / "lib"}
    places = {"project": tmp_path, "package": package, "dest_dir": tmp_path / "repaired"}
    for command in options.before_build, options.repair_command:
        script = prepare_command(command, wheel=make_job(tmp_path), **places)
        run("sh", "-c", script, cwd=tmp_path, env=env)
    assert_imports(*tmp_path.glob("repaired/*"), tmp_path / "site")
    assert (tmp_path / "site/demo/own").is_dir()
