"""The man page and the completions, judged by mandoc and by the shells."""

import re
import shlex

import pytest

from support.programs import run

# zsh completes only for a terminal, so this types a line into a second shell. The first line that
# it prints is the line as completed.
TYPE_IN_ZSH = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -uD; echo REA''DY"
zpty -r shell seen '*READY*'
zpty -w shell "$2"$'\t\C-aecho BE""GIN \C-e E""ND'
zpty -r shell seen '*BEGIN*END*'
echo ${${seen##*BEGIN }%% END*}
"""

COMPLETIONS = [
    ("wheelseal rep", "repair"),
    ("wheelseal repair --keep", "--keep-name"),
    ("wheelseal check a.whl --format js", "json"),
    ("wheelseal check --ignore record-s", "record-stale"),
    ("wheelseal rules lib-mi", "lib-missing"),
    ("wheelseal check --keep", None),
]


@pytest.mark.full
def test_the_man_page_is_sound_and_has_every_option(prefix, wheelseal):
    page = prefix / "share/man/man1/wheelseal.1"
    complaints = run("mandoc", "-Tlint", "-Wwarning", page, status=None).stdout.splitlines()
    # The page has no date, so that a build does not depend on the clock.
    assert [line for line in complaints if "missing date" not in line] == []
    text = re.sub(".\b", "", run("mandoc", "-Tascii", page).stdout)
    for command in "repair", "reseal":
        flags = re.findall(
            r"^  (?:-\w, )?(--[\w-]+)", wheelseal(command, "-h").stdout, re.MULTILINE
        )
        assert len(flags) > 20
        assert [flag for flag in flags if flag not in text] == []


@pytest.mark.parametrize(("line", "word"), COMPLETIONS)
def test_bash(prefix, line, word):
    words = line.split()
    script = f"""
        source {shlex.quote(str(prefix))}/share/bash-completion/completions/wheelseal
        COMP_WORDS=({line}) COMP_CWORD={len(words) - 1}
        _wheelseal wheelseal {words[-1]} {words[-2]}
        echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script).stdout.split() == ([word] if word else [])


@pytest.mark.parametrize(("line", "word"), COMPLETIONS)
@pytest.mark.full
def test_zsh(prefix, tmp_path, line, word):
    functions = prefix / "share/zsh/site-functions"
    typed = run("zsh", "-fc", TYPE_IN_ZSH, "-", functions, line, cwd=tmp_path, timeout=120).stdout
    assert typed.split()[-1].rstrip("=") == (word or line.split()[-1])
