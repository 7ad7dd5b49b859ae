"""The live view over a real Slurm: one of 10,000 nodes with jobs that are named in HTML, and a small one."""
import os
import signal
import subprocess
import sys
import time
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
ANSWERED = "document.querySelector('#job[open] #outlook')"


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
            page.wait_for(ANSWERED)
            self.assertIn(MARKUP, page.text("#explanation"))
            self.assertEqual(page.evaluate("document.images.length"), 0)
            self.assertEqual((page.errors, page.outside_requests), ([], []))


class KeptRoom(unittest.TestCase):
    def test_the_dialog_says_for_whom_free_room_is_kept(self):
        Path("/run/kept.conf").write_text(
            "NodeName=n[1-2] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n", encoding="utf-8")
        start_cluster(self, "/run/kept.conf", "cadence.queue_poll_interval=1", 'general.mode="observe"')
        submit = ["sbatch", "--parsable", "--wrap=true", "-t16:00:00", "--mem=1G"]
        run(*submit, "-c8")
        wait_for(lambda: not run("squeue", "-ht", "PENDING"))
        wide = run(*submit, "-N2", "-n2", "-c8").strip()
        small = run(*submit, "-c1", "-t2-0").strip()
        with Daemon(state_dir="/run/sjp") as daemon, Browser() as page:
            wait_for(lambda: daemon.ask("explain", small)["kept_for"] == wide)
            page.open(daemon.url)
            page.wait_for("document.querySelector('#pending button')")
            page.click(f"#pending button[data-job='{small}']")
            page.wait_for("document.querySelector('#facts button')")
            self.assertRegex(page.text("#facts"), rf"Room is kept for\s+job {wide}\b")
            page.click("#placement summary")
            self.assertRegex(page.text("#placement"), rf"The room on n\d is being kept for job {wide}\b")
            self.assertRegex(page.text("#placement table:last-of-type"), rf"n\d\s+8\s.*kept for job {wide}\b")
            self.assertEqual(page.errors, [])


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
        cls.gpu_job = run(*submit, "-p", "gpu", "--gres=gpu:1", "--mem=1G", "-A", "physics").strip()
        cls.neighbour = run(*submit, "-p", "gpu", "-c5", "--mem=1G", "-A", "chemistry").strip()
        run("scontrol", "create", "reservation", "Reservation=course", "Nodes=gpu1", "StartTime=now+2days",
            "Duration=60", "Users=root")
        for _ in range(5):
            run(*submit, "--mem=30G")
        wait_for(lambda: not run("squeue", "-ht", "PENDING"))
        cls.daemon = cls.enterClassContext(Daemon(state_dir="/run/sjp"))
        cls.waiting = [run(*submit, "--mem=20G", f"-N{nodes}").strip() for nodes in [1] * 5 + [2] * 25]
        wait_for(lambda: cls.daemon.ask("status")["cluster"]["waiting_jobs"] == 30)
        cls.page = cls.enterClassContext(Browser())

    def open(self, query=""):
        self.page.resize(1280, 900)
        self.page.call("Page.navigate", url="about:blank")
        self.page.open(self.daemon.url + query)
        self.page.wait_for("document.querySelector('#tiles b')")
        return self.page

    def nodes(self):
        return self.page.evaluate("[...document.querySelectorAll('.node + .node > :first-child')]"
                                  ".map(it => it.firstChild.data)")

    def await_refreshes(self):
        """When the third request goes out, the second one has been drawn."""
        def asked():
            self.page.evaluate("0")
            return sum("api/view" in url for url in self.page.requests)
        before = asked()
        wait_for(lambda: asked() >= before + 3)

    def submit_held(self):
        job = run("sbatch", "--parsable", "--wrap=true", "--hold", "-A", "biology", "--mem=20G").strip()
        self.addCleanup(self.cancel, job)
        wait_for(lambda: self.daemon.sjpctl("explain", job).returncode == 0)
        return job

    def cancel(self, job):
        subprocess.run(["scancel", job], check=False, capture_output=True)
        wait_for(lambda: self.daemon.ask("explain", job)["state"] != "pending")

    def focused_job(self):
        return self.page.evaluate("document.activeElement.dataset.job")

    def test_an_account_has_its_own_share_and_each_list_says_which_filters_it_follows(self):
        page = self.open("?account=physics")
        # Of 48 CPUs, physics holds 1, chemistry 5 and the other jobs 5.
        self.assertRegex(page.text("#tiles"), r"^2%\s+of 48 CPUs held by physics\s+21%\s+held by other jobs")
        self.assertRegex(page.text("#tiles"), r"25%\s+of 4 GPUs held by physics")
        self.assertEqual(self.nodes(), ["gpu1"])
        self.assertIn("None passes", page.text("#pending-note"))
        self.assertRegex(page.text("#reservations-card"), r"(?s)do not follow the filter by account.*course")
        page = self.open("?node=gpu1")
        self.assertIn("None passes", page.text("#pending-note"))
        self.assertIn("course", page.text("#reservations"))
        page = self.open("?node=cpu1")
        self.assertIn("of 30", page.text("#pending-note"))
        self.assertTrue(page.evaluate("document.querySelector('#reservations-card').hidden"))

    def test_a_filter_that_cannot_be_applied_says_why_and_the_page_works(self):
        page = self.open("?user=root&partition=gpu")
        self.assertRegex(page.text("#refused"), "filter by user is not applied.*show_names")
        self.assertEqual((self.nodes(), page.evaluate("location.search")), (["gpu1"], "?partition=gpu"))
        page.set_value("#node", "Cpu[3-1]")
        wait_for(lambda: "runs backwards" in page.text("#refused"))
        page.set_value("#node", "gpu")
        wait_for(lambda: page.text("#refused") == "")
        self.assertEqual(page.errors, [])

    def test_a_frozen_page_can_be_sorted_and_filtered_and_stays_at_its_moment(self):
        job = self.submit_held()
        page = self.open()
        page.click("#freeze")
        wait_for(lambda: "frozen at" in page.text("#alerts"))
        self.cancel(job)
        page.set_value("#sort", "stranded")
        page.set_value("#account", "biology")
        wait_for(lambda: page.text("#pending-note").startswith("1 job"))
        page.click(f"#pending button[data-job='{job}']")
        page.wait_for(ANSWERED)
        self.assertIn("pending", page.text("#explanation"))
        self.assertNotIn("ended", page.text("#explanation"))
        page.press("Escape")
        page.click("#freeze")
        wait_for(lambda: "None passes" in page.text("#pending-note"))

    def test_an_open_dialog_follows_its_job_and_hands_the_focus_back(self):
        job = self.submit_held()
        page = self.open()
        page.set_value("#account", "biology")
        wait_for(lambda: page.text("#pending-note").startswith("1 job"))
        page.click(f"#pending button[data-job='{job}']")
        page.wait_for(ANSWERED)
        self.assertIn("held", page.text("#outlook"))
        page.click("#placement summary")
        run("scontrol", "release", job)
        wait_for(lambda: "memory" in page.text("#outlook"))
        self.assertTrue(page.evaluate("document.querySelector('#placement').open"))
        self.assertNotRegex(page.text("#explanation"), r"no room\s+chosen")
        page.press("Escape")
        wait_for(lambda: self.focused_job() == job)

        page.press("Enter")
        page.wait_for(ANSWERED)
        self.cancel(job)
        wait_for(lambda: "None passes" in page.text("#pending-note"))
        page.press("Escape")
        page.wait_for("document.activeElement.id == 'pending'")

    def test_the_keyboard_reaches_running_jobs(self):
        page = self.open("?partition=gpu")
        page.evaluate("document.querySelector('#sort').focus()")
        page.press("Tab")
        self.assertEqual(self.focused_job(), self.gpu_job)
        page.press("ArrowRight")
        self.await_refreshes()
        page.press("Enter")
        page.wait_for(f"document.querySelector('#job[open] h2')?.innerText == 'Job {self.neighbour}'")
        page.press("Escape")
        wait_for(lambda: self.focused_job() == self.neighbour)

    def test_selected_text_outlasts_refreshes_and_the_page_says_what_that_holds_back(self):
        job = self.submit_held()
        page = self.open("?account=biology")
        page.evaluate("getSelection().selectAllChildren(document.querySelector('#pending tbody tr'))")
        selected = page.evaluate("getSelection().toString()")
        self.cancel(job)
        wait_for(lambda: "None passes" in page.text("#pending-note"))
        self.assertEqual(page.evaluate("getSelection().toString()"), selected)
        self.assertIn(job, selected)
        self.assertFalse(page.evaluate("document.querySelector('#held').hidden"))
        page.evaluate("getSelection().removeAllRanges()")
        page.wait_for("document.querySelector('#held').hidden && !document.querySelector('#pending table')")

    def test_filters_are_in_the_address_and_the_figures_follow_them(self):
        page = self.open("?partition=gpu")
        self.assertEqual(self.nodes(), ["gpu1"])
        self.assertRegex(page.text("#tiles"), r"of 8 CPUs in use[\s\S]*25%\s+of 4 GPUs in use\s+0\s+jobs wait")
        self.assertIn("3 of 4 GPUs", page.text("#nodes"))
        self.assertIn("whole cluster", page.text("#causes-note"))
        page.click("#clear")
        page.wait_for("location.search == '' && document.querySelectorAll('.node').length == 7")
        self.assertRegex(page.text("#causes"), r"No memory\s+30\s")
        self.assertIn("No memory", page.text("#pending tbody tr"))
        page.set_value("#node", "cPU[2-3]")
        wait_for(lambda: self.nodes() == ["Cpu2", "Cpu3"])
        self.assertEqual(page.evaluate("new URLSearchParams(location.search).get('node')"), "cPU[2-3]")

    def test_any_job_is_found_and_begins_with_why_it_waits(self):
        job, last = self.waiting[0], self.waiting[-1]
        wait_for(lambda: "should start on" in self.daemon.ask("explain", job)["outlook"])
        page = self.open()
        # Pinned jobs are listed first, so the newest drops off the list only when its pin has ended.
        page.wait_for("document.querySelector('#pending button') && "
                      f"!document.querySelector(\"#pending button[data-job='{last}']\")")
        for wanted in (last, job):
            page.evaluate("document.querySelector('#job').close()")
            page.set_value("#job-id", wanted)
            page.click("#find button")
            page.wait_for(f"{ANSWERED} && document.querySelector('#job-title').innerText == 'Job {wanted}'")
        self.assertRegex(page.text("#outlook"), r"^It waits because .* memory is not \(it asked for 20G")
        self.assertNotRegex(page.text("#explanation ul"), "released|Cpu|a-node")
        self.assertRegex(page.text("#explanation tbody tr"), "submitted")

    def test_the_dialog_has_the_forecast_of_sjpctl_and_leads_to_the_jobs_ahead(self):
        job = self.waiting[10]
        page = self.open()
        page.click(f"#pending button[data-job='{job}']")
        page.wait_for(ANSWERED)

        def agrees():
            answer = self.daemon.ask("explain", job)
            likely = time.strftime("%-d %b %Y, %H:%M", time.gmtime(answer["likely_start_at"]))
            ahead = ", ".join(other["job"] for other in answer["ahead"])
            shown = " ".join(page.text("#facts").split()).replace("Sept", "Sep")
            return ahead and f"Likely start {likely}" in shown and f"Ahead of it jobs {ahead}" in shown
        wait_for(agrees)
        ahead = page.text("#facts button")
        page.click("#facts button")
        page.wait_for(f"{ANSWERED} && document.querySelector('#job-title').innerText == 'Job {ahead}'")
        page.press("Escape")
        wait_for(lambda: self.focused_job() == job)

    def test_a_narrow_window_cuts_nothing(self):
        page = self.open()
        for width in (1280, 375):
            page.resize(width, 700)
            wait_for(lambda: page.evaluate("[...document.querySelectorAll('.chart')]"
                                           ".every(it => it.scrollWidth <= it.clientWidth)"))
            self.assertEqual(page.cut_off(), [])
        page.click("#pending button")
        page.wait_for(ANSWERED)
        page.click("#placement summary")
        self.assertEqual(page.cut_off(), [])

    def test_when_the_controller_stops_the_warning_stays_in_sight(self):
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
