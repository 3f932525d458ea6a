"""Builds the files in fixtures/elf, edits them and runs them.

A subject is linked against OLD_NEED and has no search path. Only the folder in the path that
`grow` sets holds NEW_NEED, so an edited subject runs only if all of its edit took effect.
"""

import itertools
import shutil
from pathlib import Path

from elf import judges
from support.programs import ROOT, run, tool

FIXTURES = ROOT / "fixtures/elf"
OLD_NEED = "libanswer.so.1"
NEW_NEED = "libanswer-0123abcd.so.1"
NEW_SONAME = "libsubject-0123abcd.so"
KINDS = {"library": ["-shared"], "pie": ["-pie"], "fixed": ["-no-pie"]}
LINKERS = ["bfd", "gold", "lld", "mold"]


class Workshop:
    def __init__(self, folder, target):
        self.folder = folder
        self.target = target
        self.serial = itertools.count()
        self.objects = {}
        self.old, self.new = folder / "old", folder / "new"
        versions = f"-Wl,--version-script={FIXTURES / 'answer.map'}"
        for place, name in (self.old, OLD_NEED), (self.new, NEW_NEED):
            place.mkdir()
            self.cc(
                "-shared",
                self.compiled("answer.c"),
                versions,
                f"-Wl,-soname,{name}",
                to=place / name,
            )
        self.host = self.cc(self.compiled("host.c"), to=folder / "host")

    def path(self, kind):
        """A new name. Its suffix tells how the file is run."""
        return self.folder / f"{next(self.serial)}.{kind}"

    def like(self, path):
        return self.path(path.suffix[1:])

    def cc(self, *arguments, to):
        run(self.target.compiler, *arguments, "-o", to)
        return to

    def compiled(self, source, *flags):
        if (source, flags) not in self.objects:
            built = self.cc("-c", "-O1", "-fPIC", *flags, FIXTURES / source, to=self.path("o"))
            self.objects[source, flags] = built
        return self.objects[source, flags]

    def link(self, kind, *flags, linker="bfd", source="subject.c", cflags=()):
        inputs = self.compiled(source, *cflags), self.old / OLD_NEED
        return self.cc(*KINDS[kind], f"-fuse-ld={linker}", *inputs, *flags, to=self.path(kind))

    def try_edit(self, path, *options, status=None):
        result = self.like(path)
        page = "--page-size", self.target.page_size
        return result, run(tool("elfedit"), *page, *options, path, result, status=status)

    def edit(self, path, *options, caveat=None):
        result, process = self.try_edit(path, *options, status=0)
        assert caveat in process.stdout if caveat else not process.stdout, process.stdout
        return result

    def search_path(self, length=200):
        return f"{self.new}:".ljust(length, "/")

    def growth(self, length=200):
        return "--rpath", self.search_path(length), "--rename", f"{OLD_NEED}={NEW_NEED}"

    def grow(self, path, length=200, caveat=None):
        soname = ("--soname", NEW_SONAME) if path.suffix == ".library" else ()
        return self.edit(path, *self.growth(length), *soname, caveat=caveat)

    def rewritten(self, path, *command):
        """A copy, after `command` has changed it in place."""
        copy = shutil.copy(path, self.like(path))
        run(*command, copy)
        return Path(copy)

    def start(self, path, emulator=(), **options):
        host = [self.host] if path.suffix == ".library" else []
        return run(*(emulator or self.target.emulator), *host, path, **options)

    def assert_runs(self, path, emulator=()):
        judges.assert_mappable(path, self.target.page_size)
        assert self.start(path, emulator).stdout == "42\n"

    def assert_survives_strip(self, path):
        for strip in self.target.strip, "llvm-strip":
            self.assert_runs(self.rewritten(path, strip))

    def assert_sound(self, original, edited, strips=True):
        self.assert_runs(edited)
        assert not judges.complaints(edited) - judges.complaints(original)
        if strips:
            self.assert_survives_strip(edited)
