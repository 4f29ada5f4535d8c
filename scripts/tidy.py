#!/usr/bin/env python3
"""Runs clang-tidy on each C++ and CUDA file of the project once, on all cores."""

import argparse
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Not the compiler's own, nor the plugin's, which clang-tidy labels with the name of some check.
LINT_FINDING = re.compile(r"^(?!.*\[(oxide|clang-diagnostic)-).*-warnings-as-errors\]$", re.MULTILINE)


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cpp", "*.cu"]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [ROOT / name for name in names.split("\0") if name]


def translation_units(build: Path) -> dict[Path, Path]:
    """Maps each file that the build compiles to itself, or to the unity file that includes it."""
    # With the build's own database, clang-tidy would check a file once for each target that compiles it.
    entries = {Path(entry["file"]): entry for entry in json.loads((build / "compile_commands.json").read_text())}
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(list(entries.values())))
    units = {file: file for file in entries}
    for unity in (file for file in entries if file.parent.name == "Unity"):
        units |= {Path(name): unity for name in re.findall(r'#include "(.*)"', unity.read_text())}
    return units


def loose_flags(file: Path, build: Path) -> list[str]:
    """For a file that only a test or nvcc compiles."""
    flags = ["-std=c++20", f"-I{build}/include", "-ferror-limit=0", "-w"]
    if file.suffix != ".cu":
        return flags
    cuda = Path(re.findall(r"CUDAToolkit_BIN_DIR:PATH=(.*)", (build / "CMakeCache.txt").read_text())[0]).parent
    flags += ["--cuda-device-only", "--cuda-gpu-arch=sm_90a", f"--cuda-path={cuda}", f"-isystem{cuda}/include/cccl"]
    return flags + (["-nocudainc", f"-isystem{cuda}/include"] if "<oxide/device.hpp>" in file.read_text() else [])


def tidy(file: Path, build: Path, is_built: bool) -> bool:
    command = ["clang-tidy-22", "--quiet", f"--config-file={ROOT}/.clang-tidy", str(file)]
    if file.suffix == ".cu":
        command.append(f"--load={build}/lib/liboxide.so")
    if file.parent.name == "Unity":
        command.append("--checks=-bugprone-suspicious-include")
    command += [f"-p={build}/tidy"] if is_built else ["--", *loose_flags(file, build)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    # Many loose files are there to be refused by the compiler.
    is_clean = result.returncode == 0 or (
        not is_built and result.returncode == 1 and not LINT_FINDING.search(result.stdout)
    )
    if not is_clean:
        print(result.stdout, end="", flush=True)
    return is_clean


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder in which everything has been built")
    parser.add_argument("files", type=Path, nargs="*", help="check only these")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    units = translation_units(build)
    files = [file.resolve() for file in arguments.files] or project_files()
    is_built = {units.get(file, file): file in units for file in files}
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: tidy(file, build, is_built[file]), is_built))
    print(f"{sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
