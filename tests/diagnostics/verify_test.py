"""Each file in cases/ gets the diagnostics that its comments expect, and no others."""

from clang_support import CASES, PluginTest, device_pass, target_of


class VerifyTest(PluginTest):
    def test_cases(self):
        for case in CASES:
            with self.subTest(case.name):
                self.execute(*device_pass(target_of(case)), "-fsyntax-only", "-Xclang", "-verify", case)
