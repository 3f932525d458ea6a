"""The manual's pages, and the examples on them."""

import re
from dataclasses import dataclass

from support.programs import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
BLOCK = re.compile(r"^(<!-- published -->\n)?```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WITH_OUTPUT = re.compile(r"^\$ (wheelseal (?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
WITHOUT_OUTPUT = re.compile(r"^ *(?:- run: )?(wheelseal (?:.*\\\n)*.*)", re.MULTILINE)
# Hashes and sizes depend on the compiler, and line breaks on the length of paths.
VARYING = re.compile(r"\b[0-9a-f]{64}\b|(?<=-)[0-9a-f]{8}\b|\b[\d.,]+ (?:bytes|[KMG]?i?B)\b|[;\s]")


@dataclass
class Example:
    command: str
    output: str | None = None
    is_published: bool = False  # the output is from a wheel that the tests do not download

    def shows(self, output):
        """Whether the page has this output, where a line of "..." stands for any lines."""
        parts = re.split(r"^\.\.\.\n", self.output, flags=re.MULTILINE)
        pattern = ".*".join(re.escape(VARYING.sub("", part)) for part in parts)
        return re.fullmatch(pattern, VARYING.sub("", output)) is not None


def blocks(page, language):
    return [text for _, kind, text in BLOCK.findall(page.read_text()) if kind == language]


def blocks_with(language, word):
    """The blocks of docs/ in this language that have the word."""
    pages = sorted(ROOT.glob("docs/*.md"))
    found = [block for page in pages for block in blocks(page, language) if word in block]
    assert found
    return found


def examples(page):
    """Each command that starts with `wheelseal`, in the order of the page."""
    for mark, language, text in BLOCK.findall(page.read_text()):
        if language == "console":
            for command, output in WITH_OUTPUT.findall(text):
                yield Example(command, output, bool(mark))
        elif language in ("sh", "yaml"):
            yield from map(Example, WITHOUT_OUTPUT.findall(text))
