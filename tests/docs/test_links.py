"""Links within the manual, and from the rest of the project into it."""

import re

import pytest

from docs.pages import BLOCK, PAGES
from support.programs import ROOT


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()).lower(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings}


def links(page):
    found = re.findall(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)", page.read_text())
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in found]


def is_broken(target, anchor):
    return not target.exists() or (anchor and anchor not in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    assert [link for link in links(page) if is_broken(*link)] == []


def test_the_readme_lists_every_page():
    linked = {target for target, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_sources_name_pages_that_exist():
    folders = "bench", "cmake", "examples", "include", "scripts", "src"
    files = [path for folder in folders for path in (ROOT / folder).rglob("*") if path.is_file()]
    named = {
        (ROOT / name, anchor)
        for path in files
        if "__pycache__" not in path.parts
        for name, anchor in re.findall(
            r"\b(docs/[\w-]+\.md)(?:#([\w-]+))?", path.read_text(errors="replace")
        )
    }
    assert (ROOT / "docs/json.md", "") in named
    assert [link for link in named if is_broken(*link)] == []
