"""Other machines and C libraries, from this one."""

import shutil
import struct
from typing import NamedTuple

import pytest

from repair.machine import BASE, CORE
from support.compilers import AARCH64, HOST, I686, MUSL, S390X, Target, counter, place
from support.programs import run

USES_LIBC = "int getpid(void), (*volatile hook)(void) = getpid;\n"


@pytest.fixture
def root(machine):
    return place(machine.folder / "root")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def chain(target):
    """A module, its library and that one's, which all show what C library they are for."""
    base = target.library("libbase.so.1", USES_LIBC + counter("base", []))
    top = target.library("libtop.so.2", USES_LIBC + counter("top", [base]), needs=[base])
    return target.extension("_core", USES_LIBC + counter("value", [top]), needs=[top]), top, base


@pytest.mark.parametrize(
    ("target", "folder", "tag"),
    [
        (AARCH64, "usr/lib/aarch64-linux-gnu", "manylinux_2_17_aarch64"),
        (I686, "usr/lib", "manylinux_2_5_i686"),
        (I686, "usr/i686-linux-gnu/lib", "manylinux_2_5_i686"),
        (S390X, "usr/lib64", "manylinux_2_17_s390x"),
        (MUSL, "usr/local/lib", f"musllinux_1_2_{MUSL.arch}"),
    ],
    ids=["aarch64", "i686", "i686-cross", "s390x", "musl"],
)
def test_the_result_loads_on_its_machine(machine, root, target, folder, tag):
    module, *libraries = chain(target)
    place(root / folder, *libraries)
    result = machine.repair(machine.wheel(members={CORE: module}, target=target), "--sysroot", root)
    shutil.rmtree(root)
    assert result.platforms[-1] == tag
    assert result.value(target=target) == 3


class Relabelled(NamedTuple):
    """A machine with no compiler here. scripts/real/architectures.py tries its real files."""

    stand_in: Target
    number: int
    flags: int

    def files(self, flags):
        """A module, and its library."""
        options = ["-nostdlib", "-Wl,-z,max-page-size=65536"]
        base = self.stand_in.library("libbase.so.1", flags=options)
        needs = [base, self.stand_in.library("libc.so.6")]
        source = counter("value", [base])
        for path in self.stand_in.extension("_core", source, needs=needs, flags=options), base:
            data = bytearray(path.read_bytes())
            order = "<" if data[5] == 1 else ">"
            struct.pack_into(f"{order}H", data, 18, self.number)
            struct.pack_into(f"{order}I", data, 36 if data[4] == 1 else 48, flags)
            yield bytes(data)


RELABELLED = {
    "armv7l": Relabelled(I686, 40, 0x05000400),
    "ppc64le": Relabelled(AARCH64, 21, 2),
    "ppc64": Relabelled(S390X, 21, 1),
    "riscv64": Relabelled(AARCH64, 243, 5),
    "loongarch64": Relabelled(AARCH64, 258, 0x43),
}


def relabelled_wheel(machine, arch, flags):
    module, base = RELABELLED[arch].files(flags)
    (machine.lib / BASE.name).write_bytes(base)
    return machine.wheel(members={CORE: module}, platform=f"linux_{arch}")


@pytest.mark.parametrize("arch", RELABELLED)
def test_the_remaining_machines_get_the_tags_of_auditwheel(machine, arch):
    wheel = relabelled_wheel(machine, arch, RELABELLED[arch].flags)
    assert machine.repair_as_auditwheel_does(wheel).bundled == {BASE.name}


@pytest.mark.parametrize(
    ("arch", "flags"),
    [("armv7l", 0x05000000), ("armv7l", 0x05000002), ("ppc64", 0), ("loongarch64", 0)],
    ids=["armv7l-mold", "armv7l-go", "ppc64", "loongarch64-mold"],
)
@pytest.mark.full
def test_files_that_name_no_abi_are_repaired(machine, arch, flags):
    assert machine.repair(relabelled_wheel(machine, arch, flags)).bundled == {BASE.name}


@pytest.mark.parametrize(
    ("arch", "flags"),
    [("armv7l", 0x05000200), ("riscv64", 1), ("ppc64le", 1), ("ppc64", 2)],
    ids=["armv7l-soft-float", "riscv64-soft-float", "ppc64le-v1", "ppc64-v2"],
)
@pytest.mark.full
def test_a_library_of_another_abi_is_passed_over(machine, arch, flags):
    wheel = relabelled_wheel(machine, arch, RELABELLED[arch].flags)
    _, base = RELABELLED[arch].files(flags)
    (machine.lib / BASE.name).write_bytes(base)
    assert f"{BASE.name} is for another machine" in machine.refusal(wheel)


@pytest.mark.parametrize("linker", [[], ["-B/usr/libexec/mold"]], ids=["bfd", "mold"])
def test_the_hash_table_of_s390x_has_words_of_either_size(machine, linker):
    """Without sections, only that table tells how many symbols there are."""
    names = [f"part{number}" for number in range(20)]
    source = "".join(counter(name, []) for name in names)
    old = machine.has(S390X.library(BASE.name, source))
    new = S390X.library(BASE.name, source, flags=[*linker, "-Wl,--hash-style=both"])
    run("llvm-objcopy", "--strip-sections", new, machine.folder / BASE.name)
    module = S390X.extension("_core", counter("value", names), needs=[old])
    wheel = machine.wheel(members={CORE: module}, target=S390X)
    result = machine.repair(wheel, "--replace", f"libbase={machine.folder / BASE.name}")
    assert result.value(target=S390X) == 21


