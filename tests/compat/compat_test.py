"""Each release's stored files open, and what its manual names is there. live_test.py has what needs a Slurm."""
import json
import os
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import manual
import stored
import suite
from sjpd import PROGRAMS


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


class Releases(unittest.TestCase):
    maxDiff = None

    def test_a_journal_a_site_and_settings_open_whole(self):
        for release in stored.releases():
            self.assertEqual(list(stored.losses(recorded(release, "stored"), stored.survey(release))), [], release.name)

    @unittest.skipIf(os.geteuid() != 0, "root")
    def test_a_journal_opens_for_one_who_may_write_neither_it_nor_its_folder(self):
        for release in stored.releases():
            with tempfile.TemporaryDirectory(suffix=" 100%?#") as folder:
                Path(folder).chmod(0o755)
                Path(shutil.copy(release / "sjp.db", folder)).chmod(0o444)
                # The build may lie where that user cannot go.
                sjpctl = shutil.copy(f"{PROGRAMS}/sjpctl", folder)
                for name, command in (("log", ["log", "-n", "0"]), ("report", ["report", "--no-replay"])):
                    read = subprocess.check_output(
                        [sjpctl, *command, "--journal", f"{folder}/sjp.db", *stored.ALL_TIME, "--json"], user=65534)
                    earlier = recorded(release, "stored")["journal"][name]
                    self.assertEqual(list(stored.losses(earlier, json.loads(read))), [], release.name)

    def test_the_settings_in_a_manual_are_taken(self):
        for release in stored.releases():
            for block in recorded(release, "manual")["settings"]:
                self.assertNotEqual(stored.settings_of(block), stored.settings_of(""), block)

    def test_the_flags_fields_and_metrics_that_a_manual_names_remain(self):
        shown = {(topic, name) for release in stored.releases()
                 for topic, names in recorded(release, "manual")["names"].items()
                 for name in names if not stored.REMOVED.search(name)}
        self.assertGreater(len(shown), 100)
        with manual.offered_names() as ask:
            end = time.monotonic() + 20
            while shown and time.monotonic() < end:
                shown -= {(topic, name) for topic, names in ask().items() for name in names}
        self.assertEqual(sorted(shown), [])

    def test_a_loss_is_seen_and_an_addition_is_none(self):
        earlier = {"default": 1, "rows": [1, 2]}
        self.assertEqual(list(stored.losses(earlier, earlier | {"new": 0})), [])
        self.assertEqual(list(stored.losses(earlier, {"rows": [1]})),
                         ["default is gone", "rows had 2 items, and has 1"])
        self.assertEqual(list(stored.losses(earlier, {"default": True, "rows": [1, 3]})),
                         ["default was 1, and is True", "rows: 1 was 2, and is 3"])


suite.main()
