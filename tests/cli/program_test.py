"""Whole programs, through `oxide build`, `run` and `debug`."""

import json
import os

from support import BUILD, FILL, PRELUDE, RACE, CommandTest

MODULES_RESULT = "area 12 13, scale 24 26, left 1 1, right 2 2, weigh 20 40, cube 8000 64000\n"


class Programs(CommandTest):
    def test_several_modules_with_types_templates_constants_and_shared_functions(self):
        self.copy_program("modules")
        files = ["main.cpp", "shapes.cu", "filters.cu", "cube.cu"]
        self.assertEqual(self.oxide("build", *files, "-DOFFSET=1", "-o", "bin/my app"), "")
        self.assertEqual(self.execute("bin/my app"), MODULES_RESULT)

    def test_a_module_of_several_files_links_with_gcc(self):
        self.copy_program("modules")
        self.oxide("compile", "shapes.cu", "-DOFFSET=1", "--cpu", "--arch=75")
        self.assertIn("'cube', which none of", self.oxide("compile", "filters.cu", status=2))
        self.oxide("compile", "cube.cu", "filters.cu", "--name=filters", "--cpu", "--arch=75")
        self.assertEqual(json.loads(self.read("filters.oxide.json"))["kernels"][-1]["verdict"], "trusted")
        self.execute("g++", "-std=c++20", "-Wall", "-Wextra", "-Werror", f"-I{BUILD}/include", "-c", "main.cpp")
        link = [
            "g++",
            "main.o",
            "shapes.oxide.o",
            "filters.oxide.o",
            f"-L{BUILD}/lib",
            "-loxide_host",
            "-loxide_manifest",
            *os.getenv("LDFLAGS", "").split(),
        ]
        self.assertEqual(self.execute(*link), "")
        self.assertEqual(self.execute("./a.out"), MODULES_RESULT)

        self.write("shapes.cu", self.read("shapes.cu").replace("scale<int>", "scale<unsigned>"))
        self.oxide("compile", "shapes.cu", "-DOFFSET=1", "--cpu", "--arch=75")
        self.execute(*link)
        self.assertRegex(self.execute("./a.out", status=1), "generated for another build of module .shapes.")

    def test_a_single_source_gets_its_arguments_and_gives_its_status(self):
        self.copy_program("single_source")
        self.assertEqual(self.oxide("run", "main.cu", "--", "5", "--help", status=3), "0 5 10 15 --help\n")
        self.assertEqual(self.listing("."), ["main.cu"])

    def test_plain_kernels_run_beside_checked_ones(self):
        self.copy_program("plain_kernels")
        self.oxide("build", "main.cu")
        self.assertEqual(self.execute("./main"), "10 11 12 ")

    def test_a_failed_build_leaves_no_program(self):
        self.write("app", "an earlier program")
        self.write("k.cu", PRELUDE + RACE)
        self.write("main.cpp", "int main() { return missing; }")
        self.assertIn("[oxide-race]", self.oxide("build", "k.cu", "main.cpp", "-o", "app", status=1))
        self.write("k.cu", PRELUDE + FILL)
        self.assertIn("cannot compile 'main.cpp'", self.oxide("run", "k.cu", "main.cpp", status=2))
        self.assertIn("linking failed", self.oxide("run", "k.cu", status=2))
        self.assertEqual(self.listing("."), ["k.cu", "main.cpp"])

    def test_the_sanitizer_looks_inside_unsafe(self):
        self.copy_program("hidden_race")
        report = self.oxide("run", "--sanitize", "kernels.cu", "main.cpp", status=1)
        self.assertRegex(report, r"(?s)race.*kernels.cu:7.*kernels.cu:7")

    def test_the_debugger_stops_in_a_kernel(self):
        self.copy_program("hidden_race")
        commands = ["break kernels.cu:7 if mine == 6", "run", "print mine + step", "kill", "quit"]
        session = self.oxide("debug", "--cpu", "kernels.cu", "main.cpp", *(f"--ex={command}" for command in commands))
        self.assertRegex(session, r"(?s)Breakpoint 1.*last_wins.*kernels.cu:7.*\$1 = 8\n")
