"""GPU code without a GPU toolkit: containers with real headers around any bytes.

library = HOST.library("libgpu.so", in_section(".nv_fatbin", fatbin({"sm_90a": bytes(64)})))
"""

import struct


def fatbin(payloads):
    """One container, from the payload of each target: "sm_90", "sm_90a" or "compute_90"."""
    body = b""
    for target, payload in payloads.items():
        family, number = target.split("_")
        kind, flags = 2 if family == "sm" else 1, 0x100000 if number.endswith("a") else 0
        generation = int(number.removesuffix("a"))
        body += struct.pack("<HHIQ12xI8xQ16x", kind, 0x101, 64, len(payload), generation, flags)
        body += payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def in_section(section, contents):
    """C that puts these bytes into a section."""
    numbers = ",".join(map(str, contents))
    return f'__attribute__((section("{section}"))) const unsigned char code[] = {{{numbers}}};\n'
