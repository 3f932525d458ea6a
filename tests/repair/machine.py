"""A build machine, on which wheels are made and repaired.

    result = machine.repair(machine.wheel(machine.has(BASE)))
    assert result.bundled == {"libbase.so.1"}
    assert result.value() == 2

Every repair is also held to what is true of all: the input is untouched, `check` passes the output,
and repairing the output changes no byte.
"""

import itertools
import multiprocessing
import os
import re
import sys
import sysconfig
from functools import cached_property
from pathlib import Path

import installer
from installer.destinations import SchemeDictionaryDestination
from installer.sources import WheelFile

from support import judges
from support.compilers import CACHE, HOST, place
from support.programs import environment, venv_program
from support.wheels import Wheel, make_wheel

CORE = "demo/_core.abi3.so"
LIBS = "$ORIGIN/../demo.libs"

# auditwheel gives up on a module that does not show which C library it is for.
WITH_LIBC = ["-Wl,--no-as-needed"]

BASE = HOST.library("libbase.so.1")
TOP = HOST.library("libtop.so.2", needs=[BASE])
OTHER = HOST.library("libother.so.3")

# The options that `check` must be told of too, with the number of words that follow each.
FOR_CHECK = {"--exclude": 1, "--with": 1, "--ignore": 1, "--disable-isa-ext-check": 0}


def unhashed(name):
    return re.sub(r"-[0-9a-f]{8}(?=\.|$)", "", name)


def options_for_check(options):
    return [
        word
        for at, option in enumerate(options)
        if option in FOR_CHECK
        for word in options[at : at + 1 + FOR_CHECK[option]]
    ]


def install(wheel, prefix):
    """As support.judges.install does, without the cost of another process."""
    folders = dict.fromkeys(("base", "platbase", "installed_base"), str(prefix))
    paths = sysconfig.get_paths(vars=folders)
    destination = SchemeDictionaryDestination(
        paths | {"headers": paths["include"]}, sys.executable, "posix"
    )
    with WheelFile.open(wheel) as source:
        source.validate_record()
        installer.install(source, destination, {})
    return Path(paths["platlib"])


def run_auditwheel(arguments, env):
    """In a fork, which has it imported already."""
    import auditwheel.main
    import auditwheel.repair
    import auditwheel.wheel_abi

    def main():
        os.environ.clear()
        os.environ.update(env)
        sys.argv[1:] = map(str, arguments)
        sys.exit(auditwheel.main.main())

    process = multiprocessing.get_context("fork").Process(target=main)
    process.start()
    process.join()
    assert process.exitcode == 0


class Result:
    def __init__(self, path, prefix, report=None):
        self.path, self.prefix, self.report = path, prefix, report
        self.wheel = Wheel(path)
        self.platforms = path.stem.rpartition("-")[2].split(".")

    @cached_property
    def site(self):
        return install(self.path, self.prefix)

    @property
    def bundled(self):
        return {unhashed(Path(name).name) for name in self.wheel.matching("demo.libs/lib*")}

    @property
    def layout(self):
        return {unhashed(name) for name in self.wheel if not re.search("/$|/sboms/", name)}

    @property
    def requires(self):
        return self.wheel.headers("METADATA").get_all("Requires-Dist", [])

    @property
    def warnings(self):
        """All that the report says of them."""
        return str(self.report.findings(severity="warning"))

    def actions(self, kind):
        return [action for action in self.report["actions"] if action["kind"] == kind]

    def member(self, name):
        """The one with this name, or with this file name apart from a hash."""
        (member,) = (m for m in self.wheel if name in (m, unhashed(Path(m).name)))
        return member

    def file(self, name):
        return self.site / re.sub(r"^[^/]*\.data/(plat|pure)lib/", "", self.member(name))

    def dynamic(self, name, tag):
        return judges.dynamic(self.file(name), tag)

    def needs(self, name):
        return {need for need in self.dynamic(name, "NEEDED") if not need.startswith("libc.so")}

    def value(self, name=CORE, function="value", target=HOST, env=None):
        """By the real loader, which must take nothing from where the fixtures were built."""
        env = {"LD_DEBUG": "libs"} | (env or {})
        process = judges.try_load(self.file(name), function, target=target, status=0, env=env)
        loaded = re.findall(r"calling init: (.*)", process.stderr)
        assert not [path for path in loaded if Path(path).is_relative_to(CACHE)]
        return int(process.stdout)


