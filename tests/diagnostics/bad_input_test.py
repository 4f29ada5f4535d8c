"""The plugin never crashes or hangs, and odd spellings of a file change nothing."""

import json
import os
import random
import resource
import subprocess
from concurrent.futures import ThreadPoolExecutor

from clang_support import PluginTest, device_pass
from mutants import SOURCES, mutants
from support import FILL, PRELUDE, RACE


class BadInputTest(PluginTest):
    def test_broken_sources_never_crash_clang(self):
        def crash(job):
            path, mutant = job
            command = [*device_pass(), "-fsyntax-only", "-fno-crash-diagnostics", f"-I{path.parent}", "-xcuda", "-"]
            done = subprocess.run(command, input=mutant, capture_output=True, text=True, timeout=120, check=False)
            return f"{mutant}\n{done.stderr}" if done.returncode not in (0, 1) or "Stack dump" in done.stderr else None

        chance = random.Random(1)
        jobs = [(path, mutant) for path in SOURCES for mutant in mutants(path, chance)]
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            crashes = [report for report in pool.map(crash, jobs) if report]
        self.assertFalse(crashes, "\n=====\n".join(crashes))

    def test_line_endings_marks_and_accents_change_nothing(self):
        source = PRELUDE + "/// Größe\n/// zwei\n" + FILL.replace("out", "größe")
        results = []
        for name, mark, ending in (("plain/k.cu", "", "\n"), ("my földer/ké rnel.cu", "\ufeff", "\r\n")):
            self.write(name, mark + source.replace("\n", ending))
            self.execute(*device_pass(), "-fsyntax-only", "-fplugin-arg-oxide-manifest=k.json", name)
            self.write(name, mark + (source + RACE).replace("\n", ending))
            output = self.execute(*device_pass(), "-fsyntax-only", name, status=1)
            results.append((self.read("k.json"), output.replace(name, "FILE")))
        self.assertEqual(results[0], results[1])
        self.assertEqual(json.loads(results[0][0])["kernels"][0]["doc"], "Größe\nzwei")
        self.assertIn("FILE:6:52: error: data race", results[0][1])

    def test_the_usual_size_macros_leave_the_headers_alone(self):
        self.write("k.cu", PRELUDE + "#include <oxide/host.hpp>\n" + FILL)
        self.execute(*device_pass(), "-fsyntax-only", *(f"-D{name}=4" for name in "ABCDHIKMNUWXYZ"), "k.cu")

    def test_comments_and_reasons_stay_text(self):
        kernel = self.kernel('/// "}, \\u0041 %0 \udcff\n[[oxide::kernel, oxide::unsafe("\\"]\\n\\0%s")]] void k() {}')
        self.assertEqual(kernel["doc"], '"}, \\u0041 %0 \ufffd')
        self.assertEqual(kernel["unsafe"][0]["reason"], '"]\n\0%s')

    def test_a_line_directive_moves_the_finding_with_it(self):
        self.assertIn("generated.y:40:52: error: data race", self.diagnose('#line 40 "generated.y"\n' + RACE))

    def test_runaway_inlining_is_refused(self):
        source = """
            template <int N> [[oxide::device]] void twice(Slice<int> out) {
              if constexpr (N > 0) twice<N - 1>(out), twice<N - 1>(out); else out[thread::index_1d()] += 1;
            }
            [[oxide::kernel]] void k(Slice<int> out) { twice<40>(out); }"""
        self.assertIn("[oxide-unproven]", self.diagnose(source))

    def test_recursion_is_refused(self):
        source = """
            [[oxide::device]] int depth(int n) { return n > 0 ? depth(n - 1) + 1 : 0; }
            [[oxide::kernel]] void k(DisjointSlice<int> out) { *out.get_mut_indexed() = depth(out.len()); }"""
        self.assertRegex(self.diagnose(source), r"recurs.*\[oxide-unproven\]")

    def test_thirty_nested_loops_keep_their_typestate(self):
        loops = "".join(f"for (int i{n} = 0; i{n} < n; ++i{n})\n" for n in range(30))
        source = "[[oxide::device]] void f(ManagedBarrier<Ready>& bar, int n) {\n" + loops + "bar.inval(); }"
        self.assertIn("in an earlier turn of the loop", self.diagnose(source))

    def test_a_long_chain_of_helpers_is_refused(self):
        chain = "".join(f"[[oxide::device]] void f{n}(Ref bar) {{ f{n + 1}(bar); }}\n" for n in range(3000))
        declarations = "".join(f"[[oxide::device]] void f{n}(Ref bar);\n" for n in range(3001))
        source = "using Ref = ManagedBarrier<Ready>&;\n" + declarations + chain
        self.assertIn("helpers that are nested more than", self.diagnose(source))

    def test_a_thousand_kernels(self):
        kernels = self.manifest("".join(FILL.replace("fill", f"fill{n}") for n in range(1000)))["kernels"]
        self.assertEqual([kernel["verdict"] for kernel in kernels], ["proved"] * 1000)
        self.assertLess(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, 2 << 20)
