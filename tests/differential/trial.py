"""One seed: what the real loader does with a wheel on the build machine, and with its repair."""

import json
import os
import random
import shutil
import sys
from collections import Counter
from dataclasses import dataclass
from subprocess import CompletedProcess

from differential.build import build, driver
from differential.graph import Graph, installed
from support.programs import run
from support.wheels import Wheel, make_wheel

VERDICTS = SAME, REFUSED, WARNED, WRONG = "same", "refused", "warned", "WRONG"
CPYTHON = f"cp3{sys.version_info.minor}"


@dataclass
class Outcome:
    seed: int
    is_unique: bool
    loads_whole: bool  # every entry point of the input loads
    verdict: str
    reason: str
    description: str


def install(wheel, prefix):
    """Into a virtual environment, where a launcher finds what it launches."""
    python = prefix / "bin/python"
    python.parent.mkdir(parents=True)
    python.symlink_to(os.path.realpath(sys.executable))
    (prefix / "pyvenv.cfg").write_text(f"home = {python.resolve().parent}\n")
    members = Wheel(wheel)
    for name, mode in members.modes.items():
        if name.endswith("/"):
            continue
        path, data = prefix / installed(name), members[name]
        if ".data/scripts/" in name and data.startswith(b"#!python"):
            data = b"#!%b\n%b" % (bytes(python), data.partition(b"\n")[2])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        path.chmod(0o755 if mode & 0o111 else 0o644)


class Process:
    """What an entry point prints. The order of constructors is no part of it."""

    def __init__(self, target, file, prefix, env):
        path = prefix / installed(file.place)
        command = [path] if file.kind == "program" else [driver(target), path]
        try:
            process = run(*command, env=env, status=None, cwd="/", timeout=60)
        except OSError as error:
            process = CompletedProcess(command, 126, "", str(error))
        lines = process.stdout.splitlines()
        self.loads, self.log = process.returncode == 0, process.stdout + process.stderr
        self.facts = Counter([f"exit status {process.returncode}"] * (not self.loads))
        self.facts.update(line.partition(" /")[0] for line in lines)
        self.files = {os.path.realpath(line.split(" ", 2)[2]) for line in lines if " init " in line}


class Trial:
    def __init__(self, seed, folder, target, wheelseal):
        self.seed, self.folder, self.target, self.wheelseal = seed, folder, target, wheelseal
        self.machine, self.log = folder / "machine", []
        rng = random.Random(seed)
        self.before = {}
        while not any(process.loads for process in self.before.values()):
            shutil.rmtree(folder, ignore_errors=True)
            self.graph = Graph(rng, is_unique=seed % 2 == 0, is_musl=target.is_musl)
            self.make_input()
            self.observe_input()
        self.loads_whole = all(process.loads for process in self.before.values())

    def make_input(self):
        members = build(self.graph, self.target, self.machine)
        tags = {"python": CPYTHON, "abi": CPYTHON, "platform": self.target.platform}
        modes = dict.fromkeys(members, 0o755)
        self.wheel = make_wheel(self.folder, members, modes=modes, stored=members, **tags)
        install(self.wheel, self.folder / "before")
        folders = [f"{self.machine}{folder}" for folder in self.graph.library_path]
        self.env = {"LD_LIBRARY_PATH": ":".join(folders)} if folders else {}

    def observe_input(self):
        """Finds the entry points, and runs each with and without its computed dlopens."""
        prefix, files = self.folder / "before", self.graph.files
        needed = {name for file in files for name in file.needs}
        members = [file for file in files if file.in_wheel]

        def observe(chosen, env):
            return {file: Process(self.target, file, prefix, self.env | env) for file in chosen}

        def is_loaded(file, processes):
            path = str(prefix / installed(file.place))
            return any(path in it.files for other, it in processes.items() if other is not file)

        entries = observe([file for file in members if file.name not in needed], {})
        if all(process.loads for process in entries.values()):
            # Nor is a library needed if each need for its name is met by another file.
            unused = [f for f in members if f not in entries and not is_loaded(f, entries)]
            rest = observe(unused, {})
            entries |= {file: it for file, it in rest.items() if not is_loaded(file, rest)}
        self.before = entries
        has_computed = any(is_computed for file in files for _, is_computed in file.opens)
        self.before_computed = observe(entries if has_computed else [], {"COMPUTED": "1"})

    def command(self, *words, env):
        # With no package manager to ask for the SBOM, a repair takes a few milliseconds.
        words = self.wheelseal, *words, "--format", "json"
        process = run(*words, env=env | {"PATH": ""}, cwd=self.folder, status=None, timeout=120)
        self.log += [f"$ {' '.join(process.args)}", f"exit status {process.returncode}"]
        self.log += [process.stdout + process.stderr]
        return process

    def differences(self, before, env):
        lines = []
        for file, old in before.items():
            if old.loads:
                new = Process(self.target, file, self.folder / "after", env)
                self.log += [f"{file.place} before, {env}:", old.log, "and after:", new.log]
                changes = [f"gains {fact}" for fact in new.facts - old.facts]
                changes += [f"loses {fact}" for fact in old.facts - new.facts]
                lines += [f"{file.place}: {', '.join(changes)}"] if changes else []
        return "; ".join(lines)

    def is_stable(self, output):
        self.command("repair", output, "-w", "again", env=self.env)
        again = self.folder / "again" / output.name
        return again.exists() and again.read_bytes() == output.read_bytes()

    def judge(self):
        process = self.command("repair", self.wheel, "-w", "out", env=self.env)
        written = list((self.folder / "out").glob("*"))
        if process.returncode == 1 and not written:
            if self.graph.is_unique and self.loads_whole:
                return WRONG, "refused, though the names are unique"
            return REFUSED, ""
        if process.returncode != 0 or len(written) != 1:
            return WRONG, f"exit status {process.returncode}, with {len(written)} files written"
        (report,) = json.loads(process.stdout)["wheels"]
        (output,) = written

        is_stable = self.is_stable(output)
        self.machine.rename(self.folder / "machine.gone")
        (self.folder / "before").rename(self.folder / "before.gone")
        install(output, self.folder / "after")
        if difference := self.differences(self.before, {}):
            return WRONG, f"differs: {difference}"
        if self.command("check", output, env={}).returncode != 0:
            return WRONG, "check fails the output"
        if not is_stable:
            return WRONG, "a second repair fails, or changes the output"
        if difference := self.differences(self.before_computed, {"COMPUTED": "1"}):
            warnings = [it["rule"] for it in report["findings"] if it["severity"] == "warning"]
            if "runtime-lookup" not in warnings:
                return WRONG, f"no warning, and a computed dlopen differs: {difference}"
            return WARNED, difference
        return SAME, ""


def try_seed(seed, folder, target, wheelseal):
    """Works in `folder`, and leaves everything there. An even seed's names are unique."""
    trial = Trial(seed, folder.resolve(), target, wheelseal)
    verdict, reason = trial.judge()
    failures = [
        f"{file.place} does not load on the build machine:\n{process.log}"
        for file, process in trial.before.items()
        if not process.loads
    ]
    parts = [f"seed {seed}: {verdict} {reason}", str(trial.graph), *failures, *trial.log]
    description = "\n".join(parts).replace(str(trial.machine), "").replace(f"{trial.folder}/", "")
    return Outcome(seed, trial.graph.is_unique, trial.loads_whole, verdict, reason, description)
