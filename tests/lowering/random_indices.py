"""Writes seeded oxide kernels whose indices use operations outside their domains: FILE COUNT SEED."""

import random
import sys
from pathlib import Path

CONSTANTS = ["0", "1", "-1", "2", "3", "7", "31", "32", "(1 << 26)", "INT32_MAX", "INT32_MIN"]
TYPES = ["int", "unsigned", "long", "std::size_t", "short", "unsigned char"]


def expression(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(["n", "m", "n", "m", "t", "in[32]", f"opaque({rng.choice(CONSTANTS)})"])
    a, b = expression(rng, depth - 1), expression(rng, depth - 1)
    return rng.choice(
        [f"({a} {operator} {b})" for operator in "++-*/%&|^"]
        + [f"({a} & INT32_MAX)", f"({a} | INT32_MIN)", f"({a} >> {rng.choice([1, 26, 27, 31])} % 16)", f"(-{a})"]
        + [f"({a} << {b})", f"({a} >> {b})", f"({a} < {b} ? {a} : {b})", f"static_cast<{rng.choice(TYPES)}>({a})"]
        + [f"__builtin_{name}({a})" for name in ("abs", "clz", "ctz")]
        + [f"static_cast<int>(1e3f * {a})", f"through(own, {a})", f"through(own, {a})"]
    )


def kernel(rng, number):
    """Each reads one of the first 32 elements, or none. What limits the index is only sometimes enough."""
    index = expression(rng, 3)
    length = expression(rng, 1)
    index = rng.choice([index, f"{index} % 32", f"static_cast<int>({index}) >> 26", f"{index} / (1 << 26)"])
    body = rng.choice(
        [
            "return window[index];",
            "return index < 32 ? window[index] : 0;",
            "return index >= 0 && index < 32 ? (&window[0])[index] : 0;",
            f"const auto part = window.subslice(0, {length} & 31); return part[index % part.len()];",
        ]
    )
    return f"""[[oxide::kernel]] void random_{number}(Slice<const int> in, Slice<unsigned> out, int n, int m) {{
const int t = thread::threadIdx_x();
auto& own = reinterpret_cast<int&>(out[thread::index_1d()]);
if (in[33] != 2) return;  // Keeps the prover from reporting an index that is bound to trap.
const auto window = in.subslice(0, 32);
const auto index = {index};
own = [&] {{ {body} }}();
}}
"""


PRELUDE = """#include <oxide/device.hpp>
using namespace oxide;
[[oxide::device]] static int opaque(int value) { return value; }
[[oxide::device]] static int through(int& memory, int value) { memory = value; return memory; }
"""

if __name__ == "__main__":
    generator = random.Random(int(sys.argv[3]))
    Path(sys.argv[1]).write_text(PRELUDE + "".join(kernel(generator, number) for number in range(int(sys.argv[2]))))
