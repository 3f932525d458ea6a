"""What Requires-Dist brings. `packaging` judges the grammar, and the real loader the imports."""

import itertools
import sys

import pytest
from packaging.requirements import InvalidRequirement, Requirement

from rules.specimens import MODULE, VALUE, calling, linked, module_wheel, wheel_of
from support.compilers import HOST
from support.programs import run, tool
from support.wheels import Wheel

VERSIONS = (
    "0.9 1 1.0.0 1.0.dev1 1.0a1 1.0a1.dev2 1.0a1.post1 1.0b2 1.0rc1 1.0+cpu 1.0+cu.12 1.0.post1"
    " 1.0.post1.dev1 1.0.post2 1.0.post1+cpu 1.0.1 1.2 1.10 1.10.1rc1 2.0 1!0.5"
)
RELATIONS = ["==", "!=", "<", "<=", ">", ">=", "~=", "==="]
MARKERS = [
    "python_version < '3.9'",
    "python_version >= '3.9' and os_name != 'nt'",
    "'3.12' <= python_version or platform_machine == 'aarch64'",
    "python_version in '3.10 3.11'",
    "python_full_version < '3.11'",
    "python_full_version >= '3.11.0' and implementation_name == 'cpython'",
    "platform_python_implementation == 'PyPy'",
    "sys_platform not in 'win32 darwin'",
    "extra == 'Big.GPU'",
    "extra == 'other'",
    "extra != 'big-gpu'",
    "os_name notin 'nt'",
    "os_name inos_name",
    "os_name == 'posix' andos_name == 'posix'",
    "os_name=='posix'and'pos'in os_name",
]
ENVIRONMENT = {"python_version": "3.11", "platform_machine": "x86_64", "extra": "big_gpu"}
ENVIRONMENT["python_full_version"] = "3.11.2"


def as_packaging_does(version, text):
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return "invalid"
    applies = not requirement.marker or requirement.marker.evaluate(ENVIRONMENT)
    return str(applies and requirement.specifier.contains(version, prereleases=True))


def test_specifiers_and_markers_are_read_as_packaging_reads_them():
    bounds = [*VERSIONS.split(), "1.*", "1.0.*", "1.0.0.0.*", "1!0.*"]
    texts = [f"a{relation}{bound}" for relation in RELATIONS for bound in bounds]
    texts += ["a>=1,<2", "a (>=1, !=1.2)", "a>=1,,<2", "a,>=1", "a>=1,", "a,", "a()"]
    texts += [f"a; {marker}" for marker in MARKERS]
    cases = list(itertools.product(VERSIONS.split(), texts))
    questions = "".join(f"{version} big_gpu {text}\n" for version, text in cases)
    answers = run(tool("requirement"), input=questions).stdout.split()
    assert [
        (*case, answer)
        for case, answer in zip(cases, answers, strict=True)
        if answer != as_packaging_does(*case)
    ] == []


def verdict(report):
    return [(finding["rule"], finding["severity"]) for finding in report.findings()]


NOTE, DOUBT = [("lib-unverified", "note")], [("lib-missing", "warning")]
FAULT = [("lib-missing", "error")]


