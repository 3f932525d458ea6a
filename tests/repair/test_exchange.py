"""--bundle-from and --unbundle: between the big wheel and the small one."""

import json
import random
import struct

import pytest

from repair.machine import BASE, CORE, OTHER, TOP, WITH_LIBC, install
from support.compilers import HOST, place
from support.wheels import Wheel, tamper

PATH = "$ORIGIN/../vendor/lib"
PIN = 'vendor==1.0; platform_system == "Linux"'
NEAR_TOP = HOST.library("libtop.so.2", needs=[BASE], runpath="$ORIGIN")
IMPOSTOR = HOST.library("libbase.so.1", "int base(void) { return 50; }")

# As NVSHMEM does: the name of a plug-in is put together at run time.
OPENER = """
#include <dlfcn.h>
#include <stdio.h>
int net_host(void) {
    char name[99];
    snprintf(name, sizeof name, "%s", 3);
    void *plug_in = dlopen(name, RTLD_NOW);
    return plug_in ? ((int (*)(void))dlsym(plug_in, "speed"))() : -1;
}
"""
SPEED = "int speed(void) { return 40; }"


def vendor(machine, *libraries, folder="vendor/lib", **options):
    return machine.other({f"{folder}/{library.name}": library for library in libraries}, **options)


def small(machine, *needs, rpath=PATH, requires=("vendor",), members=None):
    module = HOST.extension("_core", needs=needs, rpath=rpath, flags=WITH_LIBC)
    return machine.wheel(members={CORE: module} | (members or {}), requires=requires)


def host(form):
    return HOST.library("libnet_host.so.3", OPENER.replace("%s", form), rpath="$ORIGIN")


def test_a_wheel_goes_from_small_to_big_and_back(machine):
    donor = vendor(machine, NEAR_TOP, BASE, OTHER)
    big = machine.repair(
        small(machine, TOP, requires=["numpy", "Vendor>=1"]), "--bundle-from", donor
    )
    assert (big.bundled, big.requires) == ({"libtop.so.2", "libbase.so.1"}, ["numpy"])
    assert big.dynamic(CORE, "RPATH") == ["$ORIGIN/../demo.libs"]
    assert (big.value(), big.report["findings"]) == (3, [])
    assert {action["source"] for action in big.actions("bundle")} == {str(donor)}
    sbom = json.loads(big.wheel["demo-1.0.dist-info/sboms/wheelseal.cdx.json"])
    assert {each["purl"] for each in sbom["components"]} == {"pkg:pypi/vendor@1.0"}

    back = machine.repair(big.path, "--unbundle", "libtop", "--with", donor)
    assert (back.bundled, back.requires) == (set(), ["numpy", PIN])
    assert (back.needs(CORE), len(back.actions("unbundle"))) == ({"libtop.so.2"}, 2)
    install(donor, back.prefix)
    assert (back.value(), back.report["findings"]) == (3, [])


def test_an_installed_package_does_not_shadow_the_bundled_copy(machine):
    wheel = small(machine, BASE, rpath=f"{PATH}:$ORIGIN")
    options = "--bundle-from", vendor(machine, BASE), "--lib-dir=demo", "--keep-name=*"
    big = machine.repair(wheel, *options)
    install(vendor(machine, IMPOSTOR), big.prefix)
    assert (big.dynamic(CORE, "RPATH"), big.value()) == (["$ORIGIN"], 2)


def test_the_way_to_a_folder_that_another_wheel_shares_comes_last(machine):
    other = vendor(machine, OTHER, name="other")
    wheel = small(machine, OTHER, BASE, requires=["vendor", "other"])
    options = "--bundle-from", vendor(machine, BASE), "--with", other, "--keep-name=*"
    big = machine.repair(wheel, *options)
    assert (big.dynamic(CORE, "RPATH"), big.requires) == (
        [f"$ORIGIN/../demo.libs:{PATH}"],
        ["other"],
    )
    install(other, big.prefix)
    install(vendor(machine, IMPOSTOR), big.prefix)
    assert big.value() == 3


def test_a_copy_that_is_bundled_and_shadowed_is_used(machine):
    wheel = small(machine, BASE, rpath=f"{PATH}:$ORIGIN", members={"demo/libbase.so.1": BASE})
    big = machine.repair(wheel, "--bundle-from", vendor(machine, BASE))
    assert (big.bundled, big.requires, big.value()) == (set(), [], 2)


def test_a_companion_that_would_load_the_installed_copy_first_is_refused(machine):
    middle = HOST.library("libmiddle.so", needs=[BASE], rpath="$ORIGIN/../vendor/lib")
    other = vendor(machine, middle, folder="other", name="other", requires=["vendor"])
    wheel = small(machine, middle, BASE, rpath=f"{PATH}:$ORIGIN/../other", requires=["other"])
    options = "--bundle-from", vendor(machine, BASE), "--with", other
    assert "libbase.so.1" in machine.refusal(wheel, *options, rule="lib-conflict")


