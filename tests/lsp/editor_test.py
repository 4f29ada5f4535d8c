"""`oxide lsp`, through real sessions."""

import json
import random
import re
import shutil
import subprocess

from clang_support import CASES, PluginTest, device_pass, target_of
from client import Client
from mutants import SOURCES, mutants
from support import BUILD, FILL, OXIDE, PRELUDE, RACE, ROOT

PLAIN_RACE = "__global__ void plain(unsigned* out) { *out = threadIdx.x; }\n"
SHIFT = """[[oxide::kernel, oxide::block(64)]] void shift(Slice<float> data) {
  const auto i = thread::index_1d().get();
  const float next = data[i + 1];
  data[i] = next;
}
"""


def codes(diagnostics):
    return [diagnostic.get("code") for diagnostic in diagnostics]


class EditorTest(PluginTest):
    client = None

    def connect(self, *flags, oxide=OXIDE):
        self.client = Client([oxide, "lsp", *flags], self.folder, self.environment)
        self.file = self.folder / "kernels.cu"
        return self.client

    def tearDown(self):
        if self.client:
            self.assertEqual(self.client.close(), 0)
        super().tearDown()

    def database(self, *entries):
        listed = [{"directory": str(self.folder), "file": str(file), "command": line} for file, line in entries]
        self.write("build/compile_commands.json", json.dumps(listed))

    def test_the_editor_agrees_with_the_compiler(self):
        self.database(*((case, f"clang++ -nocudainc --cuda-gpu-arch={target_of(case)} {case}") for case in CASES))
        client = self.connect("--compile-commands-dir=build", "--background-index=false")
        for case in CASES:
            with self.subTest(case.name):
                command = [*device_pass(target_of(case)), "-fsyntax-only", case]
                printed = subprocess.run(command, capture_output=True, text=True, check=False).stderr
                expected = re.findall(r":(\d+):\d+: error: .*\[(oxide-[a-z-]+)\]$", printed, re.MULTILINE)
                shown = [d for d in client.open(case, case.read_text()) if d.get("source") == "oxide"]
                self.assertTrue(expected)
                self.assertCountEqual([(str(d["range"]["start"]["line"] + 1), d["code"]) for d in shown], expected)

    def test_a_race_comes_and_goes_in_unsaved_text(self):
        client = self.connect()
        self.assertEqual(client.open(self.file, PRELUDE + FILL), [])
        (race,) = client.change(self.file, PRELUDE + SHIFT)
        self.assertEqual((race["code"], race["severity"]), ("oxide-race", 1))
        lines = {related["location"]["range"]["start"]["line"] for related in race["relatedInformation"]}
        self.assertEqual(lines, {4, 5})
        self.assertEqual(client.change(self.file, PRELUDE + SHIFT.replace("i + 1", "i")), [])

    def test_half_typed_code(self):
        client = self.connect()
        client.open(self.file, PRELUDE + RACE)
        for end in range(10, len(SHIFT) - 2, 7):
            shown = codes(client.change(self.file, PRELUDE + RACE + SHIFT[:end]))
            self.assertEqual([code for code in shown if str(code).startswith("oxide-")], ["oxide-race"], SHIFT[:end])

    def test_broken_sources_never_crash_clangd(self):
        client = self.connect("--arch=sm_90a", "--background-index=false")
        chance = random.Random(2)
        for source in SOURCES:
            client.open(source, source.read_text())
            for mutant in mutants(source, chance):
                client.change(source, mutant)
            client.send(method="textDocument/didClose", params={"textDocument": {"uri": source.as_uri()}})
        self.assertEqual(codes(client.open(self.file, PRELUDE + RACE)), ["oxide-race"])

    def test_helpers_in_headers(self):
        helper = "template <class T> [[oxide::device]] void set(Slice<T> out, size_t i) { out[i] = i; }\n"
        header = self.write("helpers.cuh", "#pragma once\n" + PRELUDE + helper)
        kernel = '#include "helpers.cuh"\n[[oxide::kernel]] void k(Slice<int> out) {\n  set(out, INDEX);\n}\n'
        client = self.connect()
        self.assertEqual(client.open(self.file, kernel.replace("INDEX", "thread::index_1d().get()")), [])
        (race,) = client.change(self.file, kernel.replace("INDEX", "thread::threadIdx_x() / 2"))
        self.assertEqual((race["code"], race["range"]["start"]["line"]), ("oxide-race", 2))
        self.assertEqual(client.open(header, header.read_text()), [])

    def test_quick_fix(self):
        client = self.connect()
        (fault,) = client.open(self.file, PRELUDE + "[[oxide::kernel]] void k() { SharedArray<int, 4> tile; }")
        document = {"uri": self.file.as_uri()}
        context = {"diagnostics": [fault]}
        actions = client.request(
            "textDocument/codeAction", textDocument=document, range=fault["range"], context=context
        )
        (fix,) = (action for action in actions if action["kind"] == "quickfix")
        (edit,) = fix["edit"]["changes"][self.file.as_uri()]
        self.assertEqual((edit["newText"], edit["range"]["start"]), ("static ", {"line": 2, "character": 29}))

    def test_completion_and_navigation_stay(self):
        client = self.connect()
        client.open(self.file, PRELUDE + FILL)
        position = {"line": 2, "character": FILL.index("get_mut")}
        place = {"textDocument": {"uri": self.file.as_uri()}, "position": position}
        self.assertIn(
            "len", [item["filterText"] for item in client.request("textDocument/completion", **place)["items"]]
        )
        self.assertTrue(client.request("textDocument/definition", **place)[0]["uri"].endswith("slice.hpp"))

    def test_a_lone_file_takes_the_servers_target(self):
        source = PRELUDE + "[[oxide::kernel]] void k() { cluster::cluster_sync(); }"
        self.assertEqual(codes(self.connect("--arch=sm_80").open(self.file, source)), ["oxide-arch"])

    def test_plain_kernels_are_checked_if_the_build_does(self):
        other = self.folder / "other.cu"
        self.database((other, f"clang++ -fplugin=liboxide.so -fplugin-arg-oxide-check-cuda -c {other}"))
        client = self.connect()
        self.assertEqual(client.open(self.file, PLAIN_RACE), [])
        self.assertEqual(codes(client.open(other, PLAIN_RACE)), ["oxide-race"])

    def test_a_new_project_shows_nothing_before_it_is_built(self):
        self.oxide("new", "my project")
        project = self.folder / "my project"
        client = self.connect()
        for name in ("kernels.cu", "main.cpp"):
            self.assertEqual(client.open(project / name, (project / name).read_text()), [], name)

    def test_a_cmake_project(self):
        shutil.copytree(ROOT / "samples/vecadd", self.folder, dirs_exist_ok=True)
        self.write("main.cpp", '#include "kernels.oxide.hpp"\nint main() { kernels::load(oxide::Context::cpu()); }')
        self.write(
            "CMakeLists.txt",
            """cmake_minimum_required(VERSION 3.25)
            project(example CXX)
            find_package(oxide REQUIRED)
            oxide_add_module(kernels SOURCES kernels.cu ARCHITECTURES 80)
            target_compile_definitions(kernels PRIVATE FROM_CMAKE=1)
            add_executable(app main.cpp)
            target_link_libraries(app PRIVATE kernels)""",
        )
        self.execute("cmake", "-B", "build", f"-DCMAKE_PREFIX_PATH={BUILD}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        client = self.connect("--background-index=false")
        source = PRELUDE + "static_assert(FROM_CMAKE && __CUDA_ARCH__ == 800);\n"
        self.assertEqual(client.open(self.file, source + FILL), [])
        self.assertEqual(codes(client.change(self.file, source + RACE)), ["oxide-race"])
        self.assertEqual(client.open(self.folder / "main.cpp", self.read("main.cpp")), [])

    def test_a_prefix_with_a_space(self):
        prefix = self.folder / "my tools"
        (prefix / "bin").mkdir(parents=True)
        shutil.copy(OXIDE, prefix / "bin")
        for part in ("lib", "include"):
            (prefix / part).symlink_to(BUILD / part)
        self.assertEqual(
            codes(self.connect(oxide=prefix / "bin/oxide").open(self.file, PRELUDE + RACE)), ["oxide-race"]
        )
