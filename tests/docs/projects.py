"""The folders that the manual's examples run in.

Each function fills a folder with wheels, and puts the build machine's files into its builder/.
"""

from support.compilers import AARCH64, Target, place
from support.container import Container
from support.programs import ROOT, WHEELSEAL, run
from support.sdists import make_sdist
from support.wheels import make_wheel

X86_64 = Target("x86_64", "x86_64-linux-gnu-")
MACHINE = {"WHEELSEAL_SYSROOT": "builder"}  # as if wheelseal ran on the build machine
SYSTEM = "builder/usr/lib/x86_64-linux-gnu"
COPIES = "void *memcpy(void *, const void *, unsigned long);\n"  # from glibc 2.14


def pyyaml(folder):
    """A miniature of PyYAML, as `pip wheel` builds it on Debian."""
    source = COPIES + "void *(*copy)() = memcpy; int yaml_0(void) { return 1; }"
    library = X86_64.library("libyaml-0.so.2.0.9", source, soname="libyaml-0.so.2")
    (place(folder / SYSTEM, library) / "libyaml-0.so.2").symlink_to(library.name)
    module = X86_64.extension("_yaml", needs=[library], flags=["-g"])
    members = {"yaml/__init__.py": "", "yaml/_yaml.cpython-311-x86_64-linux-gnu.so": module}
    tags = {"python": "cp311", "abi": "cp311", "platform": "linux_x86_64"}
    make_wheel(folder / "dist", members, name="pyyaml", version="6.0.3", **tags)
    (folder / "LICENSE").write_text("MIT\n")


def demo_wheel(folder, module, **options):
    members = {"demo/__init__.py": "", "demo/_core.abi3.so": module}
    return make_wheel(folder, members, **({"platform": "linux_x86_64"} | options))


def missing_library(folder):
    """libcodec is off the search path, and needs glibc 2.25."""
    source = "long getrandom(void *, unsigned long, unsigned);\n"
    source += "int codec(void) { char byte; return getrandom(&byte, 1, 0); }"
    codec = X86_64.library("libcodec.so.1", source)
    (folder / SYSTEM).mkdir(parents=True)
    place(folder / "builder/opt/codec/lib", codec)
    place(folder / "builder/opt/codec/plugins", X86_64.library("libcodec_png.so"))
    demo_wheel(folder / "dist", X86_64.extension("_core", needs=[codec]))
    members = {"codec_libs/libcodec.so.1": codec}
    tags = {"python": "py3", "abi": "none", "platform": "manylinux_2_26_x86_64"}
    make_wheel(folder / "deps", members, name="codec-libs", version="1.2", **tags)


def two_libraries(folder):
    """The module calls OpenBLAS, of which there are two builds, and links libunused for nothing."""
    source = "int cblas_dgemm(void) { return %d; }"
    blas, unused = X86_64.library("libopenblas.so.0", source % 1), X86_64.library("libunused.so.1")
    place(folder / SYSTEM, blas, unused)
    place(folder / "builder/opt/OpenBLAS/lib", X86_64.library(blas.name, source % 2))
    caller = "int cblas_dgemm(void); int value(void) { return cblas_dgemm(); }"
    demo_wheel(folder / "dist", X86_64.extension("_core", caller, needs=[blas, unused]))


def release(folder):
    """An sdist and two wheels, and the last release, which had one more."""
    for target in X86_64, AARCH64:
        platform = f"manylinux_2_28_{target.arch}"
        demo_wheel(folder / "dist", target.extension("_core"), platform=platform, version="1.1")
        demo_wheel(folder / "last-release", target.extension("_core"), platform=platform)
    (folder / "last-release/demo-1.0-cp39-abi3-musllinux_1_2_x86_64.whl").touch()
    make_sdist(folder / "dist", {"demo/__init__.py": ""}, version="1.1")
    (folder / "builder").mkdir()


def torch(folder):
    """A miniature of PyTorch's build for aarch64, with NVIDIA's wheels in deps/."""
    container = Container(folder)
    container.build()
    container.publish_cuda()
    (folder / "builder").symlink_to(container.root)
    (container.root / "etc").mkdir()
    (container.root / "etc/ld.so.conf").write_text("/acl/build\n/usr/local/cuda/lib64\n")
    (folder / "examples").symlink_to(ROOT / "examples")


def repaired_torch(folder):
    torch(folder)
    run(WHEELSEAL, "repair", "dist/*.whl", env=MACHINE, cwd=folder)


def published_torch(folder):
    """Like torch 2.10.0 for aarch64, it runs an LSE instruction in a constructor."""
    source = "int count; __attribute__((constructor)) void start(void)"
    source += "{ __atomic_fetch_add(&count, 1, __ATOMIC_SEQ_CST); }"
    c10 = AARCH64.library("libc10.so", source, flags=["-march=armv8.1-a"])
    module = AARCH64.extension(
        "_C", "int value(void) { return 1; }", needs=[c10], rpath="$ORIGIN/lib"
    )
    members = {"torch/_C.abi3.so": module, "torch/lib/libc10.so": c10}
    return make_wheel(
        folder, members, name="torch", version="2.10.0", platform="manylinux_2_28_aarch64"
    )