def test_the_donor_beats_the_machine_though_no_path_leads_there(machine):
    machine.has(IMPOSTOR)
    assert machine.repair(machine.wheel(BASE), "--bundle-from", vendor(machine, BASE)).value() == 2


def test_what_a_donors_library_links_may_come_from_the_machine(machine):
    machine.has(BASE)
    assert machine.repair(small(machine, TOP), "--bundle-from", vendor(machine, TOP)).value() == 3


@pytest.mark.parametrize(
    ("form", "name"),
    [
        ("net_transport_ucx.so.%d", "net_transport_ucx.so.3"),
        ("libnet_%d.so", "libnet_3.so"),
        ("libextra.so.3", "libextra.so.3"),
    ],
)
def test_plug_ins_come_and_go_with_their_host(machine, form, name):
    donor = vendor(machine, host(form), HOST.library(name, SPEED), OTHER)
    big = machine.repair(small(machine, host(form)), "--bundle-from", donor)
    assert set(big.wheel.matching("demo.libs/*")) - {big.member("libnet_host.so.3")} == {
        f"demo.libs/{name}"
    }
    assert big.value() == 41

    back = machine.repair(big.path, "--unbundle", "libnet_host", "--with", donor)
    install(donor, back.prefix)
    assert (back.wheel.matching("demo.libs/*"), back.value()) == ([], 41)


def test_a_name_without_its_version_is_followed_there_and_back(machine):
    source = OPENER.replace('"%s", 3', '"%s.%d", "libextra.so", 3').replace("net_host", "value")
    wheel = machine.wheel(members={CORE: HOST.extension("_core", source)})
    donor = vendor(machine, HOST.library("libextra.so.3", SPEED))
    big = machine.repair(wheel, "--bundle-from", donor)
    back = machine.repair(big.path, "--unbundle=libextra", "--with", donor)
    install(donor, back.prefix)
    assert (big.value(), back.value(), back.bundled) == (40, 40, set())


def test_what_a_plug_in_lacks_is_left_to_those_who_use_it(machine):
    opener = host("net_%d.so")
    mpi = HOST.library("net_mpi.so", needs=[machine.has(OTHER)])
    donor = vendor(machine, opener, HOST.library("net_3.so", SPEED), mpi)
    wheel = small(machine, opener)
    report = machine.attempt(wheel, "big", "--bundle-from", donor)
    assert "libother.so.3 to the user's system" in str(report["actions"])
    assert Wheel(report.output).matching("net_mpi.so") == ["demo.libs/net_mpi.so"]
    assert machine.attempt(report.output, "again").output.read_bytes() == report.output.read_bytes()
    lean = machine.repair(wheel, "--bundle-from", donor, "--drop=net_mpi")
    assert (lean.wheel.matching("net_*"), lean.value()) == (["demo.libs/net_3.so"], 41)


def test_libraries_that_may_be_plug_ins_and_stay_behind_are_a_warning(machine):
    opener = host("lib%d.so")
    big = machine.repair(small(machine, opener), "--bundle-from", vendor(machine, opener, OTHER))
    assert "vendor/lib/libother.so.3" in big.report.finding("runtime-lookup")["message"]


def test_cudnn_comes_and_goes_as_a_family(machine):
    parts = "adv cnn engines_precompiled engines_runtime_compiled graph heuristic ops unheard_of"
    names = {"libcudnn.so.9", *(f"libcudnn_{part}.so.9" for part in parts.split())}
    family = [HOST.library(name, rpath="$ORIGIN") for name in sorted(names)]
    donor = vendor(machine, *family, requires=["nvidia-cublas-cu12>=12", "docutils"])
    big = machine.repair(small(machine, family[0]), "--bundle-from", donor)
    assert set(big.wheel.matching("demo.libs/*")) == {f"demo.libs/{name}" for name in names}
    assert (big.requires, big.value()) == (["nvidia-cublas-cu12>=12"], 2)
    assert machine.repair(big.path, "--unbundle=libcudnn", "--with", donor).bundled == set()


@pytest.mark.parametrize(
    ("extras", "left"),
    [
        ("cudart", []),
        ("nvtx, cudart", ["cuda-toolkit[nvtx]==13.0"]),
        ("all", ["cuda-toolkit[all]==13.0"]),
    ],
)
def test_an_extra_that_brought_only_the_donor_goes(machine, extras, left):
    cudart = HOST.library("libcudart.so.13")
    donor = vendor(
        machine, cudart, folder="nvidia/cu13/lib", name="nvidia-cuda-runtime", version="13.0"
    )
    wheel = machine.wheel(cudart, requires=[f"cuda-toolkit[{extras}]==13.0"])
    big = machine.repair(wheel, "--bundle-from", donor)
    assert (big.requires, big.value()) == (left, 2)


