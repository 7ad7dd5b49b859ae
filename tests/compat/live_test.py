"""On a real Slurm, the commands and scripts of each release's manual work, and sjpd carries on with its journal."""
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import manual
import stored
import story
import suite
from sjpd import Daemon, attempt, wait_for

WORK = Path("/run/rig/work")


def shown(kind):
    return dict.fromkeys(block for release in stored.releases()
                         for block in json.loads((release / "manual.json").read_text())[kind])


class Releases(unittest.TestCase):
    maxDiff = None

    def test_a_journal_loses_no_entry_when_sjpd_takes_it_over(self):
        for release in stored.releases():
            with tempfile.TemporaryDirectory() as folder:
                journal = shutil.copy(release / "sjp.db", folder)
                Path(folder, "sjp.toml").write_text(f'[general]\nstate_dir = "{folder}/state"\ndatabase = "{journal}"\n'
                                                    'keep_days = 36500\nlog_file = ""\ntext_log = ""\n')
                stored.output("sjpd", "--once", "-c", f"{folder}/sjp.toml")
                log = stored.from_journal(folder, "log", "-n", 0)
            earlier = json.loads((release / "stored.json").read_text())["journal"]["log"]
            times = {entry["at"] for entry in earlier}
            self.assertGreater(len(log), len(earlier))
            self.assertEqual(list(stored.losses(earlier, [entry for entry in log if entry["at"] in times])), [])

    def test_the_commands_that_only_an_earlier_manual_shows(self):
        """tests/live/manual runs today's."""
        today = manual.blocks_in(manual.pages_of(story.HERE.parents[1]), "sh")
        (WORK / "build").symlink_to(os.environ["SJP_BUILD"])
        story.slurm("rig as alice sbatch --array=1-36 --mem=100 -t5 -o /dev/null --wrap", "sleep 2")
        with Daemon(state_dir="/run/sjp"):
            wait_for(lambda: len(story.slurm("sacct -aXn -S now-1hour -E now -s CD").splitlines()) == 36)
            wait_for(lambda: attempt("sjpsim", "capture", "site", "--since", "1h", cwd=WORK).returncode == 0)
            job = story.submit("--hold --mem=100")
            wait_for(lambda: attempt("sjpctl", "explain", job).returncode == 0)
            for block in (block for block in shown("commands") if block not in today):
                with self.subTest(block):
                    here = block.replace("4711", job).replace("-p short", "-p slim")
                    done = subprocess.run(["bash", "-eo", "pipefail", "-c", here], cwd=WORK,
                                          text=True, capture_output=True, timeout=400, check=False)
                    self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_submit_script_of_a_manual_has_jobs_placed(self):
        script = Path("/run/rig/job_submit.lua")
        self.assertTrue(shown("scripts"))
        with Daemon(state_dir="/run/sjp"):
            for number, text in enumerate(shown("scripts"), 1):
                script.write_text(re.sub(r'"/usr/\S*/sjp.lua"', '"/run/rig/hook/sjp.lua"', text)
                                  + f'slurm.log_info("script {number} is loaded")\n')
                # slurmctld loads it again when its time differs.
                os.utime(script, (time.time() + number,) * 2)
                job = story.submit("--hold --mem=100G -p slim,fat")
                self.assertIn(f"script {number} is loaded", Path("/run/rig/log/slurmctld.log").read_text())
                self.assertIn("sjp:placed=fat", story.field(job, "admin_comment"))


story.enter_rig()
suite.main()