@pytest.mark.parametrize(
    ("requirement", "soname", "folder", "expected"),
    [
        ("nvidia-cuda-runtime-cu12", "libcudart.so.12", "nvidia/cuda_runtime/lib", NOTE),
        ("nvidia-cuda-runtime-cu12", "libcudart.so.13", "nvidia/cuda_runtime/lib", DOUBT),
        ("nvidia-cuda-runtime", "libcudart.so.13", "nvidia/cu13/lib", NOTE),
        ("nvidia-cuda-runtime", "libcudart.so.13", "nvidia/cuda_runtime/lib", DOUBT),
        ("cuda-toolkit[cudart]==12.8.1", "libcudart.so.12", "nvidia/cuda_runtime/lib", NOTE),
        ("cuda-toolkit[cudart]", "libcudart.so.12", "nvidia/cuda_runtime/lib", DOUBT),
        ("cuda-toolkit[cufft]", "libcudart.so.13", "nvidia/cu13/lib", DOUBT),
        ("cuda-toolkit[cusolver]", "libcublas.so.13", "nvidia/cu13/lib", NOTE),
        ("cuda-toolkit[nvcc]", "libcudart.so.13", "nvidia/cu13/lib", NOTE),
        ("nvidia-cudnn-cu13", "libcublas.so.13", "nvidia/cu13/lib", NOTE),
        ("nvidia-cudnn-cu12>8.1,<8.9", "libcudnn.so.8", "nvidia/cudnn/lib", NOTE),
        ("nvidia-cudnn-cu12>=8", "libcudnn.so.8", "nvidia/cudnn/lib", DOUBT),
        ("nvidia-cublas; extra == 'gpu'", "libcublas.so.13", "nvidia/cu13/lib", DOUBT),
        ("nvidia-ml-py", "libcublas.so.13", "nvidia/cu13/lib", DOUBT),
        ("torch; extra == 'gpu'", "libc10.so", "torch/lib", FAULT),
        ("torch-geometric", "libtorch.so", "torch/lib", FAULT),
        ("shiboken6", "libshiboken6.abi3.so.6", "shiboken6", NOTE),
        ("Qt-Runtime", "libgui.so.6", "Qt/lib", NOTE),
        ("pyarrow", "libarrow.so.2000", "demo", DOUBT),
        ("demo-core", "libfoo.so", "demo", DOUBT),
        ("demo-core", "libfoo.so", "demo.libs", FAULT),
        ("numpy", "libfoo.so", "vendor/lib", DOUBT),
        ("vendor; extra == 'all'", "libfoo.so", "vendor/lib", FAULT),
    ],
)
def test_without_the_wheel(wheelseal, tmp_path, requirement, soname, folder, expected):
    module = linked(HOST.library(soname), rpath=f"$ORIGIN/../{folder}")
    path = module_wheel(tmp_path, module, requires=[requirement])
    assert verdict(wheelseal.check(path, status=None)) == expected


@pytest.mark.parametrize(("abi", "expected"), [("cp315", FAULT), ("abi3", NOTE), ("abi3t", NOTE)])
def test_a_stable_abi_wheel_is_for_later_pythons_too(wheelseal, tmp_path, abi, expected):
    module = linked(HOST.library("libgui.so.6"), rpath="$ORIGIN/../Qt/lib")
    requires = ["Qt-Runtime; python_version >= '3.16'"]
    path = module_wheel(tmp_path, module, requires=requires, python="cp315", abi=abi)
    assert expected[0] in verdict(wheelseal.check(path, status=None))


@pytest.mark.parametrize(
    ("requires", "severity", "words"),
    [
        (["Vendor>=2"], None, ""),
        (["middle[libs]"], None, ""),
        (["vendor<2; python_version < '3.10'", "vendor>=2; python_version >= '3.10'"], None, ""),
        (["vendor>=2", "vendor<2; extra == 'old'"], None, ""),
        ([], "error", "is not required"),
        (["middle"], "error", "is not required"),
        (["vendor; os_name == 'nt'"], "error", "is not required"),
        (["vendor==1.*"], "error", "does not satisfy ==1.*"),
        (["vendor!=2.1", "middle[libs]"], "error", "does not satisfy !=2.1"),
        (["middle[libs]", "vendor!=2.1"], "error", "does not satisfy !=2.1"),
        (["vendor; extra == 'fast'"], "warning", "only with an extra"),
    ],
)
def test_with_the_wheel(wheelseal, tmp_path, requires, severity, words):
    base = HOST.library("libbase.so.1")
    vendor = wheel_of(tmp_path, {"vendor/libbase.so.1": base}, name="vendor", version="2.1")
    middle = wheel_of(tmp_path, name="middle", requires=["vendor~=2.0; extra == 'libs'"])
    path = module_wheel(tmp_path, linked(base, rpath="$ORIGIN/../vendor"), requires=requires)
    more = ["--with", middle] if "middle" in str(requires) else []
    report = wheelseal.check(path, "--with", vendor, *more, status=int(severity == "error"))
    assert verdict(report) == ([("requirement-missing", severity)] if severity else [])
    assert all(words in finding["message"] for finding in report.findings())


def vendor_wheel(folder, tags, source=VALUE):
    python, abi, system = tags.split("-")
    members = {"vendor/libbase.so.1": HOST.library("libbase.so.1", source)}
    platform = system if system == "any" else f"{system}_{HOST.arch}"
    return wheel_of(folder, members, name="vendor", python=python, abi=abi, platform=platform)


