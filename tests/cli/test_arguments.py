"""The command line's grammar."""

import re

import pytest

from support.compilers import HOST
from support.programs import ROOT, run, venv_program
from support.wheels import make_wheel

COMMANDS = "repair", "check", "reseal", "shrink", "show", "diff", "rules"


def test_version(wheelseal):
    version = re.search(r"wheelseal VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert wheelseal("--version").stdout == f"wheelseal {version}\n"
    assert wheelseal("repair", "-V").stdout == f"wheelseal {version}\n"


def test_help_fits_the_screen_and_lists_only_the_commands_own_options(wheelseal):
    overview = wheelseal("--help").stdout
    pages = {command: wheelseal(command, "-h").stdout for command in COMMANDS}
    assert all(f"\n  {command} " in overview for command in COMMANDS)
    assert max(len(line) for page in (overview, *pages.values()) for line in page.split("\n")) <= 80
    assert [command for command in COMMANDS if "--drop LIB" in pages[command]] == ["repair", "show"]
    assert wheelseal("help", "check").stdout == pages["check"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_lists_each_option_once_and_only_those_that_are_accepted(wheelseal, command):
    flags = re.findall(r"^  (?:-\w, )?(--[\w-]+)", wheelseal(command, "-h").stdout, re.MULTILINE)
    rows = re.findall(
        r"(--[\w-]+).*?` \| (.*?) \|", (ROOT / "docs/commands.md").read_text().split("\n### ", 1)[1]
    )
    assert sorted(flags) == sorted(flag for flag, who in rows if command in who or who == "all")


def test_the_first_screen_of_the_help_has_the_common_options(wheelseal):
    screen = "\n".join(wheelseal("repair", "--help").stdout.splitlines()[:24])
    for option in "-w, --wheel-dir DIR", "--plat TAG", "--exclude LIB", "--replace", "--drop":
        assert option in screen


def test_help_needs_no_valid_recipe(wheelseal, tmp_path):
    (tmp_path / "wheelseal.toml").write_text("= nonsense")
    assert "--strict" in wheelseal("check", "--help").stdout


@pytest.mark.parametrize(
    "line",
    [
        "reseal WHEEL -w out",
        "reseal -wout WHEEL",
        "reseal -w=out WHEEL",
        "reseal --wheel-dir=out WHEEL",
        "-vv -w out reseal WHEEL",
        "reseal -qw out -j2 WHEEL",
        "reseal -w other -w out -- WHEEL",
        "reseal --dry-run --dry-run=false -w out WHEEL",
        "reseal --in-place=no -w out WHEEL",
    ],
)
def test_spellings(wheelseal, wheel, tmp_path, line):
    wheelseal(*[wheel if word == "WHEEL" else word for word in line.split()])
    assert sorted(tmp_path.glob("*/*.whl")) == [wheel, tmp_path / "out" / wheel.name]


def test_a_value_or_a_wheel_may_start_with_a_dash(wheelseal, tmp_path):
    wheel = make_wheel(tmp_path / "-dist", python="py2.py3", abi="none", platform="any")
    output = wheelseal.reseal("--python-tag", "-py2", "--", f"-dist/{wheel.name}").output
    assert output.name == "demo-1.0-py3-none-any.whl"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "no command was given"),
        (["repiar"], 'there is no command "repiar"; did you mean repair?'),
        (["check"], "check was given 0 arguments; use `wheelseal check FILE...`"),
        (["check", ""], "a wheel's path is empty"),
        (["diff", "a"], "diff was given 1 argument; use `wheelseal diff OLD NEW`"),
        (["show", "a", "b"], "show was given 2 arguments"),
        (["rules", "lib-mising"], "did you mean lib-missing?"),
        (["check", "a", "--max-szie=1"], '"--max-szie"; did you mean --max-size?'),
        (["check", "a", "-x"], 'there is no option "-x"; see `wheelseal check --help`'),
        (["show", "a", "--json"], "did you mean --format json?"),
        (["repair", "a", "-wheel-dir", "b"], "did you mean --wheel-dir?"),
        (["check", "a", "--drop", "b"], "--drop is an option of repair and show, not of check"),
        (["-w", "b", "check", "a"], "-w is an option of repair, reseal and shrink, not of check"),
        (["repair", "a", "-w"], "-w needs a value: -w DIR"),
        (["repair", "a", "-w", "--strip"], "-w needs a value"),
        (["repair", "a", "-w", ""], "-w: the value is empty"),
        (["repair", "a", "-w", "b", "--in-place"], "--in-place: it contradicts -w"),
        (["repair", "a", "--lib-dir", "b", "-L", "c"], "-L: it contradicts --lib-dir"),
        (["repair", "a", "--lib-dir", "../b"], "is not a folder within the wheel"),
        (["repair", "a", "--replace", "b"], "is not of the form LIB=FILE"),
        (["repair", "a", "-z", "13"], "is not a level from 0 to 12"),
        (["check", "a", "-j0"], '-j: "0" is not a number from 1'),
        (["check", "a", "--strict=maybe"], "is neither true nor false"),
        (["check", "a", "--max-size", "big"], "--max-size: 'big' is not a size"),
        (["check", "a", "--format", "xml"], "is not one of text, json, github, html"),
        (["check", "a", "--format", "html"], "only show has --format html"),
        (["check", "a", "--ignore", "stray-files:*"], "did you mean stray-file?"),
        (["check", "a", "--ignore", "stray-file:"], "no pattern follows"),
        (["repair", "a", "--baseline", "b"], "go together; add --max-growth"),
        (["check", "a", "--baseline", "b"], "--baseline b: there is no such file"),
        (["check", "a", "--max-growth", "5"], "go together; add --baseline"),
        (["check", "a", "--with", "*.whl"], "--with: *.whl: no file matches"),
        (["repair", "a", "--library-path=b", "--library-path=c"], "name all in one"),
        (["check", "a", "--\x1b[2J"], r'"--\x1b[2J"'),
    ],
)
def test_mistakes(wheelseal, tmp_path, words, message):
    process = wheelseal(*words, status=2)
    assert message in process.stderr
    assert re.fullmatch("wheelseal: [ -~]+\n", process.stderr)
    assert not process.stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "line",
    [
        "--in-place \N{EM DASH}dry-run",
        "-w \N{EN DASH}dry-run",
        "--in-place --remove \N{LEFT DOUBLE QUOTATION MARK}*.py\N{RIGHT DOUBLE QUOTATION MARK}",
        "--remove=\N{RIGHT SINGLE QUOTATION MARK}*.py\N{RIGHT SINGLE QUOTATION MARK}",
    ],
)
def test_what_a_word_processor_has_changed_stops_the_run(wheelseal, wheel, tmp_path, line):
    before = sorted(tmp_path.rglob("*"))
    process = wheelseal("reseal", wheel, "--build=1", *line.split(), status=2)
    assert "starts with a typographic" in process.stderr
    assert sorted(tmp_path.rglob("*")) == before


def test_every_flag_of_auditwheel_repair_is_taken(wheelseal, tmp_path):
    values = {
        "-z": "1",
        "--zip-compression-level": "1",
        "--plat": f"manylinux2014_{HOST.arch}",
        "--patcher": "patchelf",
    }
    usage = run(venv_program("auditwheel"), "repair", "--help").stdout
    words = []
    # Since Python 3.13, only the last of an option's names is followed by a placeholder.
    for names in re.findall(r"^  (-\S+(?: \S+)*)", usage, re.MULTILINE):
        for flag in re.findall(r"-[\w-]+", names) if "--help" not in names else ():
            words += [flag, values.get(flag, "text")] if names[-1].isupper() else [flag]
    assert {"-L", "--wheel-dir", "--strip", "--patcher"} <= set(words)
    wheel = make_wheel(tmp_path, {"demo/_core.abi3.so": HOST.extension("_core")})
    assert wheelseal.repair(wheel, *words).output == tmp_path / "text" / wheel.name
