"""Checks the verdicts of `oxide check` on model-labelled kernels.

A case starts at `// launch: FLAGS` and holds one kernel. `// expect:` gives `ok`, `trusted`, or a diagnostic's id
less its "oxide-". Lines at fault end in `// <- here`, and each `// says:` is text that the finding must hold.
"""

import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def cases_in(path):
    lines = path.read_text().splitlines()
    starts = [number for number, line in enumerate(lines) if line.startswith("// launch:")]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        yield path, start, lines[start:end]


def values(lines, key):
    return [line.split(":", 1)[1].strip() for line in lines if line.startswith(f"// {key}:")]


def complaint(oxide, path, start, lines):
    name = re.findall(r"(?:__global__|oxide::kernel.*?\]\]).*?void\s+(\w+)", "\n".join(lines), re.DOTALL)[0]
    command = [oxide, "check", path, "--format=json", f"--kernel={name}", *shlex.split(values(lines, "launch")[0])]
    run = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    if run.returncode not in (0, 1):
        return f"{path.name}: {name}: exit {run.returncode}\n{run.stderr}"
    (kernel,) = json.loads(run.stdout)["kernels"]
    (expected,) = values(lines, "expect")
    findings = kernel["findings"]
    places = [place for finding in findings for place in (finding, *finding["notes"])]
    text = "\n".join(f"  {place['line']}: {place['message']}" for place in places)
    marked = {start + number for number, line in enumerate(lines, 1) if "// <- here" in line}
    if expected in ("ok", "trusted"):
        is_right = kernel["verdict"] == expected.replace("ok", "proved")
    else:
        is_right = (
            {finding["id"] for finding in findings} == {f"oxide-{expected}"}
            and (not marked or marked & {place["line"] for place in places})
            and all(part in text for part in values(lines, "says"))
        )
    return None if is_right else f"{path.name}: {name}: expected {expected}, got {kernel['verdict']}\n{text}"


def main():
    oxide, *files = sys.argv[1:]
    cases = [case for file in files for case in cases_in(Path(file))]
    with ThreadPoolExecutor(2) as pool:
        complaints = [text for text in pool.map(lambda case: complaint(oxide, *case), cases) if text]
    print(*complaints, f"{len(cases) - len(complaints)} of {len(cases)} verdicts are right", sep="\n")
    return 1 if complaints or not cases else 0


if __name__ == "__main__":
    sys.exit(main())
