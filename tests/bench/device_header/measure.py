#!/usr/bin/env python3
"""Times the device pass of the given Clang command on a file that only includes <oxide/device.hpp>, and on nothing."""

import resource
import statistics
import subprocess
import sys

RUNS = 21
DEVICE_PASS = ["-std=c++20", "-O3", "-w", "-nocudainc", "--cuda-device-only", "--cuda-gpu-arch=sm_90", "-S"]
FROM_STDIN = ["-o", "/dev/null", "-x", "cuda", "-"]


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_seconds(source: str) -> float:
    before = children_seconds()
    subprocess.run(sys.argv[1:] + DEVICE_PASS + FROM_STDIN, input=source, text=True, check=True)
    return children_seconds() - before


def main() -> None:
    runs = [(compile_seconds("#include <oxide/device.hpp>\n"), compile_seconds("")) for _ in range(RUNS)]
    included, empty = (statistics.median(column) for column in zip(*runs, strict=True))
    print(f"row\tinclude <oxide/device.hpp>\tan empty file\t{included:.4g}\t{empty:.4g}\t0")


if __name__ == "__main__":
    main()