class Machine:
    def __init__(self, wheelseal, folder):
        self.wheelseal, self.folder = wheelseal, folder
        self.lib = place(folder / "lib")
        self.serial = itertools.count()

    def new_folder(self, purpose):
        return self.folder / f"{purpose}{next(self.serial)}"

    def has(self, *libraries):
        """Puts libraries where a repair looks and the loader does not. Returns the first."""
        place(self.lib, *libraries)
        return libraries[0]

    def wheel(self, *needs, members=None, target=HOST, **options):
        """With one extension module, CORE, unless `members` has another or None for it."""
        members = members or {}
        if CORE not in members:
            members = {CORE: target.extension("_core", needs=needs, flags=WITH_LIBC)} | members
        options.setdefault("platform", target.platform)
        return make_wheel(self.new_folder("dist"), members, **options)

    def other(self, members, name="vendor", **options):
        """The wheel of another project, for any Python."""
        folder = self.new_folder("other")
        return make_wheel(folder, members, name=name, python="py3", abi="none", **options)

    def attempt(self, wheel, folder, *options, env=None, **keywords):
        env = {"AUDITWHEEL_LD_LIBRARY_PATH": self.lib} | (env or {})
        return self.wheelseal.repair(wheel, "-w", folder, *options, env=env, **keywords)

    def repair(self, wheel, *options, env=None, waive=()):
        """`waive` names the rules that `check` is right to fail."""
        original = wheel.read_bytes()
        folder = self.new_folder("out")
        report = self.attempt(wheel, folder, *options, env=env)
        assert list(folder.iterdir()) == [report.output]
        assert wheel.read_bytes() == original

        waivers = [f"--ignore={rule}" for rule in waive]
        verdict = self.wheelseal.check(report.output, *options_for_check(options), *waivers)
        assert not verdict.rules() & {"lib-missing", "symbol-missing"}, verdict["findings"]
        again = self.attempt(report.output, self.new_folder("again"), *options, env=env)
        assert again.output.name == report.output.name
        assert Wheel(again.output) == Wheel(report.output), again["actions"]
        assert again.output.read_bytes() == report.output.read_bytes()
        return Result(report.output, self.new_folder("prefix"), report)

    def refusal(self, wheel, *options, status=1, env=None, rule=None):
        """What a repair says when it fails, as it must, without leaving anything."""
        folder = self.new_folder("out")
        report = self.attempt(wheel, folder, *options, env=env, status=status)
        assert not list(folder.glob("*"))
        assert rule is None or report.rules("error") == {rule}, report
        return report.get("error") or str(report.findings(severity="error"))

    def auditwheel(self, wheel, *options, env=None):
        folder = self.new_folder("theirs")
        # With no package manager on the path, it spends no time on an SBOM.
        tools = place(self.new_folder("bin"))
        (tools / "patchelf").symlink_to(venv_program("patchelf"))
        env = {"AUDITWHEEL_LD_LIBRARY_PATH": self.lib, "PATH": tools} | (env or {})
        run_auditwheel(["repair", "-w", folder, *options, wheel], environment(env))
        (output,) = folder.iterdir()
        return Result(output, self.new_folder("prefix"))

    def repair_as_auditwheel_does(self, wheel, *options, env=None, waive=()):
        ours = self.repair(wheel, *options, env=env, waive=waive)
        theirs = self.auditwheel(wheel, *options, env=env)
        assert ours.path.name == theirs.path.name
        assert sorted(ours.wheel.tags) == sorted(theirs.wheel.tags)
        assert sorted(ours.wheel.headers("WHEEL")) == sorted(theirs.wheel.headers("WHEEL"))
        assert ours.layout == theirs.layout
        return ours
