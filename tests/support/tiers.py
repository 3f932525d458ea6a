"""A plug-in for pytest that divides the tests into the core tier and the rest.

A test is in the core tier unless it has the mark `full`, has one of FULL_NAMES in its own or its
helpers' code, or has a cross or musl Target or one of FULL_WORDS among its parameters. Whichever
tier is run, files are collected and core tests are run with only CORE_TOOLS on PATH, and without
the packages that tests/requirements.txt adds. So a test that needs more fails until it is marked.
"""

import inspect
import re
import shutil
import sys
import tempfile
from contextlib import contextmanager, nullcontext
from pathlib import Path

import pytest

from support.compilers import HOST, Target
from support.programs import ROOT

FULL_NAMES = {"AARCH64", "I686", "MUSL", "POWERPC", "S390X", "Container", "macho", "pe"}
FULL_NAMES |= {"auditwheel", "repair_as_auditwheel_does", "venv_program"}
FULL_WORDS = re.compile(r"\b(gold|lld|llvm|macho|mold|pe|uv)\b")

# What the build's packages bring, and what every Debian system has.
CORE_TOOLS = "ar as cc cmake g++ gcc ld ld.bfd ninja nm objcopy objdump pkg-config readelf strip"
CORE_TOOLS += " bash cat cp dpkg-query env mv prlimit sh sleep"
HINT = 'This is a core test. If it needs more than support/tiers.py allows, mark it "full".'


def full_packages():
    return re.findall(r"^\w+", (ROOT / "tests/requirements.txt").read_text(), re.MULTILINE)


@contextmanager
def only_core_tools(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", folder)
        for package in full_packages():
            patch.setitem(sys.modules, package, None)
        patch.setenv("PYTHONPATH", folder)
        yield


def names_in(functions, module):
    """Those in their code, and in the code of the module's functions that they name."""
    names, codes = set(), [function.__code__ for function in filter(inspect.isfunction, functions)]
    for code in codes:
        helpers = [getattr(module, name, None) for name in set(code.co_names) - names]
        codes += [helper.__code__ for helper in filter(inspect.isfunction, helpers)]
        codes += filter(inspect.iscode, code.co_consts)
        names.update(code.co_names)
    return names


def is_full(item):
    values = item.callspec.params.values() if hasattr(item, "callspec") else []
    return bool(
        item.get_closest_marker("full")
        or FULL_NAMES & names_in([item.function, *values], item.module)
        or any(isinstance(value, Target) and value != HOST for value in values)
        or any(isinstance(value, str | list) and FULL_WORDS.search(str(value)) for value in values)
    )


class Tiers:
    def __init__(self, config):
        self.tier, self.left_out = config.getoption("tier"), 0
        self.tools = tempfile.mkdtemp(prefix="core-tools-")
        config.add_cleanup(lambda: shutil.rmtree(self.tools))
        for tool in CORE_TOOLS.split():
            Path(self.tools, tool).symlink_to(shutil.which(tool))
        for package in full_packages():
            Path(self.tools, f"{package}.py").write_text(f"raise ImportError({HINT!r})")

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(self):
        with only_core_tools(self.tools):
            return (yield)

    def pytest_collection_modifyitems(self, config, items):
        if self.tier:
            others = [item for item in items if is_full(item) != (self.tier == "rest")]
            items[:] = [item for item in items if is_full(item) == (self.tier == "rest")]
            config.hook.pytest_deselected(items=others)
            getattr(config, "workeroutput", {})["left_out"] = len(others)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        with nullcontext() if is_full(item) else only_core_tools(self.tools):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item):
        report = yield
        if report.failed and not is_full(item):
            report.sections.append(("tier", HINT))
        return report

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node):
        """xdist does not pass on what its workers deselect."""
        self.left_out = getattr(node, "workeroutput", {}).get("left_out", 0)

    def pytest_terminal_summary(self, terminalreporter):
        if self.left_out:
            terminalreporter.write_line(f"{self.left_out} deselected by --tier={self.tier}")


def pytest_addoption(parser):
    parser.addoption("--tier", choices=["core", "rest"], help="run only these (default: both)")


def pytest_configure(config):
    config.addinivalue_line("markers", "full: needs more tools or time than the core tier has")
    config.pluginmanager.register(Tiers(config))
