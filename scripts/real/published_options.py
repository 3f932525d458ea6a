#!/usr/bin/env python3
"""Tries the rules that need an option on published wheels whose truth is known.

usage: published_options.py PRIORITIZED_TEXT

The argument is cmake/prioritized_text.txt of PyTorch 2.6.0, which is in Debian 13's source package.
"""

import sys
from pathlib import Path

from commands import expect
from downloads import fetch
from published import report

ARM, OLD_ARM, X86 = "manylinux_2_28_aarch64", "manylinux2014_aarch64", "manylinux_2_28_x86_64"


def judge(rule: str, severities: set[str], wheel: Path, *options: str | Path) -> None:
    findings = [f for f in report("check", wheel, *options)["findings"] if f["rule"] == rule]
    print(f"{wheel.name}: {rule}: {len(findings)} findings", flush=True)
    for finding in findings:
        print(f"    {finding['message']}", *finding["details"][-2:], sep="\n        ")
    expect({finding["severity"] for finding in findings} == severities, f"it gives {severities}")


def main(hot_symbols: str) -> None:
    dynamic = "--require-dynamic", "libcudnn", "--require-dynamic", "libcublas"
    judge("link-required", set(), fetch("torch", "2.16.0", X86), *dynamic)
    judge("link-required", set(), fetch("torch", "2.14.1", ARM), *dynamic)
    static_torch = fetch("torch", "1.11.0", "manylinux1_x86_64", python="3.9")
    judge("link-required", {"error"}, static_torch, *dynamic)
    stubs = fetch("jax-cuda12-plugin", "0.10.2", "manylinux_2_27_x86_64")
    judge("link-required", {"note"}, stubs, *dynamic)

    # PyTorch 2.3 has the old C++ ABI, and its ARM builds had no linker script yet.
    old_torch, new_torch = fetch("torch", "2.3.1", OLD_ARM), fetch("torch", "2.6.0", ARM)
    vision = fetch("torchvision", "0.18.1", OLD_ARM)
    judge("symbol-missing", set(), vision, "--with", old_torch)
    judge("symbol-missing", {"warning"}, vision, "--with", new_torch)

    ordering = "--hot-symbols", hot_symbols
    for ordered in new_torch, fetch("torch", "2.8.0", ARM), fetch("torch", "2.14.1", ARM):
        judge("text-order", set(), ordered, *ordering)
    for scattered in old_torch, fetch("torch", "2.16.0", X86):
        judge("text-order", {"error"}, scattered, *ordering)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
