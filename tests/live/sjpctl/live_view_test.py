"""The live view over a real Slurm of 10,000 nodes, with jobs that are named in HTML."""
import os
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
if not os.path.exists("/run/rig-sandbox"):
    os.environ["SJP_BUILD"] = str(Path(sys.argv[1]).resolve().parent)
    os.execv(HERE.parent / "rig", ["rig", "run", "--cloud", "--hook", "--machine", HERE / "large.conf",
                                   "--sjp", "general.show_names=true", "--sjp", "pin.max_age=60",
                                   sys.executable, "-B", *sys.argv])

import suite  # noqa: E402
from browser import Browser  # noqa: E402
from sjpd import Daemon, wait_for  # noqa: E402

MARKUP = "<img src=x onerror=alert(1)>"


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd="/run/rig/work").stdout


class LargeCluster(unittest.TestCase):
    def test_the_view_stays_small_and_names_stay_text(self):
        named = ["sbatch", "--parsable", "--wrap=true", "-J", MARKUP, "-A", MARKUP]
        run(*named, "-w", "c7777", "-c2", "--mem=250G")
        held = run(*named, "--hold").strip()
        run("scontrol", "update", "NodeName=c2", "State=DRAIN", "Reason=test")
        run("scontrol", "create", "reservation", "Reservation=course", "Nodes=c3", "StartTime=now",
            "Duration=60", "Users=root")

        with Daemon(state_dir="/run/sjp") as daemon, Browser() as page:
            wait_for(lambda: daemon.ask("status")["cluster"]["running_jobs"] == 1)
            page.open(daemon.url)
            page.wait_for("document.querySelector('.node + .node')?.innerText.startsWith('c7777')")
            self.assertTrue(page.evaluate("document.querySelector('.node .stranded').offsetWidth > 100"))
            page.set_value("#sort", "")
            page.wait_for("document.querySelector('.node + .node').innerText.startsWith('c1main')")
            self.assertEqual(page.evaluate("document.querySelectorAll('.node .down, .node .withheld').length"), 4)
            self.assertIn("course", page.text("#reservations"))
            self.assertLess(page.evaluate("document.querySelectorAll('*').length"), 1000)
            page.click("#freeze")
            page.click("#map")
            page.wait_for("!document.querySelector('#range').innerText.startsWith('Nodes 1 to')")

            page.set_value("#account", MARKUP)
            page.wait_for("document.querySelectorAll('.node').length == 2")
            self.assertIn(MARKUP, page.text("#pending"))
            page.click(f"#pending [data-job='{held}']")
            page.wait_for("document.querySelector('#job').open")
            self.assertIn(MARKUP, page.text("#explanation"))
            self.assertEqual(page.evaluate("document.images.length"), 0)
            self.assertEqual((page.errors, page.outside_requests), ([], []))


suite.main()
