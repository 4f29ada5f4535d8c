"""For each ROWS COLUMNS pair, prints the seconds that eager PyTorch takes for RMSNorm, softmax and cross-entropy."""

import statistics
import sys

import torch
from torch.nn import functional

CALLS = 20


def batch_seconds(work):
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    start.record()
    for _ in range(CALLS):
        work()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) * 1e-3 / CALLS


def time_shape(rows, columns):
    x = torch.rand(rows, columns, device="cuda", dtype=torch.bfloat16) * 8 - 4
    weight = torch.rand(columns, device="cuda", dtype=torch.bfloat16)
    targets = torch.randint(columns, (rows,), device="cuda")
    for work in (
        lambda: functional.rms_norm(x, (columns,), weight, 1e-6),
        lambda: functional.softmax(x, dim=-1),
        lambda: functional.cross_entropy(x, targets, reduction="none"),
    ):
        batch_seconds(work)
        print(statistics.median(batch_seconds(work) for _ in range(7)))


if __name__ == "__main__":
    sizes = [int(argument) for argument in sys.argv[1:]]
    for shape in zip(sizes[::2], sizes[1::2], strict=True):
        time_shape(*shape)
