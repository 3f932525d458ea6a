"""Small ELF files for several machines, each compiled once for all tests and all runs.

    base = HOST.library("libbase.so.1")              # int base(void) returns 1
    top = HOST.library("libtop.so.2", needs=[base])  # int top(void) returns 1 + base()
    module = HOST.extension("_core", needs=[top])    # _core.value is 1 + top()

Each call returns a path in the cache, which must not be changed: `place` copies it elsewhere.
The keywords of `Target.compile` work everywhere.
"""

import fcntl
import hashlib
import platform
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from support.programs import BUILD, FIXTURES, run

CACHE = (BUILD / "compiled").resolve()


def function_of(path):
    """The function that a library defines by default: `foo_bar` for libfoo-bar.so.1."""
    return re.sub(r"\W", "_", Path(path).name.partition(".")[0].removeprefix("lib"))


def counter(function, needs):
    """C for a function that returns 1, plus what the function of each need returns."""
    callees = [function_of(need) for need in needs]
    declarations = "".join(f"int {callee}(void);\n" for callee in callees)
    calls = "".join(f" + {callee}()" for callee in callees)
    return f"{declarations}int {function}(void) {{ return 1{calls}; }}\n"


def place(folder, *files):
    """Copies files into a folder, which is made if need be, and returns the folder."""
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        shutil.copy(file, folder)
    return folder


def cached(name, recipe, make):
    """The file that `make(path)` writes. It is called once for each `recipe`, a tuple of values."""
    facts = [(item.name, item.read_bytes()) if isinstance(item, Path) else item for item in recipe]
    folder = CACHE / hashlib.sha256(repr((name, facts)).encode()).hexdigest()[:20]
    folder.mkdir(parents=True, exist_ok=True)
    with folder.with_suffix(".lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / name).exists():
            make(folder / "unfinished")
            (folder / "unfinished").rename(folder / name)
    return folder / name


@dataclass(frozen=True)
class Target:
    arch: str  # as a platform tag spells it
    tool_prefix: str = ""
    emulator: tuple[str, ...] = ()
    page_size: int = 4096
    is_musl: bool = False

    @staticmethod
    def foreign(arch, triplet, qemu, page_size=4096):
        return Target(arch, f"{triplet}-", (f"qemu-{qemu}", "-L", f"/usr/{triplet}"), page_size)

    @property
    def compiler(self):
        return "musl-gcc" if self.is_musl else f"{self.tool_prefix}gcc"

    @property
    def strip(self):
        return f"{self.tool_prefix}strip"

    @property
    def platform(self):
        """The tag of a wheel that is fresh from the build."""
        return f"linux_{self.arch}"

    def compile(
        self,
        name,
        source,
        *,
        needs=(),
        rpath=None,
        runpath=None,
        versions=None,
        flags=(),
        cxx=False,
    ):
        """Compiles and links `source`, which is text or a Path.

        `needs` are the libraries to link, used or not, and `versions` is the text of a version
        script. A file among `flags` must be a Path, so that the cache sees its contents.
        """
        compiler = f"{self.tool_prefix}g++" if cxx else self.compiler
        text = source.read_text() if isinstance(source, Path) else source
        words = ["-fPIC", "-xc++" if cxx else "-xc", "-", "-xnone"]
        words += ["-Wl,--push-state,--no-as-needed", *needs, "-Wl,--pop-state"]
        for tags, path in ("--disable-new-dtags", rpath), ("--enable-new-dtags", runpath):
            if path is not None:
                words += [f"-Wl,{tags}", "-Xlinker", f"-rpath={path}"]
        if versions:
            script = cached("versions.map", [versions], lambda path: path.write_text(versions))
            words += ["-Xlinker", "--version-script", "-Xlinker", script]
        words += flags
        installed = Path(shutil.which(compiler) or compiler).stat().st_mtime
        return cached(
            name,
            [compiler, installed, text, *words],
            lambda path: run(compiler, *words, "-o", path, input=text),
        )

    def library(self, name, source=None, *, soname=None, needs=(), flags=(), **options):
        """Its SONAME is its name, unless `soname` is another, or "" for none."""
        soname = name if soname is None else soname
        flags = ["-shared", *(["-Xlinker", f"-soname={soname}"] if soname else []), *flags]
        source = counter(function_of(name), needs) if source is None else source
        return self.compile(name, source, needs=needs, flags=flags, **options)

    def extension(self, module, source=None, *, needs=(), flags=(), **options):
        """MODULE.abi3.so. Its attribute `value` is the result of `int value(void)` in `source`."""
        source = counter("value", needs) if source is None else source
        flags = [f"-DMODULE={module}", "-xc", FIXTURES / "common/module.c", "-xnone", *flags]
        return self.library(
            f"{module}.abi3.so", source, soname="", needs=needs, flags=flags, **options
        )

    def program(self, name, source=None, *, needs=(), flags=(), **options):
        """By default it prints 1, plus what the function of each need returns."""
        if source is None:
            main = 'int main(void) { __builtin_printf("%d\\n", value()); }\n'
            source = counter("value", needs) + main
        flags = ["-Wl,--allow-shlib-undefined", *flags]
        return self.compile(name, source, needs=needs, flags=flags, **options)

    def run(self, *command, **options):
        """Runs a program of this machine."""
        return run(*self.emulator, *command, **options)


HOST = Target(platform.machine())
MUSL = Target(platform.machine(), is_musl=True)
AARCH64 = Target.foreign("aarch64", "aarch64-linux-gnu", "aarch64", page_size=65536)
I686 = Target.foreign("i686", "i686-linux-gnu", "i386")
S390X = Target.foreign("s390x", "s390x-linux-gnu", "s390x")
POWERPC = Target.foreign("ppc", "powerpc-linux-gnu", "ppc")  # no manylinux tag covers it
