"""Broken copies of the samples and the diagnostic cases.

OXIDE_MUTANTS=all cuts every source at every line, and deletes tokens from it as many times.
"""

import os
import re

from clang_support import CASES
from support import ROOT

SOURCES = sorted(ROOT.glob("samples/*/kernels.cu")) + CASES
TOKEN = re.compile(r"\w+|\[\[|\]\]|::|\S")


def mutants(path, chance):
    text = re.sub(r"//.*", "", path.read_text())
    lines = text.splitlines(keepends=True)
    cuts = [end for end in range(1, len(lines)) if lines[end - 1].strip()]
    if os.environ.get("OXIDE_MUTANTS") != "all":
        cuts = chance.sample(cuts, 2)
    for end in cuts:
        yield "".join(lines[:end])
        tokens = chance.sample(list(TOKEN.finditer(text)), chance.randint(1, 3))
        mutant = text
        for token in sorted(tokens, key=lambda token: -token.start()):
            mutant = mutant[: token.start()] + mutant[token.end() :]
        yield mutant
