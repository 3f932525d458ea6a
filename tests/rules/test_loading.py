"""What the loader would find, with the real one as a witness where it can be."""

import pytest

from rules.specimens import GNU_OPENMP, LLVM_OPENMP, MODULE, linked, module_wheel, wheel_of
from support.compilers import HOST, MUSL, place
from support.judges import try_load
from support.wheels import Wheel

CUDNN_PARTS = ["graph", "ops", "cnn", "adv"]
CUDNN_ENGINES = ["heuristic", "engines_precompiled", "engines_runtime_compiled"]


def loads(wheel, site, member=MODULE, target=HOST):
    return try_load(Wheel(wheel).unpack(site) / member, target=target).returncode == 0


def test_the_finding_gives_the_chain_and_the_places_tried(wheelseal, tmp_path):
    fortran = HOST.library("libfortran.so.5")
    blas = HOST.library("libblas.so", needs=[fortran], rpath="$ORIGIN/deps")
    path = module_wheel(tmp_path, linked(blas, rpath="$ORIGIN"), blas)
    finding = wheelseal.check(path, status=1).finding("lib-missing")
    assert finding["member"] == "demo/libblas.so"
    assert finding["message"] == "the binary needs libfortran.so.5, which the loader would not find"
    assert finding["details"] == [
        "loaded through demo/_core.abi3.so -> demo/libblas.so",
        "tried $ORIGIN/deps (RPATH of libblas.so)",
        "tried $ORIGIN (RPATH of _core.abi3.so)",
    ]
    assert not loads(path, tmp_path / "site")


def test_the_hosts_libraries_never_count(wheelseal, tmp_path):
    library = HOST.library("libbase.so.1")
    folder = place(tmp_path / "lib", library)
    path = module_wheel(tmp_path, linked(library, rpath=folder))
    report = wheelseal.check(path, status=1, env={"LD_LIBRARY_PATH": folder})
    assert report.rules("error") == {"lib-missing"}
    assert wheelseal.check(path, "--exclude", "libbase").rules() == {"rpath-unsafe"}


@pytest.mark.parametrize(
    ("target", "platform", "kind", "is_inherited"),
    [
        (HOST, "manylinux_2_28", "rpath", True),
        (HOST, "manylinux_2_28", "runpath", False),
        (MUSL, "musllinux_1_2", "runpath", True),
    ],
)
def test_inheritance(wheelseal, tmp_path, target, platform, kind, is_inherited):
    base = target.library("libbase.so.1")
    top = target.library("libtop.so", needs=[base])
    module = target.extension("_core", needs=[top], **{kind: "$ORIGIN"})
    path = module_wheel(tmp_path, module, top, base, platform=f"{platform}_{HOST.arch}")
    assert loads(path, tmp_path / "site", target=target) == is_inherited
    assert bool(wheelseal.check(path).findings("lib-missing")) != is_inherited


def test_a_library_elsewhere_in_the_wheel_may_be_preloaded(wheelseal, tmp_path):
    base = HOST.library("libbase.so.1")
    deps = HOST.library("libglobal_deps.so", needs=[base], rpath="$ORIGIN")
    path = module_wheel(tmp_path, linked(base), deps, base)
    finding = wheelseal.check(path).finding("lib-missing")
    assert finding["severity"] == "warning"
    assert "--preload" in finding["details"][0]
    assert wheelseal.check(path, "--preload", "*/libglobal_deps.so").findings() == []


def test_a_preload_does_not_help_a_program(wheelseal, tmp_path):
    base = HOST.library("libbase.so.1")
    members = {"demo/tool": HOST.program("tool", needs=[base]), "demo/libbase.so.1": base}
    path = wheel_of(tmp_path, members, platform=HOST.platform)
    assert wheelseal.check(path, "--preload", "libbase").rules() == {"lib-missing"}


def test_a_script_finds_its_libraries_from_where_it_is_installed(wheelseal, tmp_path):
    base = HOST.library("libbase.so.1")
    tool = HOST.program("tool", needs=[base], rpath="$ORIGIN/../lib")
    members = {"demo-1.0.data/scripts/tool": tool, "demo-1.0.data/data/lib/libbase.so.1": base}
    assert wheelseal.check(wheel_of(tmp_path, members, platform=HOST.platform)).findings() == []


def test_a_plug_in_only_warns_and_strict_fails_it(wheelseal, tmp_path):
    plug_in = HOST.library("libplugin.so", needs=[HOST.library("libtensorrt.so")])
    path = module_wheel(tmp_path, linked(), plug_in)
    assert wheelseal.check(path).finding("lib-missing")["severity"] == "warning"
    assert wheelseal.check(path, "--strict", status=1).rules("error") == {"lib-missing"}


