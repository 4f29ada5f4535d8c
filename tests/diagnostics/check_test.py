"""`oxide check` and `oxide explain`."""

import json
import subprocess

from clang_support import PluginTest
from support import FILL, OXIDE, PRELUDE, RACE

SAFE = "__global__ void safe(float* out) { out[blockIdx.x * (size_t)blockDim.x + threadIdx.x] = 1; }\n"
RACY = "__global__ void racy(unsigned* out) {\n  out[threadIdx.x / 2] = threadIdx.x;\n}\n"
SCATTER = "__global__ void scatter(const int* keys, int* out) { out[keys[threadIdx.x]] = threadIdx.x; }\n"
NEEDS_FLAGS = """#include "size.h"
static_assert(SIZE == 4 && FIRST == 1 && SECOND == 2 && __CUDA_ARCH__ == 860 && __cplusplus == 201703L);
"""


class CheckTest(PluginTest):
    def report(self, *arguments, status=0, form="json"):
        command = [OXIDE, "check", f"--format={form}", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return json.loads(done.stdout)

    def verdicts(self, *arguments, status=0):
        return {kernel["name"]: kernel["verdict"] for kernel in self.report(*arguments, status=status)["kernels"]}

    def test_text(self):
        self.write("a.cu", SAFE + RACY + "template <class T> __global__ void unused(T* out) {}\n")
        output = self.oxide("check", "a.cu", status=1)
        self.assertRegex(output, r"a.cu:3:3: error: data race .* \[oxide-race\]")
        self.assertIn("proved    safe  a.cu:1\nfault     racy  a.cu:2\nunchecked unused  a.cu:5", output)
        self.assertIn("3 kernels: 1 proved, 1 fault, 1 unchecked", output)

    def test_json_has_both_accesses_and_the_witness(self):
        self.write("a.cu", RACY)
        (kernel,) = self.report("a.cu", "--block=64", status=1)["kernels"]
        (finding,) = kernel["findings"]
        self.assertEqual(
            [finding[key] for key in ("id", "severity", "file", "line")], ["oxide-race", "error", "a.cu", 2]
        )
        self.assertGreaterEqual(len(finding["notes"]), 2)
        self.assertEqual(finding["witness"]["blockDim.x"], 64)
        self.assertGreater(kernel["milliseconds"], 0)

    def test_sarif_counts_characters_and_encodes_paths(self):
        self.write("my dir/é.cu", RACY.replace("  out[", "/*é*/out["))
        (run,) = self.report("my dir/é.cu", status=1, form="sarif")["runs"]
        (result,) = run["results"]
        self.assertEqual(run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"])
        self.assertEqual(
            result["locations"][0]["physicalLocation"],
            {"artifactLocation": {"uri": "my%20dir/%C3%A9.cu"}, "region": {"startLine": 2, "startColumn": 6}},
        )
        self.assertGreaterEqual(len(result["relatedLocations"]), 2)

    def test_unproven_plain_cuda_is_a_warning(self):
        self.write("a.cu", SCATTER)
        (kernel,) = self.report("a.cu")["kernels"]
        self.assertEqual((kernel["verdict"], kernel["findings"][0]["severity"]), ("unproven", "warning"))

    def test_a_suggested_assumption_completes_the_proof(self):
        source = """__global__ void fill(float* out, int rows, int columns) {
              const int row = blockIdx.x, column = threadIdx.x;
              if (row < rows && column < columns) out[unsigned(row) * unsigned(columns) + column] = 0;
            }"""
        self.write("a.cu", source)
        (kernel,) = self.report("a.cu")["kernels"]
        (fix,) = (note["insert"] for note in kernel["findings"][0]["notes"] if "insert" in note)
        self.assertIn("1LL * ", fix)
        self.write("a.cu", source.replace("{", "{" + fix, 1))
        self.assertEqual(self.verdicts("a.cu"), {"fill": "proved"})

    def test_assumptions_on_the_launch_are_seen_unless_they_change_something(self):
        source = """__global__ void NAME(int n) {
              __builtin_assume(CONDITION);
              __shared__ int tile[64];
              tile[threadIdx.x] = n;
            }"""
        conditions = {"assumed": "blockDim.x == 64", "not_run": "++n == 0 && blockDim.x == 64"}
        self.write("a.cu", "".join(source.replace("NAME", k).replace("CONDITION", c) for k, c in conditions.items()))
        self.assertEqual(self.verdicts("a.cu"), {"assumed": "proved", "not_run": "unproven"})

    def test_kernel_and_launch_narrow_the_check(self):
        self.write("a.cu", SAFE + "namespace inner {" + RACY + "}")
        self.assertEqual(self.verdicts("a.cu", "--kernel=safe"), {"safe": "proved"})
        self.assertEqual(self.verdicts("a.cu", "--kernel=racy", "--block=1", "--grid=1"), {"inner::racy": "proved"})

    def test_a_broken_rule_is_the_kernels_fault_or_the_files(self):
        broken = '[[oxide::kernel]] void raw(int* out) {}\n[[oxide::device]] void idle() { asm(""); }\n'
        self.write("a.cu", PRELUDE + FILL + broken)
        report = self.report("a.cu", status=1)
        self.assertEqual([kernel["verdict"] for kernel in report["kernels"]], ["proved", "fault"])
        self.assertEqual([finding["id"] for finding in report["findings"]], ["oxide-unsafe"])
        self.assertEqual(self.verdicts("a.cu", "--kernel=fill"), {"fill": "proved"})

    def test_many_files_keep_their_order(self):
        names = [self.write(f"{n}.cu", PRELUDE + (RACE if n == 3 else FILL)).name for n in range(6)]
        self.assertEqual([kernel["file"] for kernel in self.report(*names, status=1)["kernels"]], names)
        self.assertIn("[6/6] 5.cu", self.oxide("check", *names, status=1))

    def test_what_only_nvcc_declares(self):
        self.write(
            "a.cu",
            """#include <algorithm>
            #include <cuda_fp16.h>
            static_assert(__CUDACC_VER_MAJOR__ >= 13);
            __global__ void streams(float* out, __half* halves, int n) {
              __stcs(out, max(n, 1) * 0.5);
              __stcs(halves + threadIdx.x, __ldca(halves + threadIdx.x));
            }
            bool host(float x, int n) { return isfinite(max(x, 1.0)) && min(n, 2u) < clock(); }
            using namespace std;
            int standard(int n) { return max(n, 1); }""",
        )
        (kernel,) = self.report("a.cu", "--block=32", "--grid=1", status=1)["kernels"]
        self.assertEqual([(finding["id"], finding["line"]) for finding in kernel["findings"]], [("oxide-race", 5)])

    def test_compile_databases(self):
        self.write("my include/size.h", "#define SIZE 4\n")
        self.write("build/includes.rsp", '-I"../my include"')
        self.write("a.cu", NEEDS_FLAGS + SAFE)
        self.write("host.cpp", "not checked")
        commands = [
            "/usr/local/cuda/bin/nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -DFIRST=1,SECOND=2"
            " -std=c++17 -gencode arch=compute_70,code=sm_70 --generate-code=arch=compute_86,code=[compute_86,sm_86]"
            " -Xcompiler -DFIRST=9 --expt-relaxed-constexpr -Werror all-warnings -x cu -c ../a.cu -o a.o",
            "clang++ -I '../my include' -DFIRST=1 -D SECOND=2 -std=c++17 --cuda-gpu-arch=sm_75 --offload-arch=sm_86"
            " -fplugin=elsewhere.so -MD -MF a.d -Werror -c ../a.cu -o a.o",
        ]
        for command in commands:
            entries = [(command, "../a.cu"), ("g++ -c ../host.cpp", "../host.cpp")]
            database = [{"directory": f"{self.folder}/build", "command": line, "file": file} for line, file in entries]
            self.write("build/compile_commands.json", json.dumps(database))
            self.assertEqual(self.verdicts("-p", "build"), {"safe": "proved"})
            self.assertEqual(self.verdicts("a.cu", "-p", "build"), {"safe": "proved"})
            self.assertEqual(self.listing("build"), ["compile_commands.json", "includes.rsp"])

    def test_the_cache_is_never_needed(self):
        self.write("a.cu", SAFE)
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "cache")
        self.assertEqual(self.verdicts("a.cu"), {"safe": "proved"})
        (header,) = self.folder.glob("cache/oxide/*.pch")
        header.write_bytes(header.read_bytes()[:1000])
        self.assertEqual(self.verdicts("a.cu"), {"safe": "proved"})
        self.assertFalse(header.exists())
        self.environment["XDG_CACHE_HOME"] = str(self.folder / "a.cu")
        self.assertEqual(self.verdicts("a.cu"), {"safe": "proved"})

    def test_invalid_source_is_status_2(self):
        self.write("good.cu", PRELUDE + RACE)
        self.write("bad.cu", PRELUDE + "int x = ;\n")
        self.assertEqual(self.report("good.cu", "bad.cu", status=2)["failed"], ["bad.cu"])

    def test_bad_usage_names_the_cause(self):
        self.write("a.cu", PRELUDE + FILL)
        self.write("broken/compile_commands.json", "{}")
        for arguments, cause in (
            ([], "name a file"),
            (["missing.cu"], "missing.cu"),
            (["a.cu", "--block=0"], "--block=0 is not a shape"),
            (["a.cu", "--block=64,32"], "more than the 1024 threads"),
            (["a.cu", "--grid=1,2,3,4"], "--grid=1,2,3,4 is not a shape"),
            (["a.cu", "--format=xml"], "not 'xml'"),
            (["a.cu", "--arch=sm_50"], "'sm_50' is not an architecture"),
            (["a.cu", "--kernel=other"], "no kernel named 'other'"),
            (["a.cu", "--", "--no-such-flag"], "--no-such-flag"),
            (["-p", "nowhere"], "there is no 'nowhere'"),
            (["-p", "broken"], "is not a compile database"),
        ):
            with self.subTest(arguments):
                self.assertIn(cause, self.oxide("check", *arguments, status=2))

    def test_every_diagnostic_has_a_page(self):
        names = [line.split()[0] for line in self.oxide("explain").splitlines()]
        self.assertEqual(len(names), 12)
        for name in names:
            page = self.oxide("explain", name)
            self.assertTrue(page.startswith(f"# {name}\n"))
            self.assertIn(f"// error: {name}", page)
        self.assertEqual(self.oxide("explain", "race"), self.oxide("explain", "[oxide-race]"))
        self.assertIn("no diagnostic '../README'", self.oxide("explain", "../README", status=2))
