"""What is found at run time keeps working if the files show how, and is else a warning."""

import shutil
import sys

import pytest

from repair.machine import BASE, CORE, OTHER, TOP
from support.compilers import HOST, place

SCRIPT = "demo-1.0.data/scripts/tool"
HEADERS = "#define _GNU_SOURCE\n#include <dlfcn.h>\n#include <stdio.h>\n#include <unistd.h>\n"
COMPUTED = '(snprintf(name, sizeof name, "lib%s.so.1", "base"), name)'


def opening(function, name='"libbase.so.1"', symbol="base"):
    """C for a function that returns what a library's function does, or -1."""
    return f"""{HEADERS} int {function}(void) {{
        char name[99];
        void *library = dlopen({name}, RTLD_NOW);
        return library ? ((int (*)(void))dlsym(library, "{symbol}"))() : -1;
    }}"""


def repair_strictly(machine, wheel):
    result = machine.repair(wheel, "--strict", "--ignore", "rpath-unsafe")
    shutil.rmtree(machine.lib)
    return result


def warning(machine, wheel, *options):
    return machine.repair(wheel, *options).report.finding("runtime-lookup")


@pytest.mark.parametrize("name", ["libbase.so.1", "libbase.so"])
def test_a_linked_library_keeps_the_name_that_it_is_opened_by(machine, name):
    (machine.lib / "libbase.so").symlink_to(machine.has(BASE).name)
    core = HOST.extension("_core", opening("value", f'"{name}"'), needs=[BASE])
    result = repair_strictly(machine, machine.wheel(members={CORE: core}))
    assert (result.wheel.matching("libbase*"), result.value()) == ([f"demo.libs/{name}"], 1)


def test_a_plugin_on_a_librarys_path_is_bundled_with_its_needs(machine):
    place(machine.lib / "plugins", TOP)
    source = opening("host", '"libtop.so.2"', "top")
    host = machine.has(HOST.library("libhost.so", source, rpath="$ORIGIN/plugins"), BASE)
    assert machine.repair(machine.wheel(host)).value() == 3


def test_a_plugin_that_does_not_load_here_is_a_warning_and_no_refusal(machine):
    source = opening("host", '"libtop.so.2"', "top")
    host = machine.has(HOST.library("libhost.so", source, rpath="$ORIGIN"), TOP)
    assert "opens libtop.so.2" in machine.repair(machine.wheel(host)).warnings


def test_a_name_that_leads_nowhere_asks_for_nothing(machine):
    core = HOST.extension("_core", opening("value"))
    assert repair_strictly(machine, machine.wheel(members={CORE: core})).value() == -1


def test_exclude_leaves_a_plugin_out(machine):
    machine.has(BASE)
    wheel = machine.wheel(members={CORE: HOST.extension("_core", opening("value"))})
    assert machine.repair(wheel, "--strict", "--exclude", "libbase").bundled == set()


def test_what_the_wheel_opens_among_the_systems_libraries_is_left_there(machine):
    core = HOST.extension("_core", opening("value", '"libgomp.so.1"', "omp_get_num_procs"))
    result = repair_strictly(machine, machine.wheel(members={CORE: core}))
    assert result.bundled == set()
    assert "libgomp.so.1" in result.actions("leave")[0]["message"]


def test_what_one_module_opens_and_another_links_stays_one_library(machine):
    linking = HOST.extension("_more", flags=["-Wl,--no-as-needed", "-l:libgomp.so.1"])
    core = HOST.extension("_core", opening("value", '"libgomp.so.1"', "omp_get_num_threads"))
    result = machine.repair(machine.wheel(members={CORE: core, "demo/_more.abi3.so": linking}))
    assert result.wheel.matching("libgomp*") == ["demo.libs/libgomp.so.1"]
    assert result.dynamic(CORE, "RPATH") == ["$ORIGIN/../demo.libs"]


def test_a_plugin_of_the_wheel_gets_the_library_that_its_caller_loaded(machine):
    own = HOST.library("libbase.so.1", "int base(void) { return 20; }")
    source = opening("value", '"libtop.so.2"', "top")
    core = HOST.extension("_core", source, needs=[BASE], rpath="$ORIGIN:$ORIGIN/p")
    members = {CORE: core, "demo/libbase.so.1": own, "demo/p/libtop.so.2": TOP}
    wheel = machine.wheel(members=members)
    assert machine.repair(wheel, "--strict").value() == 21
    machine.has(BASE)
    assert "libtop.so.2 needs" in machine.refusal(wheel, rule="lib-conflict"), "alone, it gets that"


