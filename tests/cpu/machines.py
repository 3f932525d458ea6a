"""For each machine, an instruction that an old processor lacks, and qemu as that processor."""

import signal
from typing import NamedTuple

from support.compilers import AARCH64, Target, place
from support.programs import FIXTURES, run
from support.wheels import make_wheel

MODULE = "demo/_core.abi3.so"


class Machine(NamedTuple):
    target: Target
    processor: str
    definitions: str  # of NEWER(), which runs the instruction, and of HAS_IT()

    def source(self, text):
        return f"{self.definitions}\n#define APART __attribute__((noipa))\n{text}\n"

    def module(self, text, **options):
        """`text` defines value(), which the init function calls, or the init function itself."""
        options["flags"] = ["-O2", *options.get("flags", [])]
        if "PyInit__core" in text:
            return self.target.library("_core.abi3.so", self.source(text), soname="", **options)
        return self.target.extension("_core", self.source(text), **options)

    def library(self, name, text, **options):
        return self.target.library(name, self.source(text), flags=["-O2"], **options)

    def wheel(self, folder, members, **options):
        return make_wheel(folder, members, platform=f"manylinux_2_34_{self.target.arch}", **options)

    def dies(self, *command):
        emulator = *self.target.emulator, "-cpu", self.processor
        process = run("prlimit", "--core=0", *emulator, *command, status=None)
        assert process.returncode in (0, -signal.SIGILL), process.stderr
        return process.returncode != 0

    def dies_importing(self, folder, module, *libraries):
        flags = ["-rdynamic"]
        importer = self.target.program("importer", FIXTURES / "common/importer.c", flags=flags)
        return self.dies(
            importer, place(folder / "site", module, *libraries) / module.name, "PyInit__core"
        )


ARM = Machine(
    AARCH64,
    "cortex-a72",
    """unsigned long getauxval(unsigned long);
    #define NEWER() __asm__ volatile(".arch_extension lse; stadd wzr, [sp]")
    #define HAS_IT() (getauxval(16) & 256)""",
)
X86 = Machine(
    Target("x86_64", "x86_64-linux-gnu-", ("qemu-x86_64",)),
    "Westmere",
    """#define NEWER() __asm__ volatile("vzeroupper")
    #define HAS_IT() (__builtin_cpu_init(), __builtin_cpu_supports("avx"))""",
)
