"""Runs each page's commands in order, as a reader would, and compares the output that it shows.

With UPDATE_EXAMPLES=1, output that differs is written into the page instead.
"""

import os
import re
import shlex

import pytest

from docs import projects
from docs.pages import PAGES, blocks, examples
from support.programs import BUILD, ROOT, WHEELSEAL, run

PROJECTS = {
    "aarch64.md": projects.torch,
    "ci.md": projects.release,
    "cuda.md": projects.torch,
    "json.md": projects.repaired_torch,
    "macos-windows.md": projects.release,
    "recipe.md": projects.torch,
    "replace.md": projects.two_libraries,
    "shrink.md": projects.repaired_torch,
    "troubleshooting.md": projects.missing_library,
}
STALE = "The page shows other output. If this is right, run the test with UPDATE_EXAMPLES=1."
FAILURE = re.compile(r"^(wheelseal: |failed\b)", re.MULTILINE)


def run_example(command, folder):
    """The exit status, and what a reader would see if builder/ were this machine."""
    script = f'wheelseal() {{ {shlex.quote(str(WHEELSEAL))} "$@" 2>&1; }}\n{command}'
    result = run(
        "bash",
        "-o",
        "pipefail",
        "-c",
        script,
        cwd=folder,
        env=projects.MACHINE,
        status=None,
    )
    return result.returncode, re.sub(r"\S*\bbuilder(?=/)", "", result.stdout)


@pytest.mark.full
@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name
)
def test_commands(page, tmp_path):
    PROJECTS.get(page.name, projects.pyyaml)(tmp_path)
    for example in examples(page):
        command, shown = example.command, example.output
        if example.is_published:
            command = re.sub(r"\S+\.whl", projects.published_torch(tmp_path).name, command)
        status, output = run_example(command, tmp_path)
        if shown is not None and not example.is_published and not example.shows(output):
            assert os.environ.get("UPDATE_EXAMPLES"), f"{STALE}\n$ {command}\n{output}"
            old, new = (f"$ {command}\n{text}" for text in (shown, output))
            page.write_text(page.read_text().replace(old, new, 1))
            shown = output
        fails = command.startswith("wheelseal diff") or FAILURE.search(shown or "")
        assert status == (1 if fails else 0), f"$ {command}\n{output}"


def test_every_command_has_an_example():
    shown = {example.command.split()[1] for example in examples(ROOT / "docs/commands.md")}
    assert shown == {"repair", "check", "reseal", "shrink", "show", "diff", "rules"}


@pytest.mark.full
def test_the_recipe_and_its_error(wheelseal, tmp_path):
    projects.torch(tmp_path)
    page = ROOT / "docs/recipe.md"
    (recipe,) = blocks(page, "toml")
    (tmp_path / "wheelseal.toml").write_text(recipe)
    report = wheelseal.repair("dist/*.whl", env=projects.MACHINE)
    assert "libarm_compute_core" in str(report["actions"])
    (tmp_path / "wheelseal.toml").write_text(recipe.replace("max-size", "max_size"))
    assert wheelseal("check", report.output, status=2).stderr in page.read_text()


def test_the_list_of_options_is_current(tmp_path):
    page = ROOT / "docs/commands.md"
    fresh = tmp_path / page.name
    fresh.write_text(page.read_text().partition("\n### ")[0])
    run(BUILD / "wheelseal-manual", "markdown", fresh)
    assert page.read_text() == fresh.read_text(), "build the CMake target docs-options"