def test_a_donors_bound_on_a_project_that_is_required_already_is_kept(machine):
    donor = vendor(machine, BASE, requires=["nvidia-cublas>=13.1", "nvidia-nvjitlink"])
    own = ["nvidia-cublas", "nvidia-nvjitlink<14"]
    big = machine.repair(small(machine, BASE, requires=["vendor", *own]), "--bundle-from", donor)
    assert big.requires == [*own, "nvidia-cublas>=13.1"]


@pytest.mark.parametrize(
    ("code", "requires", "warns"),
    [
        ("import os, vendor.lib as lib", ["vendor"], True),
        ("try:\n    from vendor import lib\nexcept ImportError: pass", [], True),
        ("import ctypes; ctypes.CDLL(f'{__path__[0]}/../vendor/lib/libbase.so.1')", [], True),
        ("import vendors  # import vendor", [], False),
    ],
)
def test_python_code_that_uses_the_donor(machine, code, requires, warns):
    wheel = small(machine, BASE, members={"demo/__init__.py": code})
    big = machine.repair(wheel, "--bundle-from", vendor(machine, BASE))
    assert (big.requires, "demo/__init__.py" in big.warnings) == (requires, warns)


def test_a_donor_that_gives_nothing_stays_required(machine):
    big = machine.repair(small(machine), "--bundle-from", vendor(machine, BASE))
    assert (big.requires, big.dynamic(CORE, "RPATH")) == (["vendor"], [PATH])
    assert "no library that the wheel needs" in big.warnings


@pytest.mark.parametrize(
    ("option", "bundles"), [(f"--replace=libbase={IMPOSTOR}", True), ("--exclude=libbase", False)]
)
def test_other_orders_come_before_a_donor(machine, option, bundles):
    donor = vendor(machine, BASE)
    report = machine.attempt(small(machine, BASE), "big", "--bundle-from", donor, option)
    assert str(donor) not in str(report["actions"])
    assert bool(Wheel(report.output).matching("libbase*")) == bundles


def test_a_donor_of_another_release_or_from_a_forbidden_place_is_refused(machine):
    donor = vendor(machine, BASE)
    wheel = small(machine, BASE, requires=["vendor>=2"])
    assert ">=2" in machine.refusal(wheel, "--bundle-from", donor, rule="lib-conflict")
    forbid = f"--forbid-source={donor.parent}"
    machine.refusal(small(machine, BASE), "--bundle-from", donor, forbid, rule="edit-forbidden")


def test_a_donor_that_was_tampered_with_is_not_vouched_for(machine):
    donor = tamper(vendor(machine, BASE), {"vendor/lib/libbase.so.1": IMPOSTOR})
    error = machine.refusal(small(machine, BASE), "--bundle-from", donor, status=2)
    assert f"{donor}: vendor/lib/libbase.so.1: it does not match RECORD" in error


def packed(wheel, name):
    entry, data = wheel.entries[name], wheel.path.read_bytes()
    start = (
        entry.header_offset + 30 + sum(struct.unpack_from("<HH", data, entry.header_offset + 26))
    )
    return data[start : start + entry.compress_size]


