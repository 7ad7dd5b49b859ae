"""The committed files that ./dev docs writes are as it would write them now."""
import subprocess
import sys
import unittest
from pathlib import Path

import suite

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = sys.argv.pop(1)


class Generated(unittest.TestCase):
    def test_neither_is_stale(self):
        for what, path in (("example", "conf/sjp.toml"), ("manual", "docs/settings.md")):
            committed = (ROOT / path).read_text()
            fresh = subprocess.check_output([PROGRAM, what], input=committed, text=True)
            self.assertEqual(committed, fresh, f"{path} is stale: run ./dev docs")

    def test_a_page_without_its_markers_is_refused(self):
        done = subprocess.run([PROGRAM, "manual"], input="# Settings\n", capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("generated from settings.hpp", done.stderr)


suite.main()
