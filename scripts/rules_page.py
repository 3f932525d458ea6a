#!/usr/bin/env python3
"""Prints docs/rules.md.

usage: wheelseal rules --format json | scripts/rules_page.py > docs/rules.md
"""

import json
import re
import sys
import textwrap

OPENING = """\
# Rules

<!-- Made by scripts/rules_page.py from the descriptors in src/check. Edit those instead. -->

`wheelseal check` runs these rules, and `wheelseal repair` runs them on its result.
`wheelseal rules ID` prints one of the sections below. [check.md](check.md) says how the loader is
modelled and what no rule can see.

| Severity | Meaning | Exit status |
|---|---|---|
| error | The wheel will fail somewhere that its tags promise, or breaks a limit that you set | 1 |
| warning | A likely mistake | 0, or 1 under `--strict` |
| note | Something could not be verified | 0 |

`--ignore RULE` waives a rule, and `--ignore RULE:GLOB` waives it for the members that match.
A refusal of `repair` or `reseal` has an id from this list too, and cannot be waived.

| Rule | Severity | Fires when |
|---|---|---|"""

# An option, or a word that Markdown would take for mark-up, with what it ends in left outside.
CODE_WORD = re.compile(r"(?<![^\s(])(-[^\s)]+?|[^\s(]*[$*_][^\s)]*?)(?=[.,;:)]*(?:\s|$))")


def markdown(text: str) -> str:
    pieces = text.split("`")
    pieces[::2] = [CODE_WORD.sub(r"`\1`", piece) for piece in pieces[::2]]
    return "`".join(pieces)


def paragraph(text: str) -> str:
    return textwrap.fill(markdown(text), 100, break_on_hyphens=False, break_long_words=False)


def main() -> None:
    rules = json.load(sys.stdin)["rules"]
    print(OPENING)
    for rule in rules:
        link = f"[`{rule['id']}`](#{rule['id']})"
        print(f"| {link} | {rule['severity']} | {markdown(rule['summary'])} |")
    for rule in rules:
        print(f"\n## {rule['id']}\n")
        print(paragraph(f"{rule['summary']}. {rule['explanation']}"), end="\n\n")
        print(paragraph(f"Remedy: {rule['remedy']}."))


if __name__ == "__main__":
    main()
