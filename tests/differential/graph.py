"""Random graphs of libraries, extension modules and programs, in a wheel and on a build machine.

A graph begins with one file for each name, and with paths by which every entry point loads. Half
of the graphs then get further files under names that are taken, and load what they load.
"""

import sys
from dataclasses import dataclass, field, replace
from posixpath import relpath

PYTHON = f"python3.{sys.version_info.minor}"
SITE = f"lib/{PYTHON}/site-packages"
DATA = "demo-1.0.data"
SCHEME = {"platlib": SITE, "purelib": SITE, "scripts": "bin", "data": ""}

# A folder of the machine begins with a slash. /lib64 is a link to the last one.
MACHINE = ["/usr/lib", "/build", "/build/sub", "/opt/deep/lib"]
DATA_FOLDERS = [f"{DATA}/platlib/demo/plat", f"{DATA}/purelib/demo_pure"]
FOLDERS = {
    "module": ["demo"] * 6 + ["demo/sub"] * 2 + DATA_FOLDERS,
    "program": ["demo/bin", "demo/bin", f"{DATA}/scripts", f"{DATA}/scripts", f"{DATA}/data/bin"],
    "library": ["demo", "demo/lib"] * 3 + ["demo.libs", f"{DATA}/data/lib", *DATA_FOLDERS],
}
STEMS = "abcdefgh"
SHARED = ["shared_0", "shared_1", "shared_2"]
SYMBOLS = [f"own_{stem}" for stem in STEMS] + SHARED


def installed(member):
    """Where a member or a folder of the wheel goes, below the prefix."""
    if not member.startswith(f"{DATA}/"):
        return f"{SITE}/{member}"
    _, key, *rest = member.split("/")
    return "/".join(filter(None, [SCHEME[key], *rest]))


@dataclass(eq=False)
class File:
    kind: str
    folder: str
    name: str
    identity: int
    stem: str = ""  # of a library, which defines own_STEM
    soname: str | None = None
    real: str | None = None  # on the machine, what `name` is a link to
    alias: str | None = None  # on the machine, another link beside it
    tag: str = "RPATH"
    path: list = field(default_factory=list)
    needs: dict = field(default_factory=dict)  # the File that was meant, by name
    opens: dict = field(default_factory=dict)  # the same for dlopen, by (name, is_computed)
    defines: dict = field(default_factory=dict)  # whether it is weak, by symbol
    uses: dict = field(default_factory=dict)  # likewise
    has_build_id: bool = False
    is_only_a_link: bool = False
    note: str = ""

    @property
    def place(self):
        return f"{self.folder}/{self.name}"

    @property
    def in_wheel(self):
        return not self.folder.startswith("/")

    def __str__(self):
        def symbols(table):
            return " ".join(name + "(weak)" * is_weak for name, is_weak in table.items())

        facts = {
            "is a link to": self.real,
            "has the link": self.alias,
            "SONAME": self.soname,
            self.tag: ":".join(self.path),
            "NEEDED": " ".join(self.needs),
            "dlopen": " ".join(name + "(computed)" * hidden for name, hidden in self.opens),
            "defines": symbols(self.defines),
            "uses": symbols(self.uses),
        }
        notes = [self.kind, "build id" * self.has_build_id, self.note]
        lines = [f"#{self.identity} {self.place} ({', '.join(filter(None, notes))})"]
        return "\n".join(lines + [f"      {key} {value}" for key, value in facts.items() if value])


