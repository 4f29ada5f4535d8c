"""What the tests that load the plugin into clang++ share."""

import json
import re
from pathlib import Path

from support import BUILD, PRELUDE, ROOT, CommandTest

CASES = sorted(ROOT.glob("tests/diagnostics/cases/*.cu"))
CACHE = (BUILD / "CMakeCache.txt").read_text()
PLUGIN = f"-fplugin={BUILD}/lib/liboxide.so"


def configured(name):
    return Path(re.findall(rf"^{name}:\w+=(.*)$", CACHE, re.MULTILINE)[0])


CLANG = configured("OXIDE_CLANG_LIBRARY").parents[1] / "bin/clang++"
CUDA = configured("CUDAToolkit_BIN_DIR").parent
COMPILER = [CLANG, "-std=c++20", PLUGIN, f"-I{BUILD}/include", f"--cuda-path={CUDA}", "-Wno-unknown-cuda-version"]


def target_of(case):
    named = re.match(r"// target: (\w+)", case.read_text())
    return named[1] if named else "sm_90a"


def device_pass(target="sm_90a"):
    return [*COMPILER, "-nocudainc", "--cuda-device-only", f"--cuda-gpu-arch={target}", "-ferror-limit=0"]


class PluginTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.environment["XDG_CACHE_HOME"] = str(BUILD / "tests/cache")

    def diagnose(self, source, *flags, status=1):
        self.write("kernels.cu", PRELUDE + source)
        return self.execute(*device_pass(), "-fsyntax-only", *flags, "kernels.cu", status=status)

    def manifest(self, source, *flags):
        self.diagnose(source, "-fplugin-arg-oxide-manifest=kernels.json", *flags, status=0)
        return json.loads(self.read("kernels.json"))

    def kernel(self, source):
        (kernel,) = self.manifest(source)["kernels"]
        return kernel
