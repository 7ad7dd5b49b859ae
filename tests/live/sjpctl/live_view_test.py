"""The live view over a real Slurm: one of 10,000 nodes with jobs that are named in HTML, and a small one."""
import os
import signal
import subprocess
import sys
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
if not os.path.exists("/run/rig-sandbox"):
    os.environ["SJP_BUILD"] = str(Path(sys.argv[1]).resolve().parent)
    os.execv(HERE.parent / "rig", ["rig", "sandbox", sys.executable, "-B", *sys.argv])

import suite  # noqa: E402
from browser import Browser  # noqa: E402
from sjpd import Daemon, wait_for  # noqa: E402

MARKUP = "<img src=x onerror=alert(1)>"


def run(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True, cwd="/run/rig/work").stdout


def start_cluster(test, machine, *settings):
    test.addClassCleanup(subprocess.run, ["rig", "down"], check=True)
    subprocess.run(["rig", "up", "--cloud", "--hook", "--machine", machine,
                    *(word for setting in settings for word in ("--sjp", setting))], check=True)


class LargeCluster(unittest.TestCase):
    def test_the_view_stays_small_and_names_stay_text(self):
        start_cluster(self, HERE / "large.conf", "general.show_names=true", "pin.max_age=60")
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


class SmallCluster(unittest.TestCase):
    """One cluster and one page serve all these, and the last stops the controller."""

    @classmethod
    def setUpClass(cls):
        long_name = "a-node-with-a-name-that-goes-on-and-on-and-on"
        Path("/run/view.conf").write_text(
            f"GresTypes=gpu\nNodeName=Cpu[1-4],{long_name} CPUs=8 RealMemory=32000\n"
            "NodeName=gpu1 CPUs=8 RealMemory=32000 Gres=gpu:4\n"
            f"PartitionName=main Nodes=Cpu[1-4],{long_name} Default=YES\nPartitionName=gpu Nodes=gpu1\n",
            encoding="utf-8")
        start_cluster(cls, "/run/view.conf", "cadence.queue_poll_interval=1", "pin.max_age=5")
        submit = ["sbatch", "--parsable", "--wrap=true", "-t60"]
        run(*submit, "-p", "gpu", "--gres=gpu:1", "--mem=1G")
        for _ in range(5):
            run(*submit, "--mem=30G")
        wait_for(lambda: not run("squeue", "-ht", "PENDING"))
        cls.daemon = cls.enterClassContext(Daemon(state_dir="/run/sjp"))
        cls.waiting = [run(*submit, "--mem=20G", f"-N{nodes}").strip() for nodes in [1] * 5 + [2] * 25]
        wait_for(lambda: cls.daemon.ask("status")["cluster"]["waiting_jobs"] == 30)
        cls.page = cls.enterClassContext(Browser())

    def open(self, query=""):
        self.page.evaluate("document.body.replaceChildren()")
        self.page.open(self.daemon.url + query)
        self.page.wait_for("document.querySelector('.node + .node')")
        return self.page

    def nodes(self):
        return self.page.evaluate("[...document.querySelectorAll('.node + .node > :first-child')]"
                                  ".map(it => it.firstChild.data)")

    def test_1_filters_are_in_the_address_and_the_figures_follow_them(self):
        page = self.open("?partition=gpu")
        self.assertEqual(self.nodes(), ["gpu1"])
        self.assertRegex(page.text("#tiles"), r"of 8 CPUs in use[\s\S]*25%\s+of 4 GPUs in use\s+0\s+jobs wait")
        self.assertIn("3 of 4 GPUs", page.text("#nodes"))
        self.assertIn("whole cluster", page.text("#causes-note"))
        page.click("#clear")
        page.wait_for("location.search == '' && document.querySelectorAll('.node').length == 7")
        self.assertRegex(page.text("#causes"), r"memory\s+30\s")
        page.set_value("#node", "cPU[2-3]")
        wait_for(lambda: self.nodes() == ["Cpu2", "Cpu3"])
        self.assertEqual(page.evaluate("new URLSearchParams(location.search).get('node')"), "cPU[2-3]")

    def test_2_any_job_is_found_and_begins_with_one_sentence(self):
        job, last = self.waiting[0], self.waiting[-1]
        wait_for(lambda: "should start on" in self.daemon.ask("explain", job)["outlook"])
        page = self.open()
        listed = page.evaluate("[...document.querySelectorAll('#pending button')].map(it => it.innerText)")
        self.assertNotIn(last, listed)
        for wanted in (last, job):
            page.evaluate("document.querySelector('#job').close()")
            page.set_value("#job-id", wanted)
            page.click("#find button")
            page.wait_for(f"document.querySelector('#job[open] h2')?.innerText.startsWith('Job {wanted}')")
        self.assertRegex(page.text("#explanation h2 + p"),
                         r"^It waits because .* memory is not \(it needs 20G\), and it should start on \S+ in ")
        self.assertNotRegex(page.text("#explanation ul"), "released|Cpu|a-node")
        self.assertRegex(page.text("#explanation tbody tr"), "submitted")

    def test_3_a_refresh_keeps_the_focus_and_a_narrow_window_cuts_nothing(self):
        page = self.open()
        page.evaluate("(window.focused = document.querySelector('#pending button')).focus()")
        page.wait_for("!focused.isConnected")
        self.assertTrue(page.evaluate("document.activeElement.dataset.job == focused.dataset.job"))
        for width in (1280, 380):
            page.resize(width, 700)
            cut = page.evaluate("[...document.querySelectorAll('html, .node > :not(.bar), #tiles > *')]"
                                ".filter(it => it.scrollWidth > it.clientWidth).map(it => it.innerText)")
            self.assertEqual(cut, [])

    def test_4_when_the_controller_stops_the_warning_stays_in_sight(self):
        in_sight = ("(it => it.innerText.includes('stale') && it.getBoundingClientRect().top >= 0)"
                    "(document.querySelector('#alerts'))")
        page = self.open()
        page.click("#freeze")
        run("rig", "stop", "slurmctld")
        page.wait_for(in_sight)
        self.daemon.process.send_signal(signal.SIGKILL)
        page.wait_for("document.querySelector('#alerts').innerText.includes('does not answer')")
        page.resize(700, 500)
        page.evaluate("scrollTo(0, 900); dispatchEvent(new Event('resize'))")
        self.assertTrue(page.evaluate(f"scrollY > 500 && {in_sight}"))
        self.assertIn("does not answer", page.text("#alerts"))


suite.main()
