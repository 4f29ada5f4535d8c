"""Help, bad usage, and the commands that only report."""

import json
import os
import pty
import re
import subprocess

from support import FILL, OXIDE, PRELUDE, CommandTest

COMMANDS = ["build", "check", "compile", "debug", "doctor", "explain", "inspect", "lsp", "new", "run"]


class Usage(CommandTest):
    def test_every_command_has_help_with_an_example(self):
        self.assertEqual(re.findall(r"^  (\w+)  ", self.oxide("--help"), re.MULTILINE), COMMANDS)
        for command in COMMANDS:
            self.assertRegex(self.oxide(command, "--help"), rf"(?s)Usage: oxide {command}.*Examples:.*oxide {command}")
        self.assertEqual(self.oxide("help", "run"), self.oxide("run", "-h"))
        self.assertRegex(self.oxide("--version"), r"^oxide \d+\.\d+\.\d+ \(Clang 22\.")

    def test_colour_is_for_terminals_only(self):
        self.assertNotIn("\x1b", self.oxide("--help"))
        reader, terminal = pty.openpty()
        subprocess.run([OXIDE, "--help"], stdout=terminal, env={"TERM": "xterm"}, check=True)
        os.close(terminal)
        self.assertIn(b"\x1b[", os.read(reader, 4096))
        os.close(reader)

    def test_bad_usage_names_its_cause(self):
        self.write("k.cu", PRELUDE + FILL)
        self.write("other/k.cu", PRELUDE + FILL)
        self.write("notes.txt", "")
        for arguments, cause in [
            ("", "Usage: oxide COMMAND"),
            ("compyle", "no command 'compyle'"),
            ("compile", "no file was given"),
            ("compile k.cu --fast", "Unknown command line argument '--fast'"),
            ("compile missing.cu", "'missing.cu' does not exist"),
            ("compile other", "'other' is not a file"),
            ("compile k.cu --arch=sm_70", "'sm_70' is not an architecture"),
            ("compile k.cu --name=a-b", "try --name=a_b"),
            ("compile k.cu --name=class", "try --name=class_"),
            ("compile k.cu -o notes.txt", "cannot make the folder 'notes.txt'"),
            ("build k.cu notes.txt", "'notes.txt' is neither a kernel file"),
            ("build k.cu other/k.cu", "would both be the module 'k'"),
            ("build k.cu -o k.cu", "would overwrite its own source"),
            ("build k.cu -o other", "'other' is a folder"),
            ("inspect k.cu --kernel=absent", "no kernel named 'absent'"),
            ("new", "give the project a name"),
            ("new other", "'other' exists already"),
        ]:
            with self.subTest(arguments):
                self.assertIn(cause, self.oxide(*arguments.split(), status=2))
        self.assertEqual(self.listing("."), ["k.cu", "notes.txt", "other"])

    def test_doctor_gives_the_fix(self):
        self.assertRegex(self.oxide("doctor"), r"(?s)ok +Clang +22\..*ok +CUDA Toolkit.*ok +Compiling.*Driver.*GPU")
        report = self.oxide("doctor", status=2, CUDA_PATH=str(self.folder), CUDA_VISIBLE_DEVICES="")
        self.assertRegex(report, r"error +CUDA Toolkit .*ptxas' does not exist\n +fix: .*CUDA_PATH")
        self.assertRegex(report, r"warning +GPU .*CPU executor\n +fix: ")

    def test_a_missing_toolkit_is_named(self):
        self.write("k.cu", PRELUDE + FILL)
        self.assertIn("set CUDA_PATH", self.oxide("compile", "k.cu", status=2, CUDA_PATH=str(self.folder)))

    def test_inspect(self):
        self.write(
            "k.cu",
            PRELUDE
            + FILL
            + """[[oxide::kernel, oxide::block(64)]] void gather(Slice<const int> in, DisjointSlice<int> out, int n) {
                   expects(n > 0);
                   static SharedArray<int, 64> tile;
                   tile[thread::threadIdx_x()] = in[in[n]];
                   thread::sync_threads();
                   [[oxide::unsafe("one block")]] out.get_unchecked_mut(thread::threadIdx_x()) = tile[0];
                 }""",
        )
        fill, gather = self.oxide("inspect", "k.cu").split("\n\n")
        self.assertRegex(fill, r"(?s)fill \(k.cu, sm_90\): proved.*memory +0 bytes.*checks +0 remaining.*regions none")
        for row in [": trusted", "blocks of 64 x 1 x 1", "n > 0", r"registers +[1-9]", "memory +256 bytes",
                    "checks +[1-9]", "line 9: one block"]:  # fmt: skip
            self.assertRegex(gather, row)
        self.assertRegex(self.oxide("inspect", "k.cu", "--ptx", "--arch=80"), r"(?s)\.target sm_80.*\.reqntid 64")

        self.oxide("compile", "k.cu")
        self.assertRegex(self.oxide("inspect", "k.oxide.json", "--kernel=gather"), r"^gather \(k.oxide.json\): trusted")
        self.write("later.json", json.dumps({"format": 99}))
        self.assertIn("has format 99", self.oxide("inspect", "later.json", status=2))
