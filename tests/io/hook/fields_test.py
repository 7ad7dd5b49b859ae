"""fields_test.py SLURM_H: the manual says what the hook makes of each field of this release's job_desc."""
import re
import sys
import unittest
from pathlib import Path

import suite

HEADER = Path(sys.argv.pop(1)).read_text()
ROOT = Path(__file__).resolve().parents[3]
SECTION = (ROOT / "docs/internals/hook.md").read_text().partition("## The fields of a job")[2].partition("\n## ")[0]


def fields_in(text):
    return set(re.findall(r"`(\w+)`", text))


class Fields(unittest.TestCase):
    def test_each_field_has_been_judged(self):
        struct = re.search(r"(?s)typedef struct job_descriptor(.*?)\} job_desc_msg_t", HEADER)[1]
        fields = set(re.findall(r"(\w+)(?:\[\w*\])?;", re.sub(r"(?s)/\*.*?\*/", "", struct)))
        self.assertGreater(len(fields), 100)
        self.assertEqual(fields - fields_in(SECTION), set())

    def test_the_core_reads_those_that_the_manual_says_it_does(self):
        read = set(re.findall(r"FIELD\((\w+)\)", (ROOT / "io/hook/module.cpp").read_text())) - {"name"}
        rows = re.findall(r"(?m)^\| (?:Reads|Declines).*\|(.*)\|$", SECTION)
        self.assertEqual(fields_in(" ".join(rows)), read)


suite.main()
