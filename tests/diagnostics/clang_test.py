"""The plugin alone, in the ways that a build may run Clang."""

import shutil
import unittest

from clang_support import CLANG, COMPILER, CUDA, PLUGIN, PluginTest, device_pass
from support import FILL, PRELUDE, RACE

TARGETS = ("--cuda-gpu-arch=sm_80", "--cuda-gpu-arch=sm_90")
POINTER = "[[oxide::kernel]] void raw(int* out) {}\n"
PLAIN_RACE = "__attribute__((global)) void plain(unsigned* out) { *out = thread::threadIdx_x(); }\n"


class ClangTest(PluginTest):
    def test_a_fault_is_reported_once_for_all_passes(self):
        for source, name in ((RACE, "[oxide-race]"), (POINTER, "[oxide-signature]")):
            self.write("kernels.cu", PRELUDE + source)
            for action in ("-fsyntax-only", "-c"):
                with self.subTest(name=name, action=action):
                    output = self.execute(*COMPILER, "-nocudainc", *TARGETS, action, "kernels.cu", status=1)
                    self.assertEqual(output.count(name), 1, output)

    def test_a_whole_compile_is_silent_with_and_without_cuda_headers(self):
        self.write("kernels.cu", "#include <algorithm>\n" + PRELUDE + FILL)
        for headers in ("-nocudainc", f"-isystem{CUDA}/include/cccl"):
            self.assertEqual(self.execute(*COMPILER, headers, TARGETS[1], "-Wall", "-c", "kernels.cu"), "")

    def test_the_host_pass_runs_the_rules(self):
        self.write("kernels.cu", PRELUDE + POINTER)
        output = self.execute(*COMPILER, "-nocudainc", "--cuda-host-only", "-c", "kernels.cu", status=1)
        self.assertIn("[oxide-signature]", output)

    def test_plain_kernels_are_checked_on_request(self):
        self.assertEqual(self.diagnose(PLAIN_RACE, status=0), "")
        self.assertIn("[oxide-race]", self.diagnose(PLAIN_RACE, "-fplugin-arg-oxide-check-cuda"))

    def test_an_error_in_one_kernel_hides_none_in_others(self):
        output = self.diagnose("[[oxide::kernel]] void typo() { missing(); }\n" + POINTER + RACE)
        for expected in ("undeclared identifier 'missing'", "[oxide-signature]", "[oxide-race]"):
            self.assertIn(expected, output)

    def test_a_finding_underlines_the_access(self):
        output = self.diagnose("[[oxide::kernel]] void k(Slice<unsigned> out) {\n  out[0] += thread::threadIdx_x();\n}")
        self.assertRegex(output, r"kernels.cu:4:3: error: data race.*\n.*\n *\|   \^~~~~~\n")

    def test_a_fix_it_mends_the_kernel(self):
        source = """[[oxide::kernel]] void k(Slice<float> out, int width, int pitch) {
              const int column = thread::threadIdx_x();
              if (column < width) out[thread::blockIdx_x() * pitch + column] = 0;
            }"""
        output = self.diagnose(source, "-fdiagnostics-parseable-fixits")
        fix = next(line for line in output.splitlines() if line.startswith("fix-it:"))
        self.assertIn("{3:67-3:67}", fix)
        insertion = fix.split('}:"')[1].removesuffix('"').replace("\\n", "\n")
        self.assertEqual(self.diagnose(source.replace("{", "{" + insertion, 1), status=0), "")

    def test_library_as_a_precompiled_header(self):
        self.write("all.cuh", PRELUDE)
        self.execute(*device_pass(), "-xcuda", "-S", "-Xclang", "-emit-pch", "all.cuh", "-o", "all.pch")
        precompiled = ("-Xclang", "-include-pch", "-Xclang", "all.pch")
        self.assertEqual(self.diagnose(FILL, *precompiled, status=0), "")
        self.assertIn("[oxide-race]", self.diagnose(RACE, *precompiled))

    def test_a_file_not_compiled_as_cuda_names_the_flag(self):
        self.write("kernels.cpp", "[[oxide::kernel]] void k() {}\n[[oxide::kernel]] void other() {}\n")
        output = self.execute(CLANG, PLUGIN, "-fsyntax-only", "kernels.cpp", status=1)
        self.assertEqual(output.count("pass '-x cuda'"), 1, output)

    def test_host_code_may_include_a_struct_with_device_methods(self):
        self.write("shape.hpp", "struct Shape { [[oxide::device]] int area() const { return 1; } };")
        self.write("main.cpp", '#include "shape.hpp"\n')
        self.assertEqual(self.execute(CLANG, PLUGIN, "-fsyntax-only", "main.cpp"), "")

    def test_an_unknown_argument_is_an_error(self):
        self.assertIn("not 'manifets=x'", self.diagnose(FILL, "-fplugin-arg-oxide-manifets=x"))

    @unittest.skipUnless(shutil.which("clang++-14"), "needs Clang 14")
    def test_another_clang_is_refused(self):
        self.write("empty.cpp", "")
        output = self.execute("clang++-14", PLUGIN, "-fsyntax-only", "empty.cpp", status=1)
        self.assertRegex(output, r"built for Clang 22\.1, and this is .*14.*; compile with clang\+\+-22")