@pytest.mark.parametrize(
    ("own", "theirs", "fits"),
    [
        ("cp311-cp311", "cp311-cp311-manylinux2014", True),
        ("cp311-cp311", "cp39-abi3-linux", True),
        ("cp311-cp311", "py2.py3-none-any", True),
        ("cp39-abi3", "cp312-cp312-manylinux_2_34", True),
        ("cp39-abi3", "py310-none-any", True),
        ("py3-none", "cp313-cp313t-manylinux2014", True),
        ("cp311-cp311", "cp312-cp312-manylinux2014", False),
        ("cp311-cp311", "cp312-abi3-manylinux2014", False),
        ("cp311-cp311", "pp311-pypy311_pp73-manylinux2014", False),
        ("cp39-abi3", "cp313-cp313t-manylinux2014", False),
        ("cp311-cp311", "py3-none-musllinux_1_2", False),
    ],
)
def test_with_a_wheel_for_other_users(wheelseal, tmp_path, own, theirs, fits):
    python, abi = own.split("-")
    module = linked(HOST.library("libbase.so.1"), rpath="$ORIGIN/../vendor")
    path = module_wheel(tmp_path, module, requires=["vendor"], python=python, abi=abi)
    report = wheelseal.check(path, "--with", vendor_wheel(tmp_path, theirs), status=int(not fits))
    assert len(report.findings("requirement-missing")) == (not fits)


def test_of_several_builds_the_one_that_fits_counts(wheelseal, tmp_path):
    source = "int base(void) { return 1; }"
    vendor_wheel(tmp_path / "with", "cp310-cp310-manylinux2014")
    vendor_wheel(tmp_path / "with", "cp311-cp311-manylinux2014", source)
    base = HOST.library("libbase.so.1", source)
    module = HOST.extension("_core", calling("base"), needs=[base], rpath="$ORIGIN/../vendor")
    path = module_wheel(tmp_path, module, requires=["vendor"], python="cp311", abi="cp311")
    assert verdict(wheelseal.check(path, "--with", "with/*.whl")) == []


@pytest.mark.parametrize(
    ("init", "imports"),
    [
        ("from demo._first import *\n", True),
        ("if True:\n    from . import (\n        _first,\n    )\nfrom . import _core\n", True),
        ("from . import _core\nfrom . import _first\n", False),
        ("# import _first\n", False),
    ],
)
def test_a_module_comes_after_those_that_its_package_imports(wheelseal, tmp_path, init, imports):
    base = HOST.library("libbase.so.1")
    members = {
        "demo/__init__.py": init,
        MODULE: linked(base),
        "demo/_first.abi3.so": HOST.extension("_first", VALUE, needs=[base], rpath="$ORIGIN/lib"),
        "demo/lib/libbase.so.1": base,
    }
    path = wheel_of(tmp_path, members)
    site = Wheel(path).unpack(tmp_path / "site")
    result = run(sys.executable, "-c", "import demo._core", cwd=site, status=None)
    assert (result.returncode == 0) == imports
    assert verdict(wheelseal.check(path)) == ([] if imports else DOUBT)


def test_the_files_that_lack_one_library_share_a_finding(wheelseal, tmp_path):
    needs, rpath = (
        [HOST.library("libbase.so.1")],
        ":".join(f"$ORIGIN/{c * 120}" for c in "abcdefgh"),
    )
    names = [f"demo/m{number}.abi3.so" for number in range(3)]
    members = {n: HOST.extension(n[5:7], VALUE, needs=needs, rpath=rpath) for n in names}
    path = wheel_of(tmp_path, members)
    finding = wheelseal.check(path, status=1).finding("lib-missing")
    assert [finding["member"], *finding["likewise"]] == names
    assert all(entry in str(finding["details"]) for entry in rpath.split(":"))
    waived = wheelseal.check(path, "--ignore", f"lib-missing:{names[0]}", status=1)
    assert waived.finding("lib-missing")["member"] == names[1]
    text = wheelseal("check", path.name, status=1).stdout
    assert max(map(len, text.splitlines())) <= 100
    assert f"likewise {names[2]}" in text


@pytest.mark.parametrize(
    ("folder", "severity"),
    [
        ("../paddle/libs", "warning"),
        ("../../..", "warning"),
        ("../demo.libs", "error"),
        ("../lib", "error"),
        ("lib", "error"),
    ],
)
def test_a_path_out_of_the_wheel_may_lead_to_any_requirement(wheelseal, tmp_path, folder, severity):
    module = linked(HOST.library("libphi.so"), rpath=f"$ORIGIN/{folder}")
    wheelseal.check(module_wheel(tmp_path, module), status=1)
    path = module_wheel(tmp_path, module, requires=["unheard-of"])
    assert wheelseal.check(path, status=None).finding("lib-missing")["severity"] == severity
