"""sjpd --demo, as sjpctl and a browser see it."""
import json
import os
import shlex
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

import suite
from browser import Browser
from sjpd import Daemon, attempt, demo_that_changed_a_job, wait_for


class Usage(unittest.TestCase):
    def refused(self, status, cause, *command):
        done = attempt(*command)
        self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (status, "", 1), done)
        self.assertIn(cause, done.stderr)

    def test_wrong_usage_is_one_line_and_status_2(self):
        self.refused(2, "not a mode", "sjpd", "--mode", "fast")
        self.refused(2, "--demo", "sjpd", "--speed", "5")
        self.refused(2, "HOST:PORT", "sjpd", "--listen", "nowhere")
        self.refused(2, "nearest is explain", "sjpctl", "explian")
        self.refused(2, "JOB", "sjpctl", "explain")
        self.refused(2, "name a command", "sjpctl")

    def test_a_failure_is_one_line_and_status_1(self):
        with tempfile.TemporaryDirectory() as folder:
            self.refused(1, f"{folder}/none", "sjpd", "-c", f"{folder}/none", "--check-config")
            self.refused(1, "not running", "sjpctl", "--state-dir", folder, "status")
            self.refused(1, "cannot read the journal", "sjpctl", "log", "--journal", f"{folder}/none")

    def test_the_printed_settings_are_those_in_force_and_read_back(self):
        with tempfile.NamedTemporaryFile("w+") as file:
            file.write(attempt("sjpd", "-c", file.name, "--mode", "advise", "--print-config").stdout)
            file.flush()
            self.assertIn('mode = "advise"', attempt("sjpd", "-c", file.name, "--print-config").stdout)

    def test_set_changes_the_shipped_file_and_prints_the_way_back(self):
        with tempfile.TemporaryDirectory() as folder:
            file = shutil.copy(Path(__file__).resolve().parents[3] / "conf/sjp.toml", folder)
            as_shipped = attempt("sjpd", "-c", file, "--print-config").stdout
            sjpctl = ["sjpctl", "-c", file, "--state-dir", folder]
            done = attempt(*sjpctl, "set", "general.mode=enforce", "policy.only_accounts=r&d,x", "--json")
            changed = set(attempt("sjpd", "-c", file, "--print-config").stdout.splitlines())
            self.assertEqual(changed - set(as_shipped.splitlines()),
                             {'mode = "enforce"', 'only_accounts = ["r&d", "x"]'})
            self.refused(2, "nearest is limits.mode", *sjpctl, "set", "pin.enabled=false", "limits.mod=flex")
            attempt(*sjpctl, *shlex.split(json.loads(done.stdout)["way_back"])[1:])
            self.assertEqual(attempt("sjpd", "-c", file, "--print-config").stdout, as_shipped)