@pytest.mark.parametrize(
    ("soname", "requires", "expected"),
    [
        ("libz.so.1", [], None),
        ("libcuda.so.1", [], None),
        ("libpython3.11.so.1.0", [], ("lib-missing", "error")),
        ("libxcb.so.1", [], ("lib-missing", "warning")),
        ("libcufile.so.0", [], ("lib-missing", "warning")),
        ("libcufile.so.0", ["nvidia-cufile-cu12"], ("lib-missing", "warning")),
        ("libcufile.so.0", ["torch", "cuda-toolkit[cufft,cufile]"], ("lib-unverified", "note")),
        ("libcufile.so.0", ["torch", "cuda-toolkit[cufft]"], ("lib-missing", "warning")),
        ("libcufile.so.0", ["torch", "nvidia-cufile; os_name == 'nt'"], ("lib-missing", "warning")),
        ("libc10.so", ["torch; platform_machine == 's390x'"], ("lib-missing", "error")),
    ],
)
def test_who_provides_a_library(wheelseal, tmp_path, soname, requires, expected):
    path = module_wheel(tmp_path, linked(HOST.library(soname)), requires=requires)
    findings = wheelseal.check(path, status=None).findings()
    assert [(f["rule"], f["severity"]) for f in findings] == ([expected] if expected else [])


def test_one_note_for_each_provider(wheelseal, tmp_path):
    needs = map(HOST.library, ["libcublasLt.so.12", "libcublas.so.12", "libc10.so"])
    path = module_wheel(tmp_path, linked(*needs), requires=["torch", "nvidia-cublas-cu12"])
    assert [finding["message"] for finding in wheelseal.check(path, "--strict").findings()] == [
        "libcublas.so.12, libcublasLt.so.12 should come with nvidia-cublas-cu12, "
        "whose wheel was not examined",
        "libc10.so should come with torch, whose wheel was not examined",
    ]


@pytest.mark.parametrize(("folder", "is_reached"), [("cublas", True), ("cu13", False)])
def test_a_companion_must_be_on_the_search_path(wheelseal, tmp_path, folder, is_reached):
    cublas = HOST.library("libcublas.so.12")
    members = {f"nvidia/{folder}/lib/libcublas.so.12": cublas}
    companion = wheel_of(tmp_path, members, name="nvidia-cublas")
    module = linked(cublas, rpath="$ORIGIN/../nvidia/cublas/lib")
    path = module_wheel(tmp_path, module, requires=["nvidia-cublas"])
    Wheel(companion).unpack(tmp_path / "site")
    assert loads(path, tmp_path / "site") == is_reached
    rules = wheelseal.check(path, "--with", companion).rules()
    assert rules == (set() if is_reached else {"lib-missing"})


def test_importing_torch_loads_what_it_needs_but_not_for_a_program(wheelseal, tmp_path):
    cudart = HOST.library("libcudart.so.12")
    cuda = HOST.library("libtorch_cuda.so", needs=[cudart], rpath="$ORIGIN/../../nvidia/lib")
    torch = wheel_of(tmp_path, {"torch/lib/libtorch_cuda.so": cuda}, name="torch")
    runtime = wheel_of(tmp_path, {"nvidia/lib/libcudart.so.12": cudart}, name="nvidia-cuda-runtime")
    tool = HOST.program("tool", needs=[cuda])
    path = module_wheel(
        tmp_path,
        linked(cudart, cuda),
        tool,
        platform=HOST.platform,
        requires=["torch", "nvidia-cuda-runtime"],
    )
    report = wheelseal.check(path, "--with", torch, "--with", runtime)
    assert report.finding("lib-missing")["member"] == "demo/tool"


@pytest.mark.parametrize("graph_path", ["$ORIGIN", None])
def test_cudnn_must_reach_the_engines_that_it_opens(wheelseal, tmp_path, graph_path):
    """pytorch/builder#1859: the ARM build of libcudnn_graph had no RUNPATH."""
    shim = HOST.library("libcudnn.so.9", runpath="$ORIGIN")
    parts = [
        HOST.library(f"libcudnn_{part}.so.9", runpath=graph_path if part == "graph" else None)
        for part in CUDNN_PARTS + CUDNN_ENGINES
    ]
    path = module_wheel(tmp_path, linked(shim, runpath="$ORIGIN"), shim, *parts)
    findings = wheelseal.check(path, status=0 if graph_path else 1).findings()
    assert [finding["message"].split(",")[0] for finding in findings] == [
        f"the binary opens libcudnn_{part}.so.9" for part in CUDNN_ENGINES if not graph_path
    ]


