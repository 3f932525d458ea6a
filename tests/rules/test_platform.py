"""Which C library a wheel is for, and what no tag allows."""

import pytest

from rules.specimens import module_wheel, wheel_of
from support.compilers import HOST

BARE = "void *PyInit__core(void) { return 0; }"


@pytest.mark.parametrize(
    ("suffix", "family"),
    [
        (f".cpython-311-{HOST.arch}-linux-musl.so", "musllinux"),
        (f".cpython-311-{HOST.arch}-linux-gnu.so", "manylinux"),
        (".abi3.so", "manylinux"),
    ],
)
def test_a_suffix_tells_the_c_library_of_a_module_that_needs_none(
    wheelseal, tmp_path, suffix, family
):
    module = HOST.library("_core.so", BARE, flags=["-nostdlib"])
    path = wheel_of(
        tmp_path,
        {f"demo/_core{suffix}": module},
        platform=HOST.platform,
        python="cp311",
        abi="cp311",
    )
    wheelseal("repair", path)
    (repaired,) = tmp_path.glob("wheelhouse/*.whl")
    assert family in repaired.name


def test_a_symbol_that_most_pythons_lack(wheelseal, tmp_path):
    source = "extern int PyFPE_jbuf; int value(void) { return PyFPE_jbuf; }"
    path = module_wheel(tmp_path, HOST.extension("_core", source))
    (finding,) = wheelseal.reports("check", path, status=1)[-1].findings("tag-floor")
    assert finding["message"] == (
        "PyFPE_jbuf is missing from most Python builds, so no manylinux tag allows it"
    )
