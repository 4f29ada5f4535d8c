"""What the tests of the oxide command share."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["OXIDE_BUILD"])
OXIDE = BUILD / "bin/oxide"
ROOT = Path(__file__).resolve().parents[2]
PRELUDE = "#include <oxide/device.hpp>\nusing namespace oxide;\n"
FILL = "[[oxide::kernel]] void fill(DisjointSlice<int> out) { if (auto slot = out.get_mut_indexed()) *slot = 7; }\n"
RACE = "[[oxide::kernel]] void race(Slice<unsigned> out) { out[0] = thread::threadIdx_x(); }\n"


class CommandTest(unittest.TestCase):
    """Each test has a folder of its own, and must leave no temporary file behind."""

    def setUp(self):
        top = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="oxide-test-")))
        self.folder = top / "work"
        self.temporary = top / "temporary"
        self.folder.mkdir()
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}

    def tearDown(self):
        self.assertEqual(list(self.temporary.iterdir()), [])

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(errors="surrogateescape"))
        return path

    def read(self, name):
        return (self.folder / name).read_text()

    def listing(self, name):
        return sorted(path.name for path in (self.folder / name).iterdir())

    def copy_program(self, name):
        shutil.copytree(Path(__file__).parent / "programs" / name, self.folder, dirs_exist_ok=True)

    def start(self, *command, **environment):
        return subprocess.Popen(
            command,
            cwd=self.folder,
            env={**self.environment, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )

    def finish(self, process, status=0):
        """Returns all that the process printed."""
        output = process.communicate()[0]
        self.assertEqual(process.returncode, status, f"{process.args}\n{output}")
        return output

    def execute(self, *command, status=0, **environment):
        return self.finish(self.start(*command, **environment), status)

    def oxide(self, *arguments, status=0, **environment):
        return self.execute(OXIDE, *arguments, status=status, **environment)