@pytest.mark.parametrize(
    ("soname", "builtins", "status"),
    [
        ("libnvrtc.so.12", "libnvrtc-builtins.so.12.4", 0),
        ("libnvrtc.so.12", "libnvrtc-builtins.so.11.8", 1),
        ("libnvrtc-08c4863f.so.10.2", "libnvrtc-builtins.so", 0),
    ],
)
def test_nvrtc_must_reach_its_builtins(wheelseal, tmp_path, soname, builtins, status):
    nvrtc = HOST.library(soname, runpath="$ORIGIN")
    path = module_wheel(tmp_path, linked(nvrtc, rpath="$ORIGIN"), nvrtc, HOST.library(builtins))
    assert len(wheelseal.check(path, status=status).findings("lib-missing")) == status


def unused(report):
    return {finding["member"] for finding in report.findings("lib-unused")}


def test_what_only_an_unused_library_needs_is_unused(wheelseal, tmp_path):
    base = HOST.library("libbase-0123abcd.so")
    top = HOST.library("libtop-0123abcd.so", needs=[base], rpath="$ORIGIN")
    path = module_wheel(tmp_path, linked(), base, top)
    assert unused(wheelseal.check(path)) == {f"demo/{base.name}", f"demo/{top.name}"}
    assert unused(wheelseal.check(path, "--preload", "libtop")) == set()


def test_a_library_out_of_reach_is_not_also_unused(wheelseal, tmp_path):
    base = HOST.library("libbase-0123abcd.so")
    assert wheelseal.check(module_wheel(tmp_path, linked(base), base)).rules() == {"lib-missing"}


@pytest.mark.parametrize(
    ("folder", "opens", "is_unused"),
    [("demo.libs", False, True), ("demo.libs", True, False), ("demo", False, False)],
)
def test_a_plain_name_may_be_opened(wheelseal, tmp_path, folder, opens, is_unused):
    opener = "#include <dlfcn.h>\nint value(void) { return !dlopen(0, 0); }"
    members = {
        MODULE: HOST.extension("_core", opener) if opens else linked(),
        f"{folder}/libbase.so.1": HOST.library("libbase.so.1"),
    }
    path = wheel_of(tmp_path, members, platform=HOST.platform)
    assert bool(unused(wheelseal.check(path))) == is_unused


@pytest.mark.parametrize("soname", ["libgomp.so.1", "libgomp-0123abcd.so.1"])
def test_a_renamed_openmp_is_a_second_one(wheelseal, tmp_path, soname):
    theirs, ours = HOST.library("libgomp.so.1", GNU_OPENMP), HOST.library(soname, GNU_OPENMP)
    cpu = HOST.library("libtorch_cpu.so", "", needs=[theirs], rpath="$ORIGIN")
    members = {"torch/lib/libtorch_cpu.so": cpu, "torch/lib/libgomp.so.1": theirs}
    torch = wheel_of(tmp_path, members, name="torch")
    path = module_wheel(tmp_path, linked(cpu, ours, rpath="$ORIGIN"), ours, requires=["torch"])
    rules = wheelseal.check(path, "--with", torch).rules()
    assert rules == (set() if ours == theirs else {"openmp-conflict"})


def test_openmp_is_known_by_its_symbols_or_as_the_systems(wheelseal, tmp_path):
    hidden = HOST.library("libthreads.so", LLVM_OPENMP)
    module = linked(hidden, HOST.library("libgomp.so.1"), rpath="$ORIGIN")
    report = wheelseal.check(module_wheel(tmp_path, module, hidden), "--exclude", "libgomp")
    assert report.finding("openmp-conflict")["details"] == [
        "demo/libthreads.so is LLVM's",
        "libgomp.so.1 comes from outside the wheel, for demo/_core.abi3.so",
    ]


def test_a_program_has_its_own_openmp(wheelseal, tmp_path):
    gnu, llvm = HOST.library("libgomp.so.1", GNU_OPENMP), HOST.library("libomp.so", LLVM_OPENMP)
    tool = HOST.program("tool", "int main(void) {}", needs=[llvm], rpath="$ORIGIN")
    module = linked(gnu, rpath="$ORIGIN")
    path = module_wheel(tmp_path, module, gnu, llvm, tool, platform=HOST.platform)
    assert wheelseal.check(path).findings() == []
