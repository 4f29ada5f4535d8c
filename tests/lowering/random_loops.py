"""Writes seeded random loop nests for the comparison of optimised with unoptimised kernels: FILE COUNT SEED."""

import random
import sys
from pathlib import Path

TYPES = ["int", "int", "int", "unsigned", "long", "size_t", "short"]


def leaf(rng, names):
    return rng.choice(names) if rng.random() < 0.75 else str(rng.choice([0, 1, 1, 2, 3, 4, 7, 16]))


def expression(rng, names, depth):
    if depth == 0 or rng.random() < 0.2:
        return leaf(rng, names)
    a, b = expression(rng, names, depth - 1), expression(rng, names, depth - 1)
    small = rng.choice([2, 3, 4])
    return rng.choice(
        [f"({a} + {b})"] * 5
        + [f"({a} - {b})", f"({a} * {b})", f"({a} * {small})", f"({a} / {small})", f"({a} % {small})"]
        + [f"({a} >> 1)", f"({a} & {b})", f"({a} < {b} ? {a} : {b})", f"({condition(rng, names, 0)} ? {a} : {b})"]
        + [f"({rng.choice(TYPES)}){a}"]
    )


def condition(rng, names, depth=1):
    relation = rng.choice(["<", "<", "<=", ">", ">=", "!=", "=="])
    return f"{expression(rng, names, depth)} {relation} {expression(rng, names, depth)}"


def access(rng, names):
    index = expression(rng, names + names[3:] * 2, 2)
    if rng.random() < 0.1:
        index = f"(in[{leaf(rng, names)}] + {index})"
    bound = expression(rng, names, 1)
    guard = rng.choice(
        ["true", "true", condition(rng, names), f"{index} < {bound}", f"{index} >= 0 && {index} < {bound}"]
    )
    return f"if ({guard}) sum = sum * 3 + in[{index} + {leaf(rng, names[:3])}];"


def loop(rng, names, depth, with_barrier=False):
    i, j, fuel = f"i{depth}", f"j{depth}", f"fuel{depth}"
    known = ["n", "m"] if with_barrier else names
    start, end = rng.choice(["0", expression(rng, known, 1)]), expression(rng, known, 1)
    step = rng.choice(["1", "1", "1", "2", "4", leaf(rng, known)])
    tested = rng.choice([i, i, i, f"{i} + {leaf(rng, known)}"])
    first, test, advance = rng.choice(
        [(start, f"{tested} < {end}", f"{i} += {step}")] * 4
        + [(start, f"{tested} <= {end}", f"{i} += {step}"), (start, f"{tested} != {end}", f"++{i}")]
        + [(end, f"{tested} > {start}", f"{i} -= {step}"), (end, f"{tested} >= {start}", f"{i} -= {step}")]
        + [(end, f"{tested} != {start}", f"--{i}"), (end, f"{i} > 0", f"{i} /= 2"), (1, f"{i} < {end}", f"{i} *= 2")]
    )

    inner = [*names, i, j]
    body = [access(rng, inner) for _ in range(rng.choice([1, 1, 2]))]
    if depth < 2 and rng.random() < 0.4:
        body.append(loop(rng, inner, depth + 1))
    if with_barrier:
        body.append("thread::sync_threads();")
    elif rng.random() < 0.2:
        body.append(f"if ({condition(rng, inner)}) break;")
    rng.shuffle(body)
    body += [f"{advance};", f"{j} += {leaf(rng, names)};", f"if (++{fuel} == 24) break;"]

    text = "\n".join(body)
    nest = f"do {{\n{text}\n}} while ({test});" if rng.random() < 0.2 else f"while ({test}) {{\n{text}\n}}"
    declarations = f"{rng.choice(TYPES)} {i} = {first}; int {j} = {leaf(rng, names)}; unsigned char {fuel} = 0;"
    return f"{{ {declarations}\n{nest}\nif ({condition(rng, inner)} && n == 5) sum += in[{i}]; }}"


def kernel(rng, number):
    """A plain kernel, since a proof of each would take longer than the whole test."""
    return f"""extern "C" __attribute__((global))
void random_{number}(Slice<const int> argument, Slice<unsigned> out, int n, int m) {{
const auto in = argument;
const int t = thread::threadIdx_x();
unsigned sum = 0;
{loop(rng, ["n", "m", "t"], 0, with_barrier=rng.random() < 0.3)}
out[thread::index_1d()] = sum;
}}
"""


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[3]))
    kernels = "".join(kernel(generator, number) for number in range(int(sys.argv[2])))
    Path(sys.argv[1]).write_text(f"#include <oxide/device.hpp>\nusing namespace oxide;\nusing std::size_t;\n{kernels}")
