"""Times the prover on the tests' kernels, and on kernels that grow. The peer is the time that a proof may take."""

import json
import re
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

CASES = Path(__file__).resolve().parents[2] / "prover"
STEPS = {
    "barriers": "tile[t] = x[i] * {n}; __syncthreads(); x[i] += tile[(t + {n}) % 256]; __syncthreads();",
    "stores": "x[(size_t)i * 4096 + {n}] = {n};",
    "branches": "if (x[i] > {n}) x[i] -= {n};",
    "loops": "for (int j = i; j < n; j += gridDim.x * 256) x[j] += {n};",
}


def seconds(oxide: str, file: Path, flags: list[str], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        run = subprocess.run([oxide, "check", str(file), "--format=json", *flags], capture_output=True, check=False)
        (kernel,) = json.loads(run.stdout)["kernels"]
        if file.parent.parent != CASES and kernel["verdict"] != "proved":
            sys.exit(f"not proved: {kernel}")
        times.append(float(kernel["milliseconds"]) / 1000)
    return min(times)


def time_cases(oxide: str) -> list[float]:
    case = re.compile(r"// launch:(.*?)\n.*?(?:__global__|oxide::kernel).*?void\s+(\w+)", re.DOTALL)
    return [
        seconds(oxide, file, [*shlex.split(flags), f"--kernel={name}"], runs=1)
        for file in sorted(CASES.glob("*/*.cu"))
        for flags, name in case.findall(file.read_text())
    ]


def time_steps(oxide: str, step: str, count: int) -> float:
    start = "__shared__ float tile[256]; const int t = threadIdx.x, i = blockIdx.x * 256 + t;"
    body = "\n".join(step.format(n=n) for n in range(count))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "long.cu"
        file.write_text(f"__global__ void long_kernel(float* x, int n) {{ {start}\n{body}\n}}")
        return seconds(oxide, file, ["--block=256"])


def report(work: str, peer: str, taken: float, allowed: float) -> None:
    print("row", work, peer, taken, allowed, 1, sep="\t")


if __name__ == "__main__":
    command = sys.argv[1]
    cases = time_cases(command)
    report(f"Median of {len(cases)} kernels", "the budget", statistics.median(cases), 0.02)
    report("Slowest of them", "the budget", max(cases), 1)
    for kind, text in STEPS.items():
        report(
            f"400 {kind}", "20 times as long as 40", time_steps(command, text, 400), 20 * time_steps(command, text, 40)
        )
