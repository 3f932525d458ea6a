import sys

from support.programs import ROOT, run


def test_the_page_is_current(wheelseal):
    rules = wheelseal("rules", "--format", "json").stdout
    page = run(sys.executable, ROOT / "scripts/rules_page.py", input=rules).stdout
    assert (ROOT / "docs/rules.md").read_text() == page, "see the usage of scripts/rules_page.py"
