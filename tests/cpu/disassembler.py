"""Compares the table of A64 extensions with LLVM's disassembler.

    PYTHONPATH=tests python3 tests/cpu/disassembler.py llvm-objdump-19

does that for every value of the 22 bits above the two lowest registers, which are random.
"""

import random
import re
import struct
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from support.programs import run, tool

# LLVM's names where they differ, and those of the finer extensions that count as one here.
SVE = "sve f32mm f64mm"
SVE2 = f"{SVE} sve2 sve2-aes sve2-bitperm sve2-sha3 sve2-sm4 sve2p1 b16b16 sve-b16b16"
SVE2 += " bf16 fp8 fp8dot2 fp8dot4 fp8fma lut faminmax cpa sme sme2"
SME = f"{SVE2} sme2p1 sme-f64 sme-i64 sme-f64f64 sme-i16i64 sme-f16f16 sme-b16b16 sme-lutv2"
SME += " sme-f8f16 sme-f8f32"
LLVM_NAMES = {
    "fcma": "complxnum fullfp16",
    "flagm2": "altnzcv",
    "fp16": "fullfp16",
    "fp8": "fp8 fp8dot2 fp8dot4 fp8fma",
    "frintts": "fptoint",
    "faminmax": "faminmax fullfp16",
    "jscvt": "jsconv",
    "memtag": "mte",
    "mops": "mops mte",
    "pauth-lr": "pauth pauth-lr",
    "rcpc2": "rcpc-immo",
    "rdma": "rdm",
    "rng": "rand",
    "sme": SME,
    "sve": SVE,
    "sve2": SVE2,
    "the": "the d128",
}
SAME_NAMES = "aes bf16 cpa crc cssc d128 dotprod fp16fml flagm gcs hbc i8mm lor ls64 lse lse128 lut"
SAME_NAMES += " pauth rcpc rcpc3 sb sha2 sha3 sm4 tme wfxt"


def classify(words):
    """Our names of each word's extensions, between spaces."""
    with tempfile.TemporaryFile() as file:
        file.write(struct.pack(f"<{len(words)}I", *words))
        file.seek(0)
        return run(tool("encodings"), stdin=file).stdout.splitlines()


def disassemble(objdump, words, extensions):
    """The text of each word that is an instruction on Armv8.0 with these extensions."""
    names = " ".join(LLVM_NAMES.get(name, name) for name in extensions.split())
    attributes = ",".join(f"+{name}" for name in ["neon", *names.split()])
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_bytes(struct.pack(f"<{len(words)}I", *words))
        run("aarch64-linux-gnu-as", "-o", "code.o", input='.incbin "code"\n', cwd=folder)
        options = "--disassemble", "--disassemble-zeroes", "--no-show-raw-insn", "--mcpu=generic"
        run("aarch64-linux-gnu-strip", "code.o", cwd=folder)
        listing = run(objdump, *options, f"--mattr={attributes}", "code.o", cwd=folder).stdout
    lines = re.findall(r"^ *([0-9a-f]+):\s+([a-z].*)", listing, re.MULTILINE)
    return {words[int(address, 16) // 4]: text for address, text in lines}


def compare(objdump, words):
    """Returns the instructions among the words by our verdict, and the wrong verdicts.

    Any encoding of a system register or a hint disassembles, so those tell nothing.
    """
    words = [word for word in words if word >> 22 != 0x354]
    known = disassemble(objdump, words, " ".join([SAME_NAMES, *LLVM_NAMES]))
    basic = disassemble(objdump, list(known), "")
    verdicts = defaultdict(list)
    for word, extensions in zip(known, classify(list(known)), strict=True):
        verdicts[extensions].append(word)
    wrong = []
    for extensions, group in verdicts.items():
        enough = disassemble(objdump, group, extensions) if extensions else basic
        less = disassemble(objdump, group, "sve") if extensions == "sve2" else basic
        wrong += [
            f"{word:08x} {known[word]}: {extensions or 'none'}"
            for word in group
            if word not in enough or (extensions and word in less)
        ]
    return verdicts, wrong


if __name__ == "__main__":
    rng = random.Random(0)
    sample = [high << 10 | rng.getrandbits(10) for high in range(1 << 22)]
    by_verdict, mistakes = compare(sys.argv[1], sample)
    count = sum(map(len, by_verdict.values()))
    print(*mistakes, f"{count:,} instructions, {len(mistakes)} wrong", sep="\n")
    sys.exit(bool(mistakes))
