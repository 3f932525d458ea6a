#!/usr/bin/env python3
"""Compares the verdict of `check` on symbols with dlopen under glibc 2.17 and 2.28, and musl 1.2.2.

usage: loaders.py [generated] [published] [faulty]

generated  Modules that each use one symbol: without a version, with and without its library, and
           with its version.
published  The modules of the smaller x86-64 wheels of published_wheels.py, each judged as if it
           were tagged for that loader.
faulty     Releases whose users met an undefined symbol, and their fixes.

A stand-in for Python opens each file with RTLD_NOW, in a process of its own.
"""

import json
import random
import re
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import conda
import debian
from commands import Word, attempt, confirm, expect, run
from downloads import fetch
from published_wheels import WHEELS
from repairs import WHEELSEAL
from symbol_tables import GCC, GLIBC, cross, exports

SAMPLE = 150  # of each library's symbols
LARGEST_WHEEL = 40 << 20
RULES = {"symbol-missing", "tag-floor", "version-unlinked"}
HOST = """
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
    if (!dlopen(words[1], RTLD_NOW))
        return fprintf(stderr, "refused: %s", dlerror()), 1;
    _exit(0);
}
"""


@dataclass
class System:
    tag: str
    loader: list[Word]
    compiler: list[Word]
    libraries: list[str]  # that Python has loaded

    def build_host(self, folder: Path, api: Iterable[str] = ()) -> Path:
        """It defines these parts of Python's API, which do nothing."""
        source, host = folder / "host.c", folder / "host"
        source.write_text(HOST + "".join(f"void {name}(void) {{}}\n" for name in api))
        run(
            *self.compiler,
            source,
            "-rdynamic",
            "-no-pie",
            "-Wl,--no-as-needed",
            *self.libraries,
            "-o",
            host,
        )
        expect(self.refusal(host, folder / "absent.so"), "the stand-in for Python runs")
        return host

    def refusal(self, host: Path, file: Path) -> str:
        """Empty if all was bound, even if a constructor then fails for want of a real Python."""
        process = attempt("timeout", "10", *self.loader, host, file)
        is_refused = process.returncode == 127 or "refused: " in process.stderr
        return process.stderr if is_refused else ""

    def loaded_with(self, file: Path) -> set[Path]:
        paths = re.findall(r"=> (/\S+)", attempt(*self.loader, "--list", file).stdout)
        return {Path(path).resolve() for path in paths} | {file}


def glibc(minor: int, arch: str = "x86_64", *folders: Path) -> System:
    """With the newest libstdc++ that the tag promises; for aarch64, any."""
    root = conda.sysroot(arch, f"2.{minor}")
    compiler: list[Word] = [f"{arch}-linux-gnu-gcc", f"--sysroot={root}"]
    compiler += f"-B{root}/usr/lib64", f"-L{root}/usr/lib64"
    if arch == "aarch64":
        gcc = [conda.unpack(name, "15.2.0", "linux-aarch64") for name in ("libstdcxx", "libgcc")]
        path = ":".join(map(str, [root / "lib64", *(prefix / "lib" for prefix in gcc)]))
        loader: list[Word] = ["qemu-aarch64", root / "lib64/ld-linux-aarch64.so.1"]
        loader += "--library-path", path
    else:
        names = ["libgcc"] if minor == 17 else ["libstdcxx-ng", "libgcc-ng"]
        gcc = [conda.unpack(name, "4.8.5" if minor == 17 else "7.5.0") for name in names]
        loader = conda.loader(f"2.{minor}", *(prefix / "lib" for prefix in gcc), *folders)
    libraries = ["-lpthread", "-ldl", "-lutil", "-lm"]
    return System(f"manylinux_2_{minor}_{arch}", loader, compiler, libraries)


def musl_library(release: str) -> Path:
    return next(debian.unpack(release, "amd64", "musl", alone=True).rglob("libc.so"))


def musl() -> System:
    return System("musllinux_1_2_x86_64", [musl_library("bullseye")], ["musl-gcc"], [])