class Graph:
    def __init__(self, rng, *, is_unique, is_musl):
        self.rng, self.is_unique, self.is_musl = rng, is_unique, is_musl
        self.files, self.library_path = [], []
        self.tags = rng.choice([["RPATH"], ["RPATH", "RPATH", "RUNPATH"], ["RPATH", "RUNPATH"]])
        self.add_files()
        self.add_needs()
        if self.chance(0.4):
            self.add_opens()
        self.add_paths()
        self.add_symbols()
        for _ in range(0 if is_unique else rng.choice([1, 1, 2, 3])):
            self.add_namesake()

    def __str__(self):
        return "\n".join([*map(str, self.files), f"LD_LIBRARY_PATH {':'.join(self.library_path)}"])

    def chance(self, share):
        return self.rng.random() < share

    @property
    def libraries(self):
        return [file for file in self.files if file.kind == "library"]

    def users(self, library):
        return [file for file in self.files if library in file.needs.values()]

    def is_root(self, file):
        """Whether a process may load it with no file above it."""
        return not self.users(file) or any(file in other.opens.values() for other in self.files)

    def add(self, kind, name, folder=None, **facts):
        folder = folder or self.rng.choice(FOLDERS[kind])
        file = File(kind, folder, name, len(self.files) + 1, **facts)
        file.tag, file.has_build_id = self.rng.choice(self.tags), self.chance(0.5)
        self.files.append(file)
        return file

    def add_library(self, in_wheel):
        stem = STEMS[len(self.libraries)]
        name = f"libws{stem}.so.1"
        soname = self.rng.choice([name] * 4 + [None, f"libws{stem}-other.so.7"])
        folder = None if in_wheel else self.rng.choice(MACHINE)
        library = self.add("library", name, folder, stem=stem, soname=soname)
        if not in_wheel:
            beside, elsewhere = f"{library.place}.2.3", f"/store/{name}.2.3"
            library.real = self.rng.choice([None, None, beside, elsewhere])
            library.alias = f"libws{stem}.so" if self.chance(0.25) else None
        return library

    def add_files(self):
        """A forest: each library has one user, or none if it is a member."""
        for number in range(self.rng.choice([1, 1, 2, 2, 3])):
            if self.chance(0.3):
                self.add("program", f"tool{number}")
            else:
                self.add("module", f"_m{number}.abi3.so")
        for _ in range(self.rng.randint(2, 6)):
            user = self.rng.choice(self.files)
            library = self.add_library(in_wheel=user.in_wheel and self.chance(0.4))
            if not library.in_wheel or self.chance(0.85):
                self.link(user, library)

    def link(self, user, library):
        if user is not library and library not in user.needs.values():
            user.needs[self.rng.choice([library.name, library.alias or library.name])] = library

    def add_needs(self):
        """Diamonds and cycles."""
        needed = [library for library in self.libraries if self.users(library)]
        for _ in range(self.rng.randint(0, 5) if needed else 0):
            self.link(self.rng.choice(self.files), self.rng.choice(needed))
        for file in self.files:
            file.needs = dict(self.rng.sample(list(file.needs.items()), len(file.needs)))

    def add_opens(self):
        for _ in range(self.rng.choice([1, 1, 2])):
            caller = self.rng.choice(self.files)
            members = [file for file in self.libraries if file.in_wheel and file is not caller]
            linked = [file for name, file in caller.needs.items() if name == file.name]
            kind = self.rng.choice(["linked", "member", "plug-in"])
            if kind == "linked" and linked:
                target = self.rng.choice(linked)
            elif self.is_musl and caller.kind != "program":
                continue  # musl searches the program's path, not the caller's
            elif kind == "member" and members and caller.in_wheel:
                target = self.rng.choice(members)
            else:
                needs = self.rng.sample(self.libraries, self.rng.choice([0, 1]))
                target = self.add_library(in_wheel=caller.in_wheel and self.chance(0.4))
                for library in filter(self.users, needs):
                    self.link(target, library)
            # A wheel has no links, so it can give a file only one name.
            name = target.name if self.is_musl else target.alias or target.name
            caller.opens[name, self.chance(0.3)] = target

    def entry(self, file, folder):
        """The search path entry by which a file names a folder."""
        if not folder.startswith("/"):
            way = relpath(f"/{installed(folder)}", f"/{installed(file.folder)}")
        elif file.in_wheel or self.chance(0.5):
            return "/lib64" if folder == MACHINE[-1] and self.chance(0.5) else folder
        else:
            way = relpath(folder, file.folder)
        origin = self.rng.choice(["$ORIGIN"] * 4 + ["${ORIGIN}"])
        return origin if way == "." else f"{origin}/{way}"

    def point(self, file, folder):
        entry = self.entry(file, folder)
        if entry not in file.path:
            file.path.insert(self.rng.randint(0, len(file.path)), entry)

    def ways(self, user, name, library):
        """Each is a list of the files whose paths must lead to the library."""
        ways = [[user]]
        if not self.is_root(user):
            parents = self.users(user)
            if all(name in parent.needs for parent in parents):
                ways.append([])  # it is loaded by then
            above = [parents]
            if not any(map(self.is_root, parents)):
                above.append([file for parent in parents for file in self.users(parent)])
            for files in above:
                if self.is_musl or all(file.tag == "RPATH" for file in [user, *files]):
                    ways.append(files)
        # The machine's files cannot know where the wheel is installed.
        return [way for way in ways if not library.in_wheel or all(f.in_wheel for f in way)]

    def add_paths(self):
        while hopeless := [
            (user, name)
            for user in self.files
            for name, library in user.needs.items()
            if not self.ways(user, name, library)
        ]:
            user, name = hopeless[0]
            del user.needs[name]
        for user in self.files:
            for name, library in user.needs.items():
                if not library.in_wheel and self.chance(0.25):
                    self.export(library.folder)
                    continue
                for file in self.rng.choice(self.ways(user, name, library)):
                    self.point(file, library.folder)
            for (name, _), library in user.opens.items():
                if name not in user.needs:
                    self.point(user, library.folder)
            if self.chance(0.2):
                self.point(user, self.rng.choice([*MACHINE, "/absent"]))

    def export(self, folder):
        if folder not in self.library_path:
            self.library_path.insert(self.rng.randint(0, len(self.library_path)), folder)

    def add_symbols(self):
        for file in self.files:
            file.defines = {f"own_{file.stem}": False} if file.stem else {}
            file.defines |= {symbol: self.chance(0.3) for symbol in SHARED if self.chance(0.25)}
        for file in self.files:
            needs = file.needs.values()
            file.uses = {f"own_{need.stem}": False for need in needs if self.chance(0.85)}
            for symbol in SHARED:
                is_sure = any(symbol in other.defines for other in [file, *needs])
                if self.chance(0.6 if is_sure else 0.25):
                    file.uses[symbol] = not is_sure or self.chance(0.2)

    def add_namesake(self):
        """A second file for a library's name, which some paths may lead to."""
        first = self.rng.choice(self.libraries)
        kind = self.rng.choice(["copy", "rewritten", "build", "build", "double", "link", "soname"])
        other = self.rng.choice(self.libraries)
        if kind == "soname" and other.name != first.name:
            for file in self.files:
                file.soname = first.name if file.identity == other.identity else file.soname
            return
        if kind == "soname" or (kind == "link" and first.in_wheel):
            kind = "build"
        folders = {"link": MACHINE, "double": ["demo/tests", "demo/avx512"]}.get(kind)
        folders = folders or self.rng.choice([MACHINE, FOLDERS["library"]])
        taken = {file.folder for file in self.files if file.name == first.name}
        free = [folder for folder in folders if folder not in taken]
        if not free:
            return
        file = replace(first, folder=self.rng.choice(free), real=None, alias=None)
        file.path, file.is_only_a_link = list(first.path), kind == "link"
        file.note = f"{kind} of {first.place}"
        self.files.append(file)
        if kind == "link":
            file.real = first.real or first.place
        elif kind != "copy":
            self.rebuild(file, kind)
        self.attract(file, first)

    def rebuild(self, file, kind):
        if kind != "rewritten":
            file.identity, file.opens = len(self.files), {}
            keep = 0 if kind == "double" else 0.8
            file.needs = {name: need for name, need in file.needs.items() if self.chance(keep)}
            file.uses = dict.fromkeys(file.uses, True)
            if kind == "double" and self.chance(0.3):
                file.defines = {}
        file.path = []
        for need in [*file.needs.values(), *file.opens.values()]:
            if file.in_wheel or not need.in_wheel:
                self.point(file, need.folder)

    def attract(self, file, first):
        for user in self.files:
            wanted = [*user.needs.values(), *user.opens.values()]
            if user.is_only_a_link or user.note.startswith("copy"):
                continue
            is_tempted = self.chance(0.5 if first in wanted else 0.1)
            if is_tempted and (user.in_wheel or not file.in_wheel):
                self.point(user, file.folder)
        if not file.in_wheel and self.chance(0.3):
            self.export(file.folder)
