#!/usr/bin/env python3
"""Times oxide and nvcc on vecadd, turn about: the median CPU seconds of each, the programs that it starts included."""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 11


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(command: list[str | Path], folder: str) -> float:
    before = children_seconds()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return children_seconds() - before


def main() -> None:
    oxide, nvcc = sys.argv[1:]
    plain = HERE / "vecadd.cu"
    commands: dict[str, list[str | Path]] = {
        "oxide compile": [oxide, "compile", HERE.parents[2] / "samples/vecadd/kernels.cu", "--arch=sm_90"],
        "oxide check": [oxide, "check", plain, "--arch=sm_90"],
        "nvcc -cubin": [nvcc, "-arch=sm_90", "-cubin", plain],
        "nvcc -c": [nvcc, "-arch=sm_90", "-c", "-DWITH_LAUNCH", plain],
    }
    with tempfile.TemporaryDirectory() as folder:
        rounds = [{name: cpu_seconds(command, folder) for name, command in commands.items()} for _ in range(1 + ROUNDS)]
    seconds = {name: statistics.median(times[name] for times in rounds[1:]) for name in commands}
    for ours, subject, peer, target in (
        ("oxide compile", "vecadd", "nvcc -cubin", 2.5),
        ("oxide compile", "vecadd", "nvcc -c", 7),
        ("oxide check", "plain CUDA, second run", "nvcc -cubin", 2),
    ):
        print("row", f"`{ours}` of {subject}", f"`{peer}`", seconds[ours], seconds[peer], target, sep="\t")


if __name__ == "__main__":
    main()