def blamed(wheel: Path, tag: str, folder: Path, *options: Word) -> dict[str, str]:
    """The severity for each member that `check` blames, if the wheel had this tag."""
    link = folder / f"{wheel.stem.rpartition('-')[0]}-{tag}.whl"
    link.unlink(missing_ok=True)
    link.symlink_to(wheel)
    process = run(WHEELSEAL, "check", "--format", "json", link, *options, statuses=(0, 1))
    return {
        member: finding["severity"]
        for finding in reversed(json.loads(process.stdout)["wheels"][0]["findings"])
        if finding["rule"] in RULES
        for member in [finding["member"], *finding.get("likewise", [])]
    }


def tally(counts: Counter[str], what: str, refusal: str, severities: set[str]) -> None:
    verdict = "error" if "error" in severities else "warning" if severities else "passed"
    counts[f"{'refused' if refusal else 'loaded'}/{verdict}"] += 1
    if verdict == ("passed" if refusal else "error"):
        print(f"    {what}: {verdict}, but {refusal.strip() or 'it loads'}", flush=True)


def conclude(title: str, counts: Counter[str]) -> bool:
    print(f"{title}: {counts.total()} modules, {dict(sorted(counts.items()))}", flush=True)
    return counts.total() > 0 and not counts["refused/passed"] and not counts["loaded/error"]


def generate(folder: Path, libraries: list[Path], libc: str) -> dict[Path, str]:
    """Returns the modules, each with a description."""
    (folder / "stubs").mkdir(parents=True)
    modules: dict[Path, str] = {}

    def link(output: Path, source: str, *words: Word) -> bool:
        # With separate code, ld would add an empty segment, which musl cannot map.
        (folder / "unit.s").write_text(source)
        run("as", "--noexecstack", folder / "unit.s", "-o", folder / "unit.o")
        return (
            attempt(
                "ld", "-shared", "-znoseparate-code", folder / "unit.o", *words, "-o", output
            ).returncode
            == 0
        )

    def stub(soname: str) -> Path:
        link(folder / "stubs" / soname, "", "-soname", soname)
        return folder / "stubs" / soname

    def add(reference: str, *needs: Path) -> None:
        name = f"m{len(modules)}"
        source = f".globl PyInit_{name}\nPyInit_{name}: ret\n.data\n"
        source += (
            f".symver x, {reference}\n.quad x\n" if "@" in reference else f".quad {reference}\n"
        )
        if link(folder / f"{name}.so", source, *needs):
            modules[folder / f"{name}.so"] = " ".join([reference, *(need.name for need in needs)])

    base = stub(libc)
    add("no_library_has_this", base)
    for path in libraries:
        own = base if path.name in (libc, "libc.so") else stub(path.name)
        symbols = [s for s in exports(path, "") if s.version not in (s.name, "GLIBC_PRIVATE")]
        for symbol in random.Random(0).sample(
            symbols, min(SAMPLE * (10 if path.name == "libc.so" else 1), len(symbols))
        ):
            add(symbol.name, base)
            if own != base:
                add(symbol.name, own, base)
            if symbol.version:
                add(f"{symbol.name}@{symbol.version}", path, *([base] * (own != base)))
    return modules


def try_generated(scratch: Path) -> bool:
    newest, older = cross("trixie", "x86_64"), conda.sysroot("x86_64", "2.28") / "lib64"
    gnu = [newest / f"lib{name}" for name in ["c.so.6", "m.so.6", *GCC[:2]]]
    gnu += [older / f"lib{name}" for name in GLIBC if name not in ("nsl.so.1", "mvec.so.1")]
    # A tag also promises every later system, and those have retired some symbols.
    latest = System("", [newest / "ld-linux-x86-64.so.2", "--library-path", newest], [], [])
    agrees = True
    for libc, libraries, systems in [
        ("libc.so.6", gnu, [glibc(17), glibc(28)]),
        ("libc.musl-x86_64.so.1", [musl_library("trixie")], [musl()]),
    ]:
        folder = scratch / libc
        modules = generate(folder, libraries, libc)
        wheel = folder / "sample-1-cp311-cp311-any.whl"
        with zipfile.ZipFile(wheel, "w") as archive:
            for module in modules:
                archive.write(module, module.name)
            for name in "METADATA", "WHEEL", "RECORD":
                archive.writestr(f"sample-1.dist-info/{name}", "")
        for system in systems:
            host, verdicts = system.build_host(scratch), blamed(wheel, system.tag, scratch)
            counts: Counter[str] = Counter()
            retired = 0
            for module, what in modules.items():
                severities = {verdicts[module.name]} if module.name in verdicts else set()
                refusal = system.refusal(host, module)
                if not refusal and "error" in severities and libc == "libc.so.6":
                    refusal = latest.refusal(host, module)
                    retired += bool(refusal)
                tally(counts, what, refusal, severities)
            agrees &= conclude(f"generated, {system.tag} ({retired} refused by 2.41 alone)", counts)
    return agrees


