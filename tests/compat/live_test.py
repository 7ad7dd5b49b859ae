"""On a real Slurm, today's sjpd offers all that each release's did, and carries on with its journal."""
import json
import shutil
import tempfile
import unittest
from pathlib import Path

import stored
import story
import suite
from offer import changed_values
from programs import output


class Releases(unittest.TestCase):
    maxDiff = None

    def test_replies_metrics_routes_logs_and_lua_calls_remain(self):
        today = story.Story().tell()
        for release in stored.releases():
            self.assertEqual(today.lacks((release / "daemon.json").read_text()), [], release.name)

    def test_a_journal_loses_no_entry_when_sjpd_takes_it_over(self):
        for release in stored.releases():
            with tempfile.TemporaryDirectory() as folder:
                journal = shutil.copy(release / "sjp.db", folder)
                Path(folder, "sjp.toml").write_text(f'[general]\nstate_dir = "{folder}/state"\ndatabase = "{journal}"\n'
                                                    'keep_days = 36500\nlog_file = ""\ntext_log = ""\n')
                output("sjpd", "--once", "-c", f"{folder}/sjp.toml")
                log = stored.from_journal(folder, "log", "-n", 0)
            earlier = json.loads((release / "stored.json").read_text())["values"]["journal"]["log"]
            times = {entry["at"] for entry in earlier}
            self.assertGreater(len(log), len(earlier))
            self.assertEqual(list(changed_values(earlier, [entry for entry in log if entry["at"] in times])), [])


story.enter_rig()
suite.main()
