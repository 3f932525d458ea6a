"""Mistakes in a project's settings. `packaging` and Python itself judge them too."""

import sys

import pytest
from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from rules.specimens import INFO
from support.programs import run
from support.wheels import make_wheel


def wheel_with(folder, names=("demo/__init__.py",), fields="", script=None, **options):
    metadata = f"Metadata-Version: 2.5\nName: demo\nVersion: 1.0\n{fields}\n"
    members = dict.fromkeys(names, "") | {f"{INFO}/METADATA": metadata}
    members[f"{INFO}/entry_points.txt"] = script and f"[console_scripts]\nrun = {script}:main\n"
    return make_wheel(
        folder, members, **{"python": "py3", "abi": "none", "platform": "any"} | options
    )


def severities(wheelseal, path, *options):
    findings = wheelseal.check(path, *options, status=None).findings()
    return [f["severity"] for f in findings if not f["message"].startswith("not checked")]


def test_names_at_the_top(wheelseal, tmp_path):
    shared = ["tests/a.py", "tests/b.py", "demo-1.0.data/purelib/build/lib/a.py", "setup.py"]
    shared += ["LICENSE", "__init__.py"]
    own = ["demo/tests/a.py", "testing_tools/a.py", "a.py", "a.pth", "a.pyi", "cli/a.py"]
    path = wheel_with(tmp_path, [*shared, *own, "demo-1.0.data/data/docs/a"], "Import-Name: cli")
    members = [finding["member"] for finding in wheelseal.check(path).findings("top-level")]
    assert members == ["tests", "build", "setup.py", "LICENSE", "__init__.py"]


def test_a_project_may_have_such_a_name(wheelseal, tmp_path):
    path = make_wheel(tmp_path, {"build/__init__.py": ""}, name="build")
    assert wheelseal.check(path).findings() == []


def test_such_mistakes_stop_no_repair(wheelseal, tmp_path):
    path = wheel_with(tmp_path, ["tests/a.py"], "Requires-Python: <3", script="gone")
    rules = wheelseal.check(path, status=1).rules()
    assert rules == {"top-level", "requires-python", "script-missing"}
    wheelseal.repair(path, "--allow-pure-python-wheel", "--strict")


def test_an_empty_wheel_may_stand_for_its_requirements(wheelseal, tmp_path):
    assert severities(wheelseal, wheel_with(tmp_path, [], "Requires-Dist: a"), "--pypi") == ["note"]


@pytest.mark.parametrize(
    "module",
    [
        "demo",
        "demo.cli",
        "demo.sub",
        "space.tool",
        "pdb",
        "demo.gone",
        "gone",
        "space.gone",
        "demo.stub",
    ],
)
def test_a_script_fails_just_if_its_import_does(wheelseal, tmp_path, module):
    names = ["demo/__init__.py", "demo/cli.py", "demo/sub/__init__.py", "demo/stub.pyi"]
    path = wheel_with(tmp_path, [*names, "space/__init__.py", "space/tool.py"], script=module)
    python = run(
        sys.executable, "-S", "-c", f"import {module}", env={"PYTHONPATH": path}, status=None
    )
    assert severities(wheelseal, path) == ["error"] * python.returncode


@pytest.mark.parametrize(
    ("module", "name", "expected"),
    [
        ("demo.gone", "demo/a.py", ["error"]),
        ("other.cli", "demo/a.py", ["warning"]),
        ("click.cli", "demo/a.py", ["note"]),
        ("demo._core.cli", "demo/_core.py", []),
        ("demo.gone", "editable.pth", []),
    ],
)
def test_a_script_that_others_may_serve(wheelseal, tmp_path, module, name, expected):
    path = wheel_with(
        tmp_path,
        [name],
        "Requires-Dist: Click>=8\nRequires-Dist: demo[a]\nRequires-Dist: demos",
        script=module,
    )
    assert severities(wheelseal, path) == expected


@pytest.mark.parametrize(
    ("python", "abi", "specifiers", "is_excluded"),
    [
        ("cp39", "cp39", ">=3.10", True),
        ("cp313", "cp313t", ">=3.9, <3.13", True),
        ("cp310", "cp310", "!=3.10.*", True),
        ("pp39", "pypy39_pp73", "~=3.10", True),
        ("cp312", "abi3", "<3.12", True),
        ("py3", "none", "<3", True),
        ("py2", "none", ">=3.8", True),
        ("cp39", "cp39", ">=3.9, !=3.9.0, !=3.9.1", False),
        ("cp39", "cp39", ">3.9", False),
        ("cp39", "cp39", "==3.9.7", False),
        ("cp39", "cp39", "<=3.9", False),
        ("cp38", "abi3", ">=3.10", False),
        ("py38", "none", ">=3.10", False),
        ("py2.py3", "none", ">=3.8", False),
        ("py2.py3", "none", "==2.7.*", False),
    ],
)
def test_requires_python(wheelseal, tmp_path, python, abi, specifiers, is_excluded):
    path = wheel_with(tmp_path, fields=f"Requires-Python: {specifiers}", python=python, abi=abi)
    assert severities(wheelseal, path) == ["error"] * is_excluded


@pytest.mark.parametrize(
    ("classifier", "expected"),
    [
        ("Programming Language :: Python :: 3.12", []),
        ("Programming Language :: Python :: 3.99", ["warning"]),
        ("Programming Language", ["warning"]),
        ("Private :: Do Not Upload", ["error"]),
        ("Natural Language :: Ukranian", ["error"]),
    ],
)
def test_classifiers(wheelseal, tmp_path, classifier, expected):
    path = wheel_with(tmp_path, fields=f"Classifier: {classifier}")
    assert severities(wheelseal, path, "--pypi") == expected
    assert severities(wheelseal, path) == []


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("mit", []),
        ("(MIT OR Apache-2.0+)AND((0BSD)) and LicenseRef-Own.1", []),
        ("GPL-3.0-or-later WITH GCC-exception-3.1 OR MIT", []),
        ("Newer-9.0 OR MIT", ["warning"]),
        ("MIT WITH MIT", ["warning"]),
        ("MIT Apache-2.0", ["error"]),
        ("MIT/Apache-2.0", ["error"]),
        ("MIT OR", ["error"]),
        ("(MIT", ["error"]),
        ("LicenseRef-a_b", ["error"]),
    ],
)
def test_licence_expressions(wheelseal, tmp_path, expression, expected):
    path = wheel_with(tmp_path, fields=f"License-Expression: {expression}")
    assert severities(wheelseal, path, "--pypi") == expected
    if expected:
        with pytest.raises(InvalidLicenseExpression):
            canonicalize_license_expression(expression)
    else:
        canonicalize_license_expression(expression)
