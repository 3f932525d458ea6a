"""GPU code without a GPU toolkit: containers with real headers around any bytes.

library = HOST.library("libgpu.so", in_section(".nv_fatbin", fatbin({"sm_90a": bytes(64)})))
"""

import struct


def lz4_block(data):
    """A block of nothing but literals."""
    more = len(data) - 15
    if more < 0:
        return bytes([len(data) << 4]) + data
    return b"\xf0" + b"\xff" * (more // 255) + bytes([more % 255]) + data


def fatbin(payloads, *, lz4=False, cuda=12):
    """One container, from the payload of each target: "sm_90", "sm_90a" or "compute_90"."""
    body = b""
    for target, plain in payloads.items():
        family, number = target.split("_")
        kind, flags = 2 if family == "sm" else 1, 0x100000 if number.endswith("a") else 0
        generation = int(number.removesuffix("a"))
        version = 0x10007 + (cuda - 12) if family == "sm" else (cuda - 4) << 16
        payload, packed, unpacked = plain, 0, 0
        if lz4:
            block = lz4_block(plain)
            payload, packed, unpacked = block + bytes(-len(block) % 8), len(block), len(plain)
            flags |= 0x2000
        fields = len(payload), packed, version, generation, flags, unpacked
        body += struct.pack("<HHIQI4xII8xQ8xQ", kind, 0x101, 64, *fields) + payload
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(body)) + body


def in_section(section, contents):
    """C that puts these bytes into a section."""
    numbers = ",".join(map(str, contents))
    return f'__attribute__((section("{section}"))) const unsigned char code[] = {{{numbers}}};\n'
