"""Runs sjpsim for a test, which gets the program's path as its first argument."""
import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop(1)


def attempt(*arguments, **options):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, **options)


def text(*arguments, **options):
    done = attempt(*arguments, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def study(*arguments, **options):
    return json.loads(text(*arguments, "--json", **options))


class Test(unittest.TestCase):
    """Has a folder of its own."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="sjp-test-")))

    def write(self, name, content):
        (self.folder / name).write_text(content)
        return self.folder / name