class Demo(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.daemon = cls.enterClassContext(Daemon("--demo", "--speed", "200"))

    def test_every_command_that_reads_has_all_three_formats(self):
        job = next(row["job"] for row in self.daemon.ask("log") if row["job"])
        for command in ("status", "nodes", "table", "pins", "stats", "log", "report", "doctor", "forecast",
                        f"explain {job}", "place -c 2 --mem=8G",
                        f"fit --journal {self.daemon.state_dir}/demo.db"):
            with self.subTest(command):
                self.assertNotIn("\x1b", self.daemon.text(*command.split()))
                self.daemon.ask(*command.split())
                lines = self.daemon.text(*command.split(), "--parsable2").splitlines()
                self.assertEqual({line.count("|") for line in lines}, {lines[0].count("|")})
                self.assertIn("|", lines[0])

    def test_the_actors_place_and_change_jobs(self):
        with demo_that_changed_a_job() as daemon:
            self.assertGreater(daemon.ask("report")["figures"]["jobs_started"], 100)

    def test_the_dialog_names_the_node_of_a_pinned_job(self):
        with demo_that_changed_a_job() as daemon, Browser() as page:
            page.open(daemon.url)
            # Pinned jobs come first. Freezing keeps this one pinned.
            page.wait_for("document.querySelector('#pending').textContent.includes('Pinned to')"
                          " && !document.querySelector('#freeze').click()")
            node = page.text("#pending td[data-heading='Pinned to']")
            page.click("#pending button")
            page.wait_for("document.querySelector('#job[open] #outlook')")
            self.assertIn(f"pinned to {node}.", page.text("#outlook"))
            self.assertEqual(page.errors, [])

    def test_place_reads_a_script_under_its_flags(self):
        with tempfile.NamedTemporaryFile("w") as script:
            script.write('#!/bin/sh\n#SBATCH -c 3 --mem=6G # why\n#SBATCH --job-name="a b"\ntrue\n#SBATCH -N9\n')
            script.flush()
            decision = self.daemon.ask("place", "--mem=9G", script.name, "--its-own-flag")
        self.assertEqual((decision["cpus"], decision["mem_mb"]), (3, 9216))

    def test_one_daemon_to_a_folder(self):
        second = attempt("sjpd", "--demo", "--state-dir", self.daemon.state_dir)
        self.assertIn("another sjpd", second.stderr)
        self.assertTrue(self.daemon.ask("log"))

    def test_the_live_view_can_be_clicked_through(self):
        with Browser() as page:
            page.open(self.daemon.url)
            page.wait_for("document.querySelector('.bar .job') && Chart.getChart('cpu-trend')")
            self.assertGreater(page.evaluate("Chart.getChart('cpu-trend').data.datasets[0].data.length"), 200)
            page.click("#freeze")
            page.set_value("#partition", "fat1")
            page.wait_for("[...document.querySelectorAll('.node small')].every(it => it.innerText == 'fat1')")
            page.set_theme("dark")
            shown = "[...document.querySelectorAll('.node + .node')].map(it => it.innerText)"
            page.set_value("#partition", "")
            page.wait_for(f"{shown}.length == 15")
            in_order = page.evaluate(shown)
            page.set_value("#sort", "stranded")
            frozen_at = self.daemon.ask("status")["now_at"]
            wait_for(lambda: self.daemon.ask("status")["now_at"] > frozen_at + 600)
            self.assertCountEqual(page.evaluate(shown), in_order)
            page.click(".bar .job")
            page.wait_for("document.querySelector('#job[open] #outlook')")
            self.assertIn("CPU", page.text("#explanation"))
            page.click("#close")
            self.assertEqual((page.errors, page.outside_requests), ([], []))

            page.click("#freeze")
            self.daemon.process.send_signal(signal.SIGSTOP)
            self.addCleanup(self.daemon.process.send_signal, signal.SIGCONT)
            page.wait_for("document.querySelector('#alerts').innerText.includes('stale')")


class Service(unittest.TestCase):
    def test_it_speaks_to_systemd_and_reloads_on_sighup(self):
        with tempfile.NamedTemporaryFile("w") as file, Daemon("--demo", "-c", file.name) as daemon:
            daemon.await_notice("WATCHDOG=1")
            file.write("general.mode = 'advise'\n")
            file.flush()
            daemon.process.send_signal(signal.SIGHUP)
            daemon.await_notice("READY=1")
            self.assertEqual(daemon.ask("status")["mode"], "advise")
            self.assertEqual(json.loads(daemon.get("api/view"))["choices"]["user"], [])

            file.write("general.mod = 1\n")
            file.flush()
            daemon.process.send_signal(signal.SIGHUP)
            daemon.await_notice("the old settings stay")
            self.assertRegex(daemon.text("status"), r"Mode +advise[\s\S]*Problem +settings")

            daemon.process.terminate()
            self.assertEqual(daemon.process.wait(60), 0)
            self.assertFalse(os.path.exists(f"{daemon.state_dir}/sjpd.sock"))


suite.main()
