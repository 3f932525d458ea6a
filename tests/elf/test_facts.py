"""Filters, and the library names and paths among a file's string literals."""

import json
import shutil

import pytest

from elf import surgery
from elf.workshop import LINKERS
from support.compilers import HOST, MUSL, S390X, place
from support.judges import readelf
from support.programs import run, tool
from support.wheels import make_wheel

FILTERS = ["-Wl,--filter=libreal.so.1", "-Wl,--auxiliary=libfast.so.1"]


def facts(path):
    return json.loads(run(tool("facts"), path).stdout)


def holding(*strings, target=HOST, **options):
    functions = (f'const char *f{i}(void) {{ return "{s}"; }}\n' for i, s in enumerate(strings))
    return target.library("libholder.so", "".join(functions), **options)


def with_bytes(data):
    text = "".join(f"\\{byte:03o}" for byte in data)
    return HOST.library("libholder.so", f'const char data[] = "{text}";')


def test_a_filter_is_needed_and_an_auxiliary_is_optional():
    found = facts(HOST.library("liba.so", needs=[HOST.library("libb.so")], flags=FILTERS))
    assert {"libb.so", "libreal.so.1"} <= set(found["needed"])
    assert found["optional"] == ["libfast.so.1"]


def test_musl_ignores_both():
    found = facts(MUSL.library("liba.so", flags=[*FILTERS, "-Wl,--no-as-needed"]))
    assert (found["needed"], found["optional"]) == (["libc.so"], [])


def test_a_repair_bundles_the_library_behind_a_filter(wheelseal, tmp_path):
    real = HOST.library("libreal.so.1", "int a(void) { return 7; }")
    stub = HOST.library("liba.so", "int a(void) { return 0; }", flags=FILTERS[:1])
    wheel = make_wheel(tmp_path, {"demo/tool": HOST.program("tool", needs=[stub])})
    wheelseal("repair", wheel, env={"LD_LIBRARY_PATH": place(tmp_path / "libs", real, stub)})
    (repaired,) = tmp_path.glob("wheelhouse/*.whl")
    shutil.unpack_archive(repaired, tmp_path / "site", "zip")
    (tmp_path / "site/demo/tool").chmod(0o755)
    assert run(tmp_path / "site/demo/tool").stdout == "8\n"


def test_both_are_renamed_or_dropped(tmp_path):
    library = HOST.library("liba.so", flags=FILTERS)
    renames = "--rename", "libreal.so.1=libreal-1.so.1", "--rename", "libfast.so.1=libfast-1.so.1"
    run(tool("elfedit"), *renames, library, tmp_path / "renamed")
    tags = readelf("--dynamic", tmp_path / "renamed")
    assert "Filter library: [libreal-1.so.1]" in tags
    assert "Auxiliary library: [libfast-1.so.1]" in tags
    drops = "--drop", "libreal.so.1", "--drop", "libfast.so.1"
    run(tool("elfedit"), *drops, library, tmp_path / "dropped")
    tags = readelf("--dynamic", tmp_path / "dropped")
    assert "FILTER" not in tags
    assert "AUXILIARY" not in tags


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("libp.so", ["libp.so"]),
        ("libg-2.0.so.1.2", ["libg-2.0.so.1.2"]),
        ("$ORIGIN/p/x.so", ["$ORIGIN/p/x.so"]),
        ("${ORIGIN}/x.so", ["${ORIGIN}/x.so"]),
        ("plugins/x.so", ["plugins/x.so"]),
        ("/opt/my files/é/x.so", ["/opt/my files/é/x.so"]),
        ("/opt/a/libb.so", ["/opt/a/libb.so", "libb.so"]),
        ("liba.so:libb.so", ["liba.so", "libb.so"]),
        ("%s/libb.so", ["libb.so"]),
        ("lib%s.so", []),
        ("libp.so.%d", []),
        ("libp.so is missing", []),
        ("run.socket", []),
        (".so", []),
    ],
)
def test_library_names(text, names):
    assert facts(holding(text))["library_names"] == names


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("/usr/share/misc/magic", ["/usr/share/misc/magic"]),
        ("/etc/magic:/usr/share/magic", ["/etc/magic", "/usr/share/magic"]),
        ("../lib/plugins", ["../lib/plugins"]),
        ("%s/../share", ["%s/../share"]),
        ("/usr/lib/sasl2/lib%s.so", ["/usr/lib/sasl2"]),
        ("HOME=/var/empty", ["/var/empty"]),
        ("/build/src/a.cpp", []),
        ("../src/a.F90", []),
        ("https://example.org/page", []),
        ("input/output", []),
        ("/", []),
    ],
)
def test_paths(text, paths):
    assert facts(holding(text))["paths"] == paths


@pytest.mark.full
@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_a_string_that_is_stored_as_the_tail_of_another(linker):
    strings = "libp.so", "cannot open libp.so", "/etc/p.conf", "cannot read /etc/p.conf"
    library = holding(*strings, flags=["-O2", f"-fuse-ld={linker}", "-Wl,-O2", "-s"])
    assert library.read_bytes().count(b"libp.so") == 1
    found = facts(library)
    assert (found["library_names"], found["paths"]) == (["libp.so"], ["/etc/p.conf"])


@pytest.mark.parametrize("data", [b"\0\0\x80?", b"\0\0\0A", b"\x9a\x99Y@", b"\xff\xff"])
def test_a_string_right_after_other_data(data):
    found = facts(with_bytes(data + b"libp.so\0" + data + b"/etc/p\0" + data + b"$ORIGIN/x.so"))
    assert {"libp.so", "$ORIGIN/x.so"} <= set(found["library_names"])
    assert found["paths"] == ["/etc/p"]


def test_every_string_of_a_large_file_is_found_whole():
    paths = [f"/opt/{number}/{'x' * 1000}" for number in range(600)]
    assert facts(holding(*paths))["paths"] == paths


def test_their_number_and_length_are_bounded():
    source = "".join(f"/opt/{number}\\0" for number in range(20_000))
    assert len(facts(holding(source))["paths"]) == 8192
    assert facts(holding(f"/opt/{'x' * 5000}"))["paths"] == []


@pytest.mark.full
@pytest.mark.parametrize("has_sections", [True, False])
@pytest.mark.parametrize("linker", LINKERS)
def test_the_loaders_own_strings_are_left_out(tmp_path, linker, has_sections):
    source = 'int main(void) { __builtin_puts("libp.so"); __builtin_puts("/etc/p.conf"); }'
    built = HOST.program("tool", source, rpath="/build/lib", flags=[f"-fuse-ld={linker}"])
    program = tmp_path / "tool"
    shutil.copy(built, tmp_path / "libdebug.so")
    run("objcopy", f"--add-gnu-debuglink={tmp_path / 'libdebug.so'}", built, program)
    if not has_sections:
        surgery.remove_section_headers(program)
    found = facts(program)
    assert (found["library_names"], found["paths"]) == (["libp.so"], ["/etc/p.conf"])


def test_gpu_code_is_not_searched():
    source = 'const char code[] __attribute__((section(".nv_fatbin"))) = "libp.so";'
    assert facts(HOST.library("libholder.so", source))["library_names"] == []


@pytest.mark.parametrize("target", [HOST, S390X], ids=lambda target: target.arch)
def test_they_outlast_a_relink(target):
    found = facts(holding("libp.so", "/etc/p.conf", target=target))
    assert found.pop("relinked") == found
    assert (found["library_names"], found["paths"]) == (["libp.so"], ["/etc/p.conf"])
