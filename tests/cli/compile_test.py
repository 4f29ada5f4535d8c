"""The files that `oxide compile` writes, and those that it must not leave."""

import json
import os
import signal

import jsonschema
from support import BUILD, FILL, OXIDE, PRELUDE, RACE, ROOT, CommandTest

OUTPUTS = ["k.oxide.hpp", "k.oxide.json", "k.oxide.o"]


class Compile(CommandTest):
    def outputs(self, folder):
        self.assertEqual(self.listing(folder), OUTPUTS)
        return [(self.folder / folder / name).read_bytes() for name in OUTPUTS]

    def test_manifests_follow_the_schema(self):
        schema = json.loads((ROOT / "plugin/manifest/schema.json").read_text())
        self.copy_program("modules")
        self.oxide("compile", "shapes.cu", "-DOFFSET=1")
        for text in self.read("shapes.oxide.json"), (ROOT / "tests/manifest/stored/format-1.json").read_text():
            manifest = json.loads(text)
            jsonschema.validate(manifest, schema)
        kernel = json.loads(self.read("shapes.oxide.json"))["kernels"][0]
        self.assertCountEqual(kernel, schema["$defs"]["kernel"]["properties"])

    def test_the_object_holds_machine_code_and_ptx_for_each_architecture(self):
        self.write("k.cu", PRELUDE + FILL)
        self.assertEqual(
            self.oxide("compile", "k.cu", "--arch=sm_90a", "--arch=75,90a", "--arch=110a", "-o", "a/b"), ""
        )
        code = self.outputs("a/b")[2]
        for architecture in b"sm_75", b"sm_90a", b"sm_110a":
            self.assertEqual(code.count(b".target " + architecture + b"\n"), 1)
        self.assertEqual(code.count(b"\x7fELF"), 1 + 3)

    def test_parallel_builds_give_the_same_bytes(self):
        self.write("k.cu", PRELUDE + "namespace {\n" + FILL + "}\n")
        for build in [self.start(OXIDE, "compile", "k.cu", "--cpu", "-o", folder) for folder in "aaab"]:
            self.finish(build)
        self.assertEqual(self.outputs("a"), self.outputs("b"))

    def test_line_ends_byte_order_marks_and_odd_paths_change_nothing(self):
        text = PRELUDE + "/// Two\n/// lines.\n" + FILL
        self.write("plain/k.cu", text)
        self.oxide("compile", "plain/k.cu", "-o", "a")
        odd = "é 'x' \"y\" $z; #/k.cu"
        self.write(odd, "\ufeff" + text.replace("\n", "\r\n"))
        self.oxide("compile", odd, "-o", "b ü")
        self.assertEqual(self.outputs("a")[:2], self.outputs("b ü")[:2])

    def test_a_module_is_named_after_its_file(self):
        for file, name in ("2d blur.cu", "_2d_blur"), ("größe.cu", "größe"), ("double.cu", "double_"):
            self.write(file, PRELUDE + FILL)
            self.oxide("compile", file)
            self.assertIn(f"namespace {name} {{", self.read(f"{name}.oxide.hpp"))

    def test_comments_and_names_cannot_break_out_of_the_header(self):
        comment = '/** one \\\n\n#error out\r#error out\f ??/\n\n " \x1b \u202e \udcff {0} */\n'
        kernels = """[[oxide::kernel]] void load(int stream, int config, int stream_, int, int module_, int oxide) {}
                     /** two \\ */ [[oxide::kernel]] void größe(Slice<int> é) {}"""
        self.write("k.cu", PRELUDE + comment + kernels)
        self.oxide("compile", "k.cu", "--", "-w")
        self.assertIn("/// two", self.read("k.oxide.hpp"))
        self.assertIn("#error out", json.loads(self.read("k.oxide.json"))["kernels"][0]["doc"])
        self.write("use.cpp", '#include "k.oxide.hpp"\nauto a = &k::Module::load;\nauto b = &k::Module::größe;\n')
        flags = ["-std=c++20", "-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only", f"-I{BUILD}/include"]
        self.execute("g++", *flags, "use.cpp")

    def test_a_failed_build_leaves_no_earlier_output(self):
        for source, status, message in (RACE, 1, "[oxide-race]"), ("int x = ;", 2, "expected expression"):
            self.write("k.cu", PRELUDE + FILL)
            self.oxide("compile", "k.cu", "-o", "out")
            self.write("k.cu", PRELUDE + source)
            output = self.oxide("compile", "k.cu", "-o", "out", "--arch=80,90", "--cpu", status=status)
            self.assertEqual(output.count(message), 1)
            self.assertEqual(self.listing("out"), [])

    def test_an_interrupted_build_leaves_nothing(self):
        self.write("k.cu", PRELUDE + FILL)
        self.oxide("compile", "k.cu", "-o", "out")
        os.mkfifo(self.folder / "pipe.hpp")
        self.write("k.cu", PRELUDE + FILL + '#include "pipe.hpp"\n')
        for interruption in signal.SIGINT, signal.SIGTERM:
            build = self.start(OXIDE, "compile", "k.cu", "-o", "out")
            with (self.folder / "pipe.hpp").open("w"):  # Opens once Clang is reading.
                build.send_signal(interruption)
                self.finish(build, status=130)
            self.assertEqual(self.listing("out"), [])

    def test_an_unchanged_header_keeps_its_time(self):
        self.write("k.cu", PRELUDE + FILL)
        self.oxide("compile", "k.cu")
        header = self.folder / "k.oxide.hpp"
        os.utime(header, (1000, 1000))
        self.write("k.cu", PRELUDE + FILL.replace("7", "8"))
        self.oxide("compile", "k.cu")
        self.assertEqual(header.stat().st_mtime, 1000)
        self.write("k.cu", PRELUDE + FILL.replace("<int>", "<long>"))
        self.oxide("compile", "k.cu")
        self.assertGreater(header.stat().st_mtime, 1000)

    def test_what_one_launcher_cannot_serve_is_refused(self):
        self.write("a.cu", PRELUDE + FILL)
        self.write("b.cu", PRELUDE + FILL)
        self.assertIn("'fill' is defined in both 'a.cu' and 'b.cu'", self.oxide("compile", "a.cu", "b.cu", status=2))
        self.write("c.cu", PRELUDE + FILL + "[[oxide::kernel]] void fill(Slice<int>) {}")
        self.assertIn("would both be the method fill(", self.oxide("compile", "c.cu", status=2))
        self.write("d.cu", PRELUDE + "struct Hidden { int n; };\n[[oxide::kernel]] void k(Hidden) {}")
        self.assertRegex(self.oxide("compile", "d.cu", status=1), r"'Hidden'.*plain header.*\[oxide-signature\]")
        self.write("e.hpp", "struct Varied { char bytes[__CUDA_ARCH__ / 100]; };")
        self.write("e.cu", PRELUDE + '#include "e.hpp"\n[[oxide::kernel]] void k(Varied) {}')
        self.assertIn("laid out differently", self.oxide("compile", "e.cu", "--arch=80,90", status=2))
        self.oxide("compile", "e.cu")
        check = ["g++", "-std=c++20", "-fsyntax-only", f"-I{BUILD}/include", "-D__CUDA_ARCH__=100", "e.oxide.hpp"]
        self.assertIn("Varied must have one layout on host and device", self.execute(*check, status=1))
