"""Times `oxide lsp` from an edit that makes a race to its diagnostic. The peer is the time that an editor may take."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from client import Client

SAMPLE = Path(__file__).resolve().parents[3] / "samples/block_sums/kernels.cu"
BARRIER = "thread::sync_threads();"
ROUNDS = 11


def median_seconds(oxide: str, kernels: int) -> float:
    prelude, attribute, rest = SAMPLE.read_text().partition("[[oxide::kernel")
    safe = prelude + "".join(attribute + rest.replace("block_sums", f"sums{n}") for n in range(kernels))
    times = []
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "kernels.cu"
        client = Client([oxide, "lsp"], file.parent)
        client.open(file, safe)
        for _ in range(ROUNDS):
            start = time.perf_counter()
            shown = client.change(file, safe.replace(BARRIER, "", 1))
            times.append(time.perf_counter() - start)
            if [diagnostic["code"] for diagnostic in shown] != ["oxide-race"] or client.change(file, safe):
                sys.exit(f"wrong diagnostics: {shown}")
        client.close()
    return statistics.median(times)


if __name__ == "__main__":
    for count, budget in ((3, 0.2), (50, 1.0)):
        work = f"Edit to diagnostic, {count} tree reductions in the file"
        print("row", work, "the budget", median_seconds(sys.argv[1], count), budget, 1, sep="\t")
