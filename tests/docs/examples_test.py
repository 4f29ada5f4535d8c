"""Compiles every `cpp` block of the README and the manual, and follows their links.

A block with device code goes through `oxide check`. It gets the device library if it includes nothing, and a first
line `// oxide check FLAGS` gives its flags. It must get exactly the diagnostics that its comments name, as in
`// error: oxide-race`. With a first line `// NAME.cu` it is also built as a module for the page's later blocks.

Any other block is host code. Unless it includes something, it is the body of a function in which `ctx`, `stream` and
the latest `module` are declared.
"""

import json
import re
import shlex
import subprocess

from clang_support import CLANG, CUDA, PluginTest
from support import BUILD, OXIDE, PRELUDE, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```cpp\n(.*?)^```", re.MULTILINE | re.DOTALL)
DEVICE_CODE = re.compile(r"oxide::(kernel|device)\b[^.]|__global__")


def in_function(block, module, number):
    header, load = (
        (f'"{module}.oxide.hpp"', f"auto module = {module}::load(ctx);") if module else ("<oxide/host.hpp>", "")
    )
    head = f"void example{number}(oxide::Context ctx, oxide::Stream stream)"
    return f"#include {header}\n{head} {{ {load} {{\n{block}}} }}\n"


class ExamplesTest(PluginTest):
    def check_device_code(self, block):
        source = block if "#include" in block else PRELUDE + block
        first_line = source.removeprefix(PRELUDE).splitlines()[0]
        flags = (
            shlex.split(first_line.removeprefix("// oxide check")) if first_line.startswith("// oxide check") else []
        )
        if not any(flag.startswith("--arch") for flag in flags):
            flags.insert(0, "--arch=sm_90a")
        named = re.match(r"// (\w+)\.cu", first_line)
        file = self.write(f"{named[1] if named else 'example'}.cu", source)
        done = subprocess.run(
            [OXIDE, "check", "--format=json", file, *flags],
            env=self.environment,
            capture_output=True,
            text=True,
            check=False,
        )
        self.assertIn(done.returncode, (0, 1), done.stderr)
        report = json.loads(done.stdout)
        findings = report["findings"] + [finding for kernel in report["kernels"] for finding in kernel["findings"]]
        expected = {
            (number, *mark.groups())
            for number, line in enumerate(source.splitlines(), 1)
            if (mark := re.search(r"// (error|warning): (oxide-[a-z-]+)", line))
        }
        self.assertEqual({(f["line"], f["severity"], f["id"]) for f in findings}, expected, findings)
        if named and not expected:
            self.oxide("compile", file, *(flag for flag in flags if flag.startswith("--arch")))
            return named[1]
        return None

    def check_host_code(self, source):
        self.write("example.cpp", source)
        includes = [f"-I{BUILD}/include", f"-isystem{CUDA}/include"]
        self.execute(CLANG, "-std=c++20", "-fsyntax-only", "-w", *includes, "example.cpp")

    def test_examples(self):
        for page in PAGES:
            module = None
            # One file for all of a page's fragments, since the headers take most of the time.
            fragments = []
            for number, block in enumerate(BLOCK.findall(page.read_text()), 1):
                with self.subTest(page=page.name, block=number):
                    if DEVICE_CODE.search(block):
                        module = self.check_device_code(block) or module
                    elif "#include" in block:
                        self.check_host_code(block)
                    else:
                        fragments.append(in_function(block, module, number))
            if fragments:
                with self.subTest(page=page.name):
                    self.check_host_code("".join(fragments))

    def test_links(self):
        for page in PAGES:
            prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
            for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
                with self.subTest(page=page.name, link=target):
                    self.assertTrue((page.parent / target).exists())
