"""Runs the manual's examples, on a miniature of PyTorch's build."""

import re
import shlex
import shutil

import pytest

from support.container import Container
from support.programs import BUILD, ROOT, WHEELSEAL, run

PAGES = sorted([*ROOT.glob("README.md"), *ROOT.glob("docs/*.md")])
COMMAND = re.compile(r"^ *(?:\$ |- run: |repair-wheel-command = \")?(wheelseal [a-z]+\b.*?)\"?$")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    return [text for language, text in found if language in languages]


def commands(page):
    """Each command, without what it is piped to, and the status that it should have."""
    for block in blocks(page, "", "sh", "console", "yaml", "toml"):
        lines = re.sub(r"\\\n\s*", "", block).splitlines()
        for index, line in enumerate(lines):
            if match := COMMAND.match(line):
                shown = "\n".join(["", *lines[index + 1 :]]).partition("\n$ ")[0]
                fails = "\nfailed: " in shown or match[1].startswith("wheelseal diff")
                yield match[1].partition(" | ")[0], int(fails)


def with_our_wheels(line, status, folder):
    """Where the example names a wheel that the project lacks, one of the project's stands in."""
    is_fresh = status or (line.startswith("wheelseal repair") and " big/" not in line)
    ours = iter(["dist/*.whl"] if is_fresh else [])

    def choose(match):
        is_there = not match[0].startswith("/") and any(folder.glob(match[0]))
        return match[0] if is_there else next(ours, "wheelhouse/*.whl")

    line = line.replace("{dest_dir}", "repaired").replace("{wheel}", "dist/*.whl")
    line = line.replace("check dist/* ", "check wheelhouse/* ").replace(
        "last-release", "wheelhouse"
    )
    return re.sub(r"[^\s'\"=]+\.whl", choose, line)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A fresh wheel in dist/, the root that it was built in, and its release in wheelhouse/."""
    folder = tmp_path_factory.mktemp("project")
    container = Container(folder)
    wheel = container.build()
    run(WHEELSEAL, "repair", wheel, env=machine(container.root), cwd=folder)
    run(WHEELSEAL, "reseal", "wheelhouse/*", "--in-place", "--local-version=", cwd=folder)
    container.publish_cuda()
    (folder / "builder").symlink_to(container.root)
    (folder / "examples").symlink_to(ROOT / "examples")
    return folder


def machine(root):
    """The variables that make wheelseal behave as if it ran in the build container."""
    return {
        "WHEELSEAL_SYSROOT": root,
        "AUDITWHEEL_LD_LIBRARY_PATH": "/acl/build:/usr/local/cuda/lib64",
    }


EXAMPLES = [
    pytest.param(line, status, id=f"{page.name}: {line}")
    for page in PAGES
    for line, status in commands(page)
]


@pytest.mark.parametrize(("line", "status"), EXAMPLES)
@pytest.mark.full
def test_command(project, tmp_path, line, status):
    folder = shutil.copytree(project, tmp_path / "project", symlinks=True)
    script = f'wheelseal() {{ {shlex.quote(str(WHEELSEAL))} "$@"; }}\n'
    script += with_our_wheels(line, status, folder)
    run("sh", "-c", script, cwd=folder, env=machine(folder / "builder"), status=status)


def test_every_command_has_an_example():
    shown = {line.split()[1] for line, _ in commands(ROOT / "docs/commands.md")}
    assert shown == {"repair", "check", "reseal", "shrink", "show", "diff", "rules"}


@pytest.mark.full
def test_the_recipe_and_its_error(wheelseal, project, tmp_path):
    page = ROOT / "docs/recipe.md"
    (recipe,) = blocks(page, "toml")
    (tmp_path / "wheelseal.toml").write_text(recipe)
    report = wheelseal.repair(project / "dist/*.whl", env=machine(project / "builder"))
    assert "libarm_compute_core" in str(report["actions"])
    (tmp_path / "wheelseal.toml").write_text(recipe.replace("max-size", "max_size"))
    assert wheelseal("check", report.output, status=2).stderr in page.read_text()


def test_the_list_of_options_is_current(tmp_path):
    page = ROOT / "docs/commands.md"
    fresh = tmp_path / page.name
    fresh.write_text(page.read_text().partition("\n### ")[0])
    run(BUILD / "wheelseal-manual", "markdown", fresh)
    assert page.read_text() == fresh.read_text(), "build the CMake target docs-options"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)", page.read_text())
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
