"""The hardware that a figure belongs to."""

import os
import platform
from pathlib import Path


def cores() -> int:
    return len(os.sched_getaffinity(0))


def _processor() -> dict[str, str]:
    lines = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    return {key.strip(): value.strip() for key, _, value in lines}


def _has_any(*flags: str) -> bool:
    return not set(flags).isdisjoint(_processor().get("flags", "").split())


def has_vnni() -> bool:
    return _has_any("avx512_vnni", "avx_vnni")


def describe_machine() -> str:
    name = _processor().get("model name", platform.machine())
    vnni = "yes" if has_vnni() else "no"
    bfloat16 = "yes" if _has_any("avx512_bf16", "amx_bf16") else "no"
    return f"CPU: {name}, {cores()} cores. VNNI: {vnni}. bfloat16: {bfloat16}."
