"""Finding and reading a recipe, and its place among the other sources of settings."""

import pytest

from support.compilers import HOST, place
from support.wheels import Wheel, make_wheel

PURE = {"python": "py3", "abi": "none", "platform": "any"}
TEXTS = dict.fromkeys(("a.txt", "b.txt", "c.txt"), "")


@pytest.fixture
def wheel(tmp_path):
    return make_wheel(tmp_path / "dist", TEXTS, **PURE)


@pytest.fixture
def recipe(tmp_path):
    def write(text, name="wheelseal.toml"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def destination(wheelseal, wheel, tmp_path):
    """The folder that `reseal` writes to."""

    def find(*flags, **options):
        output = wheelseal.reseal(wheel, *flags, **options).output
        return str(output.parent.relative_to(tmp_path))

    return find


def test_which_file_is_read(recipe, destination):
    recipe('[project]\nname = "wheelseal-user"\n', "pyproject.toml")
    assert destination() == "wheelhouse"
    recipe('[tool.other]\nx = 1979-05-27\n[tool.wheelseal]\nwheel-dir = "a"\n', "pyproject.toml")
    assert destination() == "a"
    recipe('wheel-dir = "b"')
    assert destination() == "b"
    assert destination("--config", recipe('tool.wheelseal.wheel-dir = "c"', "other.toml")) == "c"
    assert destination("--config", "pyproject.toml") == "a"
    assert destination("--config", "/dev/null") == "wheelhouse"


@pytest.mark.parametrize(
    "table", ["tool.WheelSeal", "tool.wheel-seal", "tools.wheelseal", "Tool.wheelseal", "wheelseal"]
)
def test_a_misspelt_table_is_not_passed_over(wheelseal, wheel, recipe, table):
    recipe(f'[project]\nname = "demo"\n[{table}]\nmax-size = 1\n', "pyproject.toml")
    assert f"pyproject.toml:3: spell [{table}] as" in wheelseal("check", wheel, status=2).stderr


def test_a_broken_pyproject_that_does_not_concern_us(recipe, destination):
    recipe("[project\n", "pyproject.toml")
    assert destination() == "wheelhouse"


def test_each_source_beats_the_one_before(recipe, destination):
    recipe('wheel-dir = "file"\n[[overrides]]\nselect = "other-*"\nwheel-dir = "no"')
    assert destination() == "file"
    recipe('wheel-dir = "file"\n[[overrides]]\nselect = "demo-*"\nwheel-dir = "override"')
    assert destination() == "override"
    env = {"WHEELSEAL_WHEEL_DIR": "variable"}
    assert destination(env=env) == "variable"
    assert destination("-w", "flag", env=env) == "flag"


def test_overrides_apply_in_order_to_each_wheel(wheelseal, recipe, tmp_path):
    recipe("""
        remove = ["a.txt"]
        [[overrides]]
        select = "two-* three-*"
        remove = ["b.txt"]
        [[overrides]]
        select = ["three-*"]
        remove = []
    """)
    wheels = [make_wheel(tmp_path, TEXTS, name=name, **PURE) for name in ("one", "two", "three")]
    kept = [
        Wheel(report.output).matching("*.txt") for report in wheelseal.reports("reseal", *wheels)
    ]
    assert kept == [["b.txt", "c.txt"], ["c.txt"], ["a.txt", "b.txt", "c.txt"]]


def test_a_command_takes_only_its_own_settings(wheelseal, wheel, recipe):
    recipe('max-size = 1\nlocal-version = "cpu"\nsysroot = "${NOT_SET}"')
    assert wheelseal.check(wheel, status=1).rules() == {"size-wheel", "top-level"}
    assert wheelseal.reseal(wheel).output.name == "demo-1.0+cpu-py3-none-any.whl"


def test_values_of_each_type(wheelseal, wheel, recipe):
    recipe('format = "json"\nstrict = true\njobs = 2\nbaseline = "dist/*.whl"\nmax-growth = 2.5')
    assert wheelseal("check", wheel, status=1).stdout.startswith("{")
    recipe("strict = false\nmax-size = 1_000_000\nmax-unpacked-size = '1 KB'")
    wheelseal.check(wheel)


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_as_editors_save_it(wheelseal, wheel, recipe, destination, start, line_end):
    lines = ["# café", "[[overrides]]", 'select = """', "demo-*", '"""', 'wheel-dir = "café"', ""]
    recipe(start + line_end.join(lines))
    assert destination() == "café"
    recipe(start + line_end.join([*lines, "jobs = 0"]))
    assert "wheelseal.toml:8: jobs: " in wheelseal("reseal", wheel, status=2).stderr


def test_paths_are_relative_to_the_file(wheelseal, wheel, recipe, tmp_path):
    recipe("terms", "release/NOTICE")
    recipe('wheel-dir = "out"\nadd = ["NOTICE=demo/NOTICE"]', "release/recipe.toml")
    output = wheelseal.reseal(wheel, "--config", "release/recipe.toml").output
    assert output.parent == tmp_path / "release/out"
    assert Wheel(output)["demo/NOTICE"] == b"terms"


def test_library_paths_and_the_last_replacement(wheelseal, recipe, tmp_path):
    one, two = HOST.library("libone.so.1"), HOST.library("libtwo.so.1")
    place(tmp_path / "release/second", one)
    place(tmp_path / "release/elsewhere", two)
    text = """
        ldpaths = "first:second"
        keep-name = ["*"]
        replace = ["libtwo=${NOT_SET:-absent}"]
        rpath = ["demo/*=${ORIGIN}/plugins"]
        [[overrides]]
        select = "*"
        replace = ["libtwo=elsewhere/libtwo.so.1"]
    """
    module = HOST.extension("_core", needs=[one, two])
    wheel = make_wheel(tmp_path, {"demo/_core.abi3.so": module})
    result = Wheel(wheelseal.repair(wheel, "--config", recipe(text, "release/r.toml")).output)
    assert result.matching("lib*") == ["demo.libs/libone.so.1", "demo.libs/libtwo.so.1"]
    assert b"ORIGIN}/plugins" in result["demo/_core.abi3.so"]


def test_variables(recipe, destination, tmp_path):
    recipe('wheel-dir = "${TOP:-out}/$5-${NAME}"')
    assert destination(env={"NAME": "${TOP}", "TOP": ""}) == "out/$5-${TOP}"
    assert destination(env={"NAME": "a", "TOP": tmp_path / "top"}) == "top/$5-a"
    assert destination("-w", "needs-no-variable") == "needs-no-variable"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n\nmax_size = 1", '3: there is no setting "max_size"; did you mean max-size?'),
        (
            '[[override]]\nselect = "*"',
            '1: there is no setting "override"; did you mean overrides?',
        ),
        ('\nstrict = "true"', "2: strict: expected true or false"),
        ('drop = "libfoo"', '1: drop: expected an array of strings, as in drop = ["LIB"]'),
        ('drop = [\n"a",\n3,\n]', "3: drop: expected an array of strings"),
        ('wheel-dir = ["a"]', '1: wheel-dir: expected a string, as in wheel-dir = "DIR"'),
        ('wheel-dir = "a\\u0000b"', "1: wheel-dir: expected a string"),
        ("set-version = 2.10", "1: set-version: expected a string"),
        ("jobs = 1.5", "1: jobs: expected a whole number"),
        ("max-growth = nan", "1: max-growth: expected a string"),
        ("max-size = -1", "1: max-size: '-1' is not a size"),
        ('ignore = [\n"stray"]', '2: ignore: there is no rule "stray"'),
        ("help = true", "1: help: only the command line can set this"),
        (
            'in-place = true\nwheel-dir = "a"',
            "2: wheel-dir: it contradicts wheelseal.toml:1: in-place",
        ),
        (
            '\nwheel-dir = "${DEST_DIR}"',
            "2: wheel-dir: the variable DEST_DIR is not set; set it, or did you mean DESTDIR?",
        ),
        ('wheel-dir = "~/out"', "1: wheel-dir: neither ~ nor $NAME expands"),
        ('ldpaths = "a:$HOME/lib"', "1: ldpaths: neither ~ nor $NAME expands"),
        ("[tool.wheelseal]\n[[overrides]]", "2: overrides is outside [tool.wheelseal]"),
        ('wheel-dir = "${EMPTY}"', "1: wheel-dir: the variable EMPTY is not set"),
        ('wheel-dir = "${DESTDIR"', '1: wheel-dir: "${DESTDIR" lacks its closing }'),
        ('wheel-dir = "${DESTDIR%/}"', "1: wheel-dir: ${DESTDIR%/} is neither"),
        ('[overrides]\nselect = "*"', "1: overrides: expected tables, each under double brackets"),
        ("\n[[overrides]]\nstrict = true", "2: overrides: each needs a glob"),
        ('[[overrides]]\nselect = "dist/*"', "2: select: expected one or more globs"),
        ('[[overrides]]\nselect = "cp311-*"', "2: select: expected one or more globs"),
        ('[[overrides]]\nselect = "*_x86_64"', "2: select: expected one or more globs"),
        ("[wheelseal]", "1: spell [wheelseal] as [tool.wheelseal]"),
        ('[[overrides]]\nselect = "cp3{12,13}*"', "2: select: expected one or more globs"),
        ("[[overrides]]\nselect = []", "2: select: expected one or more globs"),
        ('[[overrides]]\nselect = "*"\nquiet = true', "3: quiet: this applies to the whole run"),
        ('[[overrides]]\nselect = "other-*"\njobs = 0', "3: jobs: "),
        ("strict = true\nstrict = false", "2: invalid TOML: "),
        ("\nwheel-dir = out", "2: invalid TOML: "),
        ("strict = true".encode("utf-16"), "1: this is not UTF-8 text"),
        ("\n# café".encode("latin-1"), "2: this is not UTF-8 text"),
    ],
)
def test_mistakes_name_the_file_and_the_line(wheelseal, wheel, recipe, tmp_path, text, message):
    recipe(text)
    process = wheelseal("reseal", wheel, env={"DESTDIR": "out", "EMPTY": ""}, status=2)
    assert process.stderr.startswith(f"wheelseal: wheelseal.toml:{message}")
    assert list(tmp_path.glob("*/*.whl")) == [wheel]


def test_a_recipe_that_was_asked_for_must_be_there(wheelseal, wheel, recipe):
    def complaint(path):
        return wheelseal("check", wheel, "--config", path, status=2).stderr

    assert (
        complaint("a.toml")
        == "wheelseal: a.toml: cannot read the recipe: No such file or directory\n"
    )
    assert complaint("dist") == "wheelseal: dist: cannot read the recipe: Is a directory\n"
    assert "has no [tool.wheelseal]" in complaint(recipe("[project]", "pyproject.toml"))


def test_a_mistake_for_the_last_wheel_stops_the_first(wheelseal, wheel, recipe, tmp_path):
    recipe('[[overrides]]\nselect = "last-*"\nlocal-version = "${NOT_SET}"')
    wheelseal("reseal", wheel, make_wheel(tmp_path, name="last", **PURE), status=2)
    assert not (tmp_path / "wheelhouse").exists()
