"""The installed product, used from outside the checkout."""

import json
import os

from support import BUILD, FILL, PRELUDE, ROOT, CommandTest

STARTER_RESULT = "2 * x + y = 12 24 36 48, on "


class Installed(CommandTest):
    def install_and_move(self):
        self.execute("cmake", "--install", BUILD, "--prefix", "first place")
        return (self.folder / "first place").rename(self.folder / "moved é")

    def test_a_new_project_builds_with_cmake_and_follows_its_headers(self):
        prefix = self.install_and_move()
        for path in prefix.rglob("*"):
            self.assertFalse(path.is_symlink(), path)
        self.execute(prefix / "bin/oxide", "new", "my app")
        self.assertEqual(json.loads(self.read("my app/.vscode/settings.json"))["clangd.path"], f"{prefix}/bin/oxide")
        self.write("my app/sign.hpp", "constexpr int kSign = 1;\n")
        self.write(
            "my app/kernels.cu",
            '#include "sign.hpp"\n' + self.read("my app/kernels.cu").replace("+= a", "+= kSign * a"),
        )

        generators = {"ninja": "Ninja", "make": "Unix Makefiles"}
        for folder, generator in generators.items():
            self.execute("cmake", "-S", "my app", "-B", folder, "-G", generator, CXX="g++")
            self.execute("cmake", "--build", folder)
            self.assertIn(STARTER_RESULT, self.execute(f"{folder}/my_app"))
            self.assertNotIn("Checking", self.execute("cmake", "--build", folder))
        commands = {entry["file"]: entry["command"] for entry in json.loads(self.read("ninja/compile_commands.json"))}
        self.assertIn("--cuda-gpu-arch=sm_90", commands[str(self.folder / "my app/kernels.cu")])
        self.assertIn("proved", self.execute(prefix / "bin/oxide", "check", "my app/kernels.cu", "-p", "ninja"))

        self.write("my app/sign.hpp", "constexpr int kSign = -1;\n")
        for folder in generators:
            self.assertNotIn("main.cpp", self.execute("cmake", "--build", folder))
            self.assertIn("= 8 16 24 32", self.execute(f"{folder}/my_app"))

    def test_the_plugin_works_alone(self):
        prefix = self.install_and_move()
        self.write("k.cu", PRELUDE + FILL)
        flags = ["-std=c++20", "--cuda-gpu-arch=sm_90", "-nocudainc", "-nocudalib", "-fsyntax-only"]
        plugin = [f"-fplugin={prefix}/lib/liboxide.so", f"-I{prefix}/include", "-fplugin-arg-oxide-manifest=k.json"]
        self.execute("clang++-22", *flags, *plugin, "k.cu")
        self.assertEqual(json.loads(self.read("k.json"))["kernels"][0]["verdict"], "proved")

    def test_the_packages_hold_a_working_tree(self):
        self.execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", ".")
        [package] = self.folder.glob("oxide_*.deb")
        [archive] = self.folder.glob("oxide-*.tar.gz")
        self.assertRegex(self.execute("dpkg-deb", "--field", package, "Depends"), "clang-22.*libclang-cpp22.*libz3")
        self.execute("dpkg-deb", "--extract", package, "deb")
        (self.folder / "tar").mkdir()
        self.execute("tar", "-xf", archive, "-C", "tar", "--strip-components=1")
        self.assertIn("# oxide-race", self.execute("tar/bin/oxide", "explain", "oxide-race"))
        self.execute("tar/bin/oxide", "doctor")
        self.execute("deb/usr/bin/oxide", "new", "hello")
        self.assertIn(STARTER_RESULT, self.execute("deb/usr/bin/oxide", "run", "hello/kernels.cu", "hello/main.cpp"))

    def test_fetch_content(self):
        """Building takes as long as building oxide, so by default this only plans the build."""
        self.oxide("new", ".")
        source = f'GIT_REPOSITORY "{ROOT}" GIT_TAG HEAD' if os.getenv("OXIDE_SLOW_TESTS") else f'SOURCE_DIR "{ROOT}"'
        fetch = f"include(FetchContent)\nFetchContent_Declare(oxide {source} OVERRIDE_FIND_PACKAGE)\nfind_package("
        self.write("CMakeLists.txt", self.read("CMakeLists.txt").replace("find_package(", fetch))
        self.execute("cmake", "-S", ".", "-B", "build", "-G", "Ninja")
        plan = self.execute("ninja", "-C", "build", "-t", "commands", "all")
        self.assertRegex(plan, r"bin/oxide compile .*kernels.cu")
        self.assertNotIn(f"{ROOT}/tests", plan)
        if os.getenv("OXIDE_SLOW_TESTS"):
            self.execute("cmake", "--build", "build")
            self.assertIn(STARTER_RESULT, self.execute("build/work"))