def test_ld_so_conf_and_absolute_links_are_the_roots(machine, root):
    write(root / "etc/ld.so.conf", "# the rest\ninclude /etc/ld.so.conf.d/*.conf\n")
    write(root / "etc/ld.so.conf.d/vendor.conf", "/opt/vendor/lib # ours\n")
    place(root / "opt/store", BASE)
    place(root / "etc/alternatives").joinpath("base").symlink_to("/opt/store/libbase.so.1")
    place(root / "opt/vendor/lib").joinpath(BASE.name).symlink_to("/etc/alternatives/base")
    result = machine.repair(machine.wheel(BASE), "--sysroot", "root")
    assert result.actions("bundle")[0]["source"] == "root/opt/store/libbase.so.1"


@pytest.mark.parametrize("link", ["{}", "../" * 30 + "{}"], ids=["absolute", "upward"])
def test_a_link_does_not_lead_out_of_the_root(machine, root, link):
    place(root / "usr/lib").joinpath(BASE.name).symlink_to(link.format(BASE))
    assert BASE.name in machine.refusal(machine.wheel(BASE), "--sysroot", root)


def test_nothing_is_taken_from_the_host(machine, root):
    module = HOST.extension("_core", needs=[BASE], runpath=str(BASE.parent))
    env = {"LD_LIBRARY_PATH": BASE.parent}
    assert BASE.name in machine.refusal(
        machine.wheel(members={CORE: module}), "--sysroot", root, env=env
    )
    module = HOST.extension("_core", flags=["-Wl,--no-as-needed", "-l:libgomp.so.1"])
    assert "libgomp" in machine.refusal(machine.wheel(members={CORE: module}), "--sysroot", root)


def test_an_absolute_runpath_is_the_roots(machine, root):
    place(root / "opt/vendor", BASE)
    module = HOST.extension("_core", needs=[BASE], runpath="/opt/vendor")
    assert machine.repair(machine.wheel(members={CORE: module}), "--sysroot", root).value() == 2


def test_a_library_for_another_machine_or_c_library_is_passed_over(machine, root):
    module, top, base = chain(HOST)
    wheel = machine.wheel(members={CORE: module})
    write(root / "etc/ld.so.conf", "/a\n/b\n/c\n")
    place(root / "a", top, chain(I686)[2])
    place(root / "b", chain(MUSL)[2])
    message = machine.refusal(wheel, "--sysroot", root)
    assert "a/libbase.so.1 is for i686" in message
    assert "b/libbase.so.1 is for musl" in message
    place(root / "c", base)
    assert machine.repair(wheel, "--sysroot", root).value() == 3


def test_musl_has_its_own_list_of_folders(machine, root):
    module, *libraries = chain(MUSL)
    wheel = machine.wheel(members={CORE: module})
    place(root / "opt/lib", *libraries)
    write(root / "etc/ld.so.conf", "/opt/lib\n")
    assert "libtop.so.2" in machine.refusal(wheel, "--sysroot", root)
    write(root / f"etc/ld-musl-{MUSL.arch}.path", "/lib:/opt/lib\n")
    assert machine.repair(wheel, "--sysroot", root).value(target=MUSL) == 3


def test_a_dollar_that_would_void_the_search_path_on_musl_is_dropped(machine):
    _, top, base = chain(MUSL)
    source = USES_LIBC + counter("value", [machine.has(top, base)])
    module = MUSL.extension("_core", source, needs=[top], rpath="$ORIGIN/$LIB")
    assert machine.repair(machine.wheel(members={CORE: module})).value(target=MUSL) == 3


@pytest.mark.parametrize("plat", ["auto", "musllinux_1_1_i686", "musllinux_1_2_i686"])
def test_alpine_bundles_all_but_its_c_library_and_zlib(machine, plat):
    names = "libc.musl-x86.so.1", "libz.so.1", "libgcc_s.so.1"
    libraries = [I686.library(name, "int stub;", flags=["-nostdlib"]) for name in names]
    machine.has(*libraries)
    module = I686.extension("_core", "int value() {}", needs=libraries, flags=["-nostdlib"])
    result = machine.repair(machine.wheel(members={CORE: module}, target=I686), "--plat", plat)
    assert result.platforms == [plat.replace("auto", "musllinux_1_2_i686")]
    assert result.bundled == {"libgcc_s.so.1"}


def test_pages_that_are_too_small_are_an_error(machine):
    base = machine.has(AARCH64.library("libbase.so.1", flags=["-Wl,-z,max-page-size=4096"]))
    assert "page-size" in machine.refusal(machine.wheel(base, target=AARCH64))
    result = machine.repair(machine.wheel(base, target=AARCH64), "--ignore", "page-size")
    assert result.value(target=AARCH64) == 2


def test_a_sysroot_must_be_a_folder(machine):
    assert "/nowhere" in machine.refusal(machine.wheel(), "--sysroot", "/nowhere", status=2)