def test_a_computed_name_is_a_warning_that_names_the_folder(machine):
    plugins = place(machine.lib / "plugins", BASE)
    host = HOST.library("libhost.so", opening("host", COMPUTED), rpath="$ORIGIN/plugins")
    finding = warning(machine, machine.wheel(machine.has(host)))
    assert finding["member"].startswith("demo.libs/libhost-")
    assert str(plugins) in finding["message"]


@pytest.mark.parametrize("is_there", [True, False])
def test_a_path_that_is_compiled_in(machine, is_there):
    data = machine.folder / "share/base"
    if is_there:
        place(data)
    source = f'{HEADERS} int base(void) {{ return access("{data}", R_OK); }}'
    report = machine.repair(machine.wheel(machine.has(HOST.library(BASE.name, source)))).report
    assert (str(data) in str(report.findings("runtime-lookup"))) == is_there


@pytest.mark.parametrize("opens", [True, False])
def test_a_library_that_asks_where_it_lies(machine, opens):
    use = 'fopen(info.dli_fname, "r") != 0' if opens else "puts(info.dli_sname)"
    source = f"{HEADERS} int base(void) {{ Dl_info info; dladdr(base, &info); return {use}; }}"
    report = machine.repair(machine.wheel(machine.has(HOST.library(BASE.name, source)))).report
    assert bool(report.findings("runtime-lookup")) == opens


@pytest.mark.full
@pytest.mark.parametrize(
    ("soname", "sought"),
    [
        ("libcrypto.so.3", "ossl-modules"),
        ("libmagic.so.1", "/usr/share/misc/magic"),
        ("libnss3.so", "libsoftokn3.so"),
        ("libsasl2.so.2", "sasl2"),
        ("libgstreamer-1.0.so.0", "gstreamer-1.0"),
    ],
)
def test_the_libraries_of_a_distribution(machine, soname, sought):
    core = HOST.extension("_core", flags=["-Wl,--no-as-needed", f"-l:{soname}"])
    report = machine.repair(machine.wheel(members={CORE: core}), "--verbose").report
    assert sought in str(report.findings("runtime-lookup"))


def test_a_program_that_moves_keeps_its_way_into_the_wheel(machine):
    site = f"$ORIGIN/../lib/python3.{sys.version_info.minor}/site-packages"
    source = opening("value") + 'int main(void) { printf("%d", value()); }'
    tool = HOST.program("tool", source, needs=[machine.has(OTHER)], rpath=f"{site}/demo/plugins")
    wheel = machine.wheel(members={SCRIPT: tool, "demo/plugins/libbase.so.1": BASE})
    assert HOST.run(repair_strictly(machine, wheel).file("demo.scripts/tool")).stdout == "1"


def test_a_program_that_moves_away_from_its_data(machine):
    source = f'{HEADERS} int main(void) {{ char p[99]; return readlink("/proc/self/exe", p, 99); }}'
    tool = HOST.program("tool", source, needs=[machine.has(BASE)])
    assert warning(machine, machine.wheel(members={SCRIPT: tool}))["member"] == "demo.scripts/tool"


def test_a_name_that_is_handed_to_another_files_dlopen(machine):
    source = f"{HEADERS} int has(const char *name) {{ return !!dlopen(name, RTLD_NOW); }}"
    helper = HOST.library("libhelper.so", source)
    source = 'int has(const char *); int value(void) { return has("libbase.so.1"); }'
    core = HOST.extension("_core", source, needs=[machine.has(helper, BASE), BASE])
    result = machine.repair(machine.wheel(members={CORE: core}))
    assert (result.member(BASE.name), result.value()) == ("demo.libs/libbase.so.1", 1)


def test_a_name_that_a_library_of_the_machine_only_holds_is_hashed(machine):
    source = 'const char *checked(void) { return "libbase.so.1"; }'
    helper = HOST.library("libhelper.so", source, needs=[BASE])
    needs = [machine.has(helper, BASE), BASE]
    core = HOST.extension("_core", opening("value", '"libcuda.so.1"'), needs=needs)
    result = machine.repair(machine.wheel(members={CORE: core}))
    assert result.member(BASE.name).startswith("demo.libs/libbase-")


def test_a_computed_name_may_be_that_of_a_renamed_library_of_the_system(machine):
    flags = ["-Wl,--no-as-needed", "-l:libgomp.so.1"]
    wheel = machine.wheel(
        members={CORE: HOST.extension("_core", opening("value", COMPUTED), flags=flags)}
    )
    assert "libgomp.so.1" in warning(machine, wheel)["message"]
    assert not machine.repair(wheel, "--keep-name=libgomp").report.findings("runtime-lookup")


def test_a_file_that_opens_only_what_it_names_loses_nothing(machine):
    core = HOST.extension(
        "_core", opening("value", '"libcuda.so.1"'), needs=[machine.has(BASE, OTHER)]
    )
    repair_strictly(machine, machine.wheel(members={CORE: core}))
