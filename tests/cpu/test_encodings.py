"""The table of A64 extensions, judged by LLVM and by the GNU assembler."""

import random
import struct

import pytest

from cpu.disassembler import classify, compare
from support.programs import run

pytestmark = pytest.mark.full

# Each has so few encodings that a random sample misses it, or is a hint or a system register.
RARE = {
    "": "bti c; paciasp; autiasp; pacibsp; xpaclri; esb; csdb; psb csync; mrs x0, tpidr_el0; ssbb;"
    "fcvt s0, h0; fcvt h0, d0; fcvtl v0.4s, v0.4h; ldar x0, [x1]; ldaxp x0, x1, [x2]; ret",
    "aes": "aese v0.16b, v1.16b; aesimc v0.16b, v1.16b",
    "bf16": "bfcvt h0, s0; bfcvtn v0.4h, v0.4s",
    "ccpp": "dc cvap, x0",
    "dit": "msr dit, 1; mrs x0, dit",
    "ssbs": "msr ssbs, 0; msr ssbs, x0",
    "flagm": "cfinv; setf8 w0; rmif x0, 1, 2",
    "flagm2": "axflag; xaflag",
    "fp16": "fmov h0, 1.0; fmov v0.4h, 1.0; fmov h0, w0; fmaxv h0, v0.8h; faddp h0, v0.2h",
    "frintts": "frint32z s0, s0; frint64x v0.2d, v0.2d",
    "jscvt": "fjcvtzs w0, d0",
    "pauth": "retaa; retab; braa x0, x1; blraaz x0; pacia x0, x1; xpaci x0; pacga x0, x1, x2",
    "rcpc": "ldapr x0, [x1]; ldaprb w0, [x1]",
    "rng": "mrs x0, rndr; mrs x0, rndrrs",
    "sb": "sb",
    "sha2": "sha1h s0, s0; sha256su0 v0.4s, v0.4s",
    "sha3": "sha512su0 v0.2d, v0.2d",
    "sme": "smstart; smstop za; mrs x0, svcr; msr tpidr2_el0, x0; zero {za}",
    "sve": "cntd x0; rdvl x0, 1; ptrue p0.b; setffr",
    "tme": "tstart x0; tcommit; ttest x0; tcancel 1",
    "wfxt": "wfet x0; wfit x0",
}


def test_a_random_sample_agrees_with_llvm():
    rng = random.Random(1)
    anywhere = [rng.getrandbits(32) for _ in range(60_000)]
    vectors = [rng.getrandbits(31) | 0x0E000000 for _ in range(60_000)]
    verdicts, wrong = compare("llvm-objdump", anywhere + vectors)
    assert wrong == []
    assert len(verdicts[""]) > 20_000
    common = "lse rcpc2 fp16 rdma dotprod bf16 i8mm sve sve2 sme"
    assert set(common.split()) <= set(verdicts)


def test_rare_encodings(tmp_path):
    expected = [name for name, lines in RARE.items() for _ in lines.split(";")]
    march = "-march=armv9.2-a+crypto+sha3+rng+sme+tme+profile"
    source = "\n".join(RARE.values()) + "\n"
    run("aarch64-linux-gnu-as", march, "-o", "a.o", input=source, cwd=tmp_path)
    run("aarch64-linux-gnu-objcopy", "-O", "binary", "a.o", "a.bin", cwd=tmp_path)
    words = [word for (word,) in struct.iter_unpack("<I", (tmp_path / "a.bin").read_bytes())]
    assert classify(words) == expected
