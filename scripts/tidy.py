#!/usr/bin/env python3
"""Runs clang-tidy on each C++ and CUDA file of the project once, on all cores."""

import argparse
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def project_files() -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.cpp", "*.cu"]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout
    return [ROOT / name for name in names.split("\0") if name]


def write_database(build: Path) -> dict[Path, dict[str, str]]:
    """clang-tidy would check a file once for each target that compiles it."""
    entries = {Path(entry["file"]): entry for entry in json.loads((build / "compile_commands.json").read_text())}
    (build / "tidy").mkdir(exist_ok=True)
    (build / "tidy/compile_commands.json").write_text(json.dumps(list(entries.values())))
    return entries


def tidy(file: Path, build: Path) -> bool:
    plugin = [f"--load={build}/lib/liboxide.so"] if file.suffix == ".cu" else []
    command = ["clang-tidy-22", "--quiet", f"-p={build}/tidy", *plugin, str(file)]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder in which everything has been built")
    parser.add_argument("files", type=Path, nargs="*", help="check only these")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    entries = write_database(build)
    files = [file.resolve() for file in arguments.files] or project_files()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda file: tidy(file, build), [file for file in files if file in entries]))
    print(f"{sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
