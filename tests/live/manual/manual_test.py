"""Runs the commands of the README, the manual and the man pages as they are written, on a real Slurm.

rollout.md installs things, and has a test of its own. Of ./dev, only the demo is run: the rest would run this again.
"""
import os
import re
import subprocess
import sys
import time
import unittest
from pathlib import Path

import suite

ROOT = Path(__file__).resolve().parents[3]
WORK = Path("/run/rig/work")
if not os.path.exists("/run/rig-sandbox"):
    if os.geteuid() != 0:
        print("SKIPPED: the manual's test needs root")
        sys.exit(77)
    os.environ["SJP_BUILD"] = str(Path(sys.argv[1]).resolve())
    os.execv(ROOT / "tests/live/rig", ["rig", "run", "--dbd", "--sjpd", "enforce", "--set", "FirstJobId=4711",
                                       "--set", "JobAcctGatherType=jobacct_gather/linux",
                                       "--set", "JobAcctGatherFrequency=1", "--sjp", "cadence.queue_poll_interval=1",
                                       sys.executable, "-B", *sys.argv])
sys.argv.pop(1)
DOCS = ROOT / "docs"
PAGES = {os.path.relpath(path, DOCS): path.read_text()
         for path in [ROOT / "README.md", *sorted(DOCS.glob("*.md")), *sorted(DOCS.glob("internals/*.md"))]}


def shell(script):
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=WORK, text=True, capture_output=True,
                          timeout=400, check=False)


def wait_for(script):
    end = time.monotonic() + 180
    while (done := shell(script)).returncode != 0:
        assert time.monotonic() < end, done
        time.sleep(0.5)


class Manual(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        (WORK / "build").symlink_to(os.environ["SJP_BUILD"])
        (WORK / "dev").write_text(f'#!/bin/sh\n[ "$1" = demo ] && exec {ROOT}/dev demo >demo.txt\n'
                                  f'test -f {ROOT}/scripts/dev/$1\n')
        (WORK / "dev").chmod(0o755)
        wait_for("sbatch --hold --mem=100 --wrap true")
        wait_for("rig as alice sbatch --array=1-36 --mem=100 -t5 -o /dev/null --wrap 'sleep 2'")
        wait_for("test $(sacct -aXn -S now-1hour -E now -s CD | wc -l) = 36 && sjpctl explain 4711")
        wait_for("sjpsim capture site --since 1h")

    def check(self, where, script):
        with self.subTest(f"{where}: {script}"):
            done = shell(script)
            self.assertEqual(done.returncode, 0, done.stderr)

    def test_each_block_of_commands(self):
        blocks = [(name, block) for name, page in PAGES.items() if name != "rollout.md"
                  for block in re.findall(r"(?s)```sh\n(.*?)```", page)]
        self.assertGreater(len(blocks), 20)
        for name, block in blocks:
            self.check(name, block)
        self.assertIn("Let each job list every partition that is big enough. It might save",
                      (WORK / "demo.txt").read_text())

    def test_each_command_within_a_sentence(self):
        for name, page in PAGES.items():
            for command in re.findall(r"`(sjpsim (?:\w+ )?--(?:site site|workload) [^`]*|\./dev [a-z]+)", page):
                self.check(name, command if command != "./dev demo" else "true")

    def test_each_example_of_a_key(self):
        table = re.search(r"(?s)\| Kind of key.*?\n\n", PAGES["simulation.md"])[0]
        examples = re.findall(r"`([^`]+=[^`]+)`", table)
        self.assertGreater(len(examples), 10)
        for example in examples:
            self.check("simulation.md", f"sjpsim --site site --set '{example}'")

    def test_the_examples_of_the_man_pages(self):
        for page in ("sjpsim.1", "sjpctl.1"):
            source = (ROOT / f"docs/man/{page}.scd").read_text()
            self.check(page, re.search(r"(?s)# EXAMPLES\s+```\n(.*?)```", source)[1])

    def test_each_link_leads_somewhere(self):
        for name, page in PAGES.items():
            for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page):
                with self.subTest(f"{name}: {target}#{anchor}"):
                    source = (DOCS / name).resolve()
                    path = source.parent / target if target else source
                    self.assertTrue(path.exists())
                    if anchor:
                        headings = re.findall(r"(?m)^#+ (.*)", path.read_text())
                        anchors = [re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in headings]
                        self.assertIn(anchor, anchors)


suite.main()
