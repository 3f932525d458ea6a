"""Libraries that other wheels provide."""

import pytest

from repair.machine import BASE, CORE, TOP, install
from support.compilers import AARCH64, HOST


@pytest.mark.parametrize("folder", ["vendor/lib", "vendor-1.0.data/platlib/vendor/lib"])
def test_with_points_at_a_companion_instead_of_bundling(machine, folder):
    vendor = machine.other({f"{folder}/libbase.so.1": BASE})
    wheel = machine.wheel(machine.has(TOP, BASE), BASE, requires=["vendor"])
    result = machine.repair(wheel, "--with", vendor)
    assert result.bundled == {"libtop.so.2"}
    assert result.dynamic("libtop.so.2", "RPATH") == ["$ORIGIN/../vendor/lib"]
    install(vendor, result.prefix)
    assert (result.value(), result.report["findings"]) == (4, [])


def test_a_need_takes_the_name_that_the_companion_gave_the_library(machine):
    vendor = machine.other({"vendor/libbase.so.1.2.3": BASE})
    result = machine.repair(machine.wheel(BASE, requires=["vendor"]), "--with", vendor)
    install(vendor, result.prefix)
    assert result.value() == 2


def test_the_needs_of_a_companion_are_its_own_business(machine):
    top = HOST.library("libtop.so.2", needs=[machine.has(BASE)], rpath="$ORIGIN")
    vendor = machine.other({"vendor/libtop.so.2": top})
    wheel = machine.wheel(top, requires=["vendor"])
    assert machine.repair(wheel, "--with", vendor, "--ignore", "lib-missing").bundled == set()


def test_a_companion_that_is_not_required_is_refused(machine):
    vendor = machine.other({"vendor/libbase.so.1": BASE})
    report = machine.attempt(machine.wheel(BASE), "out", "--with", vendor, status=1)
    assert "expected from vendor" in report.finding("requirement-missing")["message"]


def test_a_companion_for_another_machine_provides_nothing(machine):
    members = {"vendor/libbase.so.1": AARCH64.library("libbase.so.1")}
    vendor = machine.other(members, platform=AARCH64.platform)
    report = machine.attempt(machine.wheel(BASE), "out", "--with", vendor, status=None)
    assert report.status != 0
    assert report.output is None


@pytest.mark.parametrize(
    ("requirement", "soname", "is_bundled"),
    [
        ("torch>=2", "libc10.so", False),
        ("torch>=2", "libtorch_scatter.so", True),
        ("nvidia-cublas-cu12", "libcublas.so.12", False),
        ("torch; extra == 'gpu'", "libc10.so", True),
        ("torchvision", "libc10.so", True),
    ],
)
def test_what_a_requirement_is_known_to_provide_is_left(machine, requirement, soname, is_bundled):
    result = machine.repair(
        machine.wheel(machine.has(HOST.library(soname)), requires=[requirement])
    )
    assert result.bundled == ({soname} if is_bundled else set())
    assert is_bundled or soname in str(result.report.findings("lib-unverified"))


def test_replace_beats_a_requirement(machine):
    cublas = HOST.library("libcublas.so.12")
    wheel = machine.wheel(cublas, requires=["nvidia-cublas-cu12"])
    assert machine.repair(wheel, "--replace", f"libcublas={cublas}").value(CORE) == 2


def test_an_added_library_comes_before_a_companions(machine):
    vendor = machine.other({"vendor/libbase.so.1": BASE})
    wheel = machine.wheel(BASE, requires=["vendor"])
    assert machine.repair(wheel, "--with", vendor, f"--add-lib={BASE}").value() == 2