def unpack(wheel: Path, site: Path) -> list[Path]:
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if re.search(r"\.so(\.\d+)*$", name)]
        return [Path(archive.extract(name, site)) for name in names]


def python_api(file: Path) -> list[str]:
    return re.findall(r" U (_*Py\w+)", attempt("nm", "-D", file).stdout)


def try_wheel(wheel: Path, system: System, counts: Counter[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch).resolve()
        listings = {file: attempt("nm", "-D", file).stdout for file in unpack(wheel, site)}
        api = {name for file in listings for name in python_api(file)}
        host, verdicts = system.build_host(site, api), blamed(wheel, system.tag, site)
        for file, listing in listings.items():
            if not re.search(rf" T PyInit_{re.escape(file.name.partition('.')[0])}\b", listing):
                continue
            refusal = system.refusal(host, file)
            loaded = system.loaded_with(file)
            # The system must be all old, and a missing library is another rule's business.
            if re.search("cannot open shared|loading shared|initial-exec", refusal) or any(
                path.is_relative_to("/usr/lib") and "libz." not in path.name for path in loaded
            ):
                continue
            severities = {severity for name, severity in verdicts.items() if site / name in loaded}
            tally(counts, f"{wheel.name} {file.name}", refusal, severities)


def try_published(_: Path) -> bool:
    agrees = True
    for system in glibc(17), glibc(28), musl():
        counts: Counter[str] = Counter()
        for entry in WHEELS:
            if entry.platform[:4] == system.tag[:4] and entry.platform.endswith("x86_64"):
                wheel = fetch(entry.project, entry.version, entry.platform, entry.python)
                if wheel.stat().st_size <= LARGEST_WHEEL:
                    try_wheel(wheel, system, counts)
        agrees &= conclude(f"published, {system.tag}", counts)
    return agrees


def try_release(scratch: Path, system: System, member: str, *wheels: Path) -> bool:
    """Says whether the member loads, and ends the script if `check` says otherwise."""
    site = scratch / "site"
    for wheel in wheels:
        unpack(wheel, site)
    options = [word for wheel in wheels[1:] for word in ("--with", str(wheel))]
    verdict = blamed(wheels[0], system.tag, scratch, *options).get(member)
    refusal = system.refusal(system.build_host(scratch), site / member)
    confirm(
        verdict == ("error" if "undefined symbol" in refusal else None)
        and bool(verdict) == bool(refusal),
        f"{' with '.join('-'.join(w.name.split('-')[:2]) for w in wheels)} "
        f"{'fails' if refusal else 'passes'}, as under the loader {refusal[-60:]}",
    )
    return not refusal


def try_faulty(scratch: Path) -> bool:
    loads = []
    for version in "1.15.1.6", "1.16.0.49":
        wheel = fetch("nvidia-cufile", version, "manylinux_2_27_aarch64")
        member = "nvidia/cu13/lib/libcufile.so.0"
        loads.append(try_release(scratch, glibc(28, "aarch64"), member, wheel))
    # The older tvm-ffi leaks the parts of a newer libstdc++ that xgrammar 0.2.3 relies on.
    system = glibc(28, "x86_64", scratch / "site/tvm_ffi/lib")
    for version, ffi in ("0.2.3", "0.1.16"), ("0.2.3", "0.1.9"), ("0.2.6", "0.1.16"):
        wheels = fetch("xgrammar", version, system.tag), fetch("apache-tvm-ffi", ffi, system.tag)
        loads.append(try_release(scratch, system, "xgrammar/libxgrammar_bindings.so", *wheels))
    return loads == [False, True, False, True, True]


def main() -> None:
    trials = {"generated": try_generated, "published": try_published, "faulty": try_faulty}
    results = []
    for name in sys.argv[1:] or trials:
        with tempfile.TemporaryDirectory() as scratch:
            results.append(trials[name](Path(scratch)))
    expect(all(results), "check and the loaders agree")


if __name__ == "__main__":
    main()