def test_a_donors_library_is_copied_or_spliced_as_it_is_compressed(machine, tmp_path):
    (tmp_path / "ballast").write_text(random.Random(1).randbytes(1 << 20).hex())
    ballast = f'asm(".section .rodata; .incbin \\"{tmp_path}/ballast\\"; .text");'
    heavy = HOST.library("libbase.so.1", f"{ballast} int base(void) {{ return 1; }}")
    donor = vendor(machine, heavy)
    old = packed(Wheel(donor), "vendor/lib/libbase.so.1")
    wheel = small(machine, BASE)
    copied = machine.repair(wheel, "--bundle-from", donor, "--keep-name=*")
    assert packed(copied.wheel, "demo.libs/libbase.so.1") == old
    spliced = machine.repair(wheel, "--bundle-from", donor)
    assert old[len(old) // 4 : -len(old) // 4] in packed(spliced.wheel, spliced.member(BASE.name))
    assert spliced.value() == 2

    recipe = tmp_path / "recipe.toml"
    recipe.write_text('[[overrides]]\nselect = "*-2.0-*"\nzip-compression-level = 6\n')
    later = machine.wheel(BASE, requires=["vendor"], version="2.0")
    options = "--bundle-from", donor, "--config", recipe
    alone = machine.attempt(later, "alone", *options).output
    machine.wheelseal("repair", wheel, later, "-w", "both", *options)
    assert (machine.wheelseal.folder / "both" / alone.name).read_bytes() == alone.read_bytes()


def test_a_library_that_auditwheel_hashed_is_unbundled(machine):
    hashed = HOST.library("libbase-1a2b3c4d.so.1.2", "int base(void) { return 50; }")
    source = "int base(void); int value(void) { return base(); }"
    module = HOST.extension("_core", source, needs=[hashed], rpath="$ORIGIN/../demo.libs")
    wheel = machine.wheel(members={CORE: module, f"demo.libs/{hashed.name}": hashed})
    other = vendor(machine, BASE)
    result = machine.repair(wheel, "--unbundle=*", "--with", other, "--add-requirement=vendor>=1")
    install(other, result.prefix)
    assert (result.bundled, result.requires, result.value()) == (set(), ["vendor>=1"], 1)


def test_a_bundled_dependent_is_pointed_at_the_other_wheel(machine):
    big = machine.repair(machine.wheel(machine.has(TOP, BASE)))
    other = vendor(machine, IMPOSTOR)
    result = machine.repair(big.path, "--unbundle=lib*", "--with", other)
    install(other, result.prefix)
    assert (result.bundled, result.value()) == ({"libtop.so.2"}, 52)


@pytest.mark.parametrize(
    ("libraries", "rule", "words"),
    [
        ([HOST.library("libbase.so.1", "int lesser;")], "symbol-lost", "needs base"),
        ([HOST.library("libbase.so.2")], "lib-not-found", "no --with wheel has demo/libbase.so.1"),
        ([BASE, IMPOSTOR], "lib-conflict", "could replace demo/libbase.so.1"),
    ],
)
def test_unbundling_is_refused(machine, libraries, rule, words):
    wheel = small(machine, BASE, rpath="$ORIGIN", requires=[], members={"demo/libbase.so.1": BASE})
    others = [
        f"--with={vendor(machine, each, folder=f'v{n}', name=f'v{n}')}"
        for n, each in enumerate(libraries)
    ]
    assert words in machine.refusal(wheel, "--unbundle=libbase", *others, rule=rule)


@pytest.mark.parametrize(
    ("present", "added"),
    [("vendor", [PIN]), ("vendor==1.0; python_version < '3.12'", [PIN]), ("Vendor == 1.0", [])],
)
def test_the_release_is_pinned_unless_it_surely_is(machine, present, added):
    members = {"demo/libbase.so.1": BASE}
    wheel = small(machine, BASE, rpath="$ORIGIN", requires=[present], members=members)
    result = machine.repair(wheel, "--unbundle=libbase", "--with", vendor(machine, BASE))
    assert result.requires == [present, *added]


def test_python_code_that_opens_an_unbundled_library_is_a_warning(machine):
    code = "import ctypes; ctypes.CDLL(__path__[0] + '/libbase.so.1')"
    wheel = machine.wheel(members={"demo/libbase.so.1": BASE, "demo/__init__.py": code})
    result = machine.repair(wheel, "--unbundle=libbase", "--with", vendor(machine, BASE))
    assert result.report.finding("runtime-lookup")["member"] == "demo/__init__.py"


def test_unbundling_needs_a_wheel(machine):
    assert "--with" in machine.refusal(machine.wheel(), "--unbundle=libbase", status=2)


@pytest.mark.parametrize(
    ("typed", "left"),
    [
        ("*/gone", "$ORIGIN:$ORIGIN/kept"),
        ("demo/_core*=$ORIGIN/gone:/build/*", "$ORIGIN:$ORIGIN/kept"),
        ("*", "$ORIGIN"),
    ],
)
def test_remove_rpath_leaves_only_what_a_library_is_found_by(machine, typed, left):
    rpath = "${ORIGIN}/gone:$ORIGIN:/build/lib:$ORIGIN/kept"
    wheel = small(machine, BASE, rpath=rpath, members={"demo/libbase.so.1": BASE})
    result = machine.repair(wheel, "--remove-rpath", typed)
    assert (result.dynamic(CORE, "RPATH"), result.value()) == ([left], 2)
    assert ("$ORIGIN stays" in result.warnings) == (typed == "*")


def test_remove_rpath_that_matches_nothing_is_a_warning(machine):
    result = machine.repair(small(machine), "--remove-rpath", "other.so=*")
    assert (result.dynamic(CORE, "RPATH"), result.report.rules()) == ([PATH], {"option-unused"})


def test_a_library_whose_requirement_is_removed_is_bundled_or_missed(machine):
    cudart = HOST.library("libcudart.so.12")
    wheel = machine.wheel(cudart, requires=["nvidia-cuda-runtime-cu12"])
    machine.refusal(wheel, "--remove-requirement=nvidia-*", rule="lib-not-found")
    place(machine.lib, cudart)
    assert machine.repair(wheel, "--remove-requirement=nvidia-*").value() == 2
