"""sjpsim on the public traces beside the checkout, against independent tools and published figures."""
import csv
import json
import subprocess
import sys
import unittest
from pathlib import Path

import suite
from sjpsim import Test, study, text

SHARED = Path(__file__).resolve().parents[4] / "shared"
TRACES = SHARED / "data/traces"


def tool(name, *arguments):
    done = subprocess.run([sys.executable, SHARED / "tools" / name, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


@unittest.skipUnless(TRACES.is_dir(), "../shared/data/traces")
class PublicData(Test):
    def run_and_audit(self, site, conf, *arguments):
        jobs = self.folder / "jobs.csv"
        result = study("--site", site, "--slurm-conf", conf, *arguments, "--jobs-out", jobs)
        audit = json.loads(tool("check-schedule", jobs, site / "trace.sacct", conf))
        (run,) = result["runs"]
        self.assertEqual((run["jobs"], run["makespan_s"]), (audit["jobs"], audit["makespan_s"]))
        self.assertAlmostEqual(run["mean_wait_s"], audit["mean_wait_s"], places=3)
        return result, jobs.read_bytes()

    def test_easy_gives_the_textbook_starts_and_the_published_slowdown(self):
        for name, processors, slowdown in (("kth-sp2", "100", 92.58), ("ctc-sp2", "338", 49.57)):
            log, jobs = TRACES / f"swf/{name}.swf.gz", self.folder / "jobs.csv"
            (run,) = study("--swf", log, "--scheduler", "easy", "--priority", "fifo",
                           "--slowdown-threshold", 10, "--jobs-out", jobs)["runs"]
            starts = {f"{row['job_id']} {row['start']}" for row in csv.DictReader(jobs.read_text().splitlines())}
            self.assertEqual(len(starts ^ set(tool("easy-reference", log, processors).splitlines())), 0, name)
            self.assertAlmostEqual(run["bounded_slowdown"], slowdown, places=2)

    def test_cerit_on_the_slim_fat_machine(self):
        for placement in ("static", "open", "sjp"):
            arguments = (TRACES / "cerit", SHARED / "data/clusters/slim-fat.conf", "--time-scale", 0.3,
                         "--placement", placement)
            first = self.run_and_audit(*arguments)
            self.assertEqual(first[0]["runs"][0]["unschedulable"], 112)
            self.assertTrue(first == self.run_and_audit(*arguments), f"{placement} does not repeat itself")

    def test_utilization_leaves_out_the_weeks_in_which_the_last_jobs_of_cerit_drain(self):
        (run,) = study("--site", TRACES / "cerit")["runs"]
        self.assertAlmostEqual(run["period_s"] / 86400, 60, places=2)
        self.assertAlmostEqual(run["cpu_utilization"], 0.66, delta=0.01)

    def test_why_has_the_recorded_wait_and_its_share_at_a_cap(self):
        for name, caps in [("usc-2025", ["100", "2000"]), ("tacc-ls6", ["8"]), ("iu-mason", ["10"]),
                           ("marwan", ["20", "80"])]:
            why = study("why", "--site", TRACES / name)["why"]
            _, mean_s, _, share = tool("recorded-caps", TRACES / name, *caps).split()
            self.assertAlmostEqual(why["mean_wait_s"], int(mean_s), delta=1, msg=name)
            self.assertAlmostEqual(why["wait_s"]["limit"] / why["total_wait_s"], float(share), delta=0.03, msg=name)

    def test_the_caps_are_inferred_where_they_are_not_stated(self):
        qos = self.write("qos.txt", "Name|Priority\nnormal|0\n")
        for name, line in [("usc-2025", "normal|100"), ("tacc-ls6", "normal|8"), ("iu-mason", "normal|10"),
                           ("marwan", "normal|cpu=80")]:
            inferred = study("why", "--site", TRACES / name, "--qos", qos)["why"]["inferred"]
            self.assertIn(line, [one["line"] for one in inferred], name)

    def test_lifting_the_cap_of_iu_mason_removes_only_a_part_of_the_wait_that_is_kept(self):
        capped, free = study("--site", TRACES / "iu-mason", "--sweep",
                             "AccountingStorageEnforce=limits,associations")["runs"]
        self.assertTrue(0.25 < 1 - free["mean_wait_s"] / capped["mean_wait_s"] < 0.55)

    def test_flex_removes_over_half_of_the_wait_that_the_caps_cause(self):
        for name in ("iu-mason", "tacc-ls6"):
            site = ("--site", TRACES / name, "--unexplained=drop")
            capped, free = study(*site, "--sweep", "AccountingStorageEnforce=limits,associations")["runs"]
            (flex,) = study(*site, "--placement", "sjp", "--set", "limits.mode=flex")["runs"]
            self.assertLess(2 * flex["mean_wait_s"], capped["mean_wait_s"] + free["mean_wait_s"], name)

    def test_lab_300_is_near_the_published_figures(self):
        def check(run, utilization, wait_min):
            self.assertAlmostEqual(run["cpu_utilization"], utilization, delta=0.03)
            self.assertAlmostEqual(run["mean_wait_s"] / 60, wait_min, delta=0.07 * wait_min)

        site = ("--site", TRACES / "lab-300", "--scheduler", "easy")
        off, on = study(*site, "--compare-backfill")["runs"]
        check(off, 0.722, 1913)
        check(on, 0.836, 374)
        self.assertAlmostEqual(on["time_limit_accuracy"], 0.322, places=3)
        sweep = study(*site, "--sweep", "jobsize")["runs"]
        check(sweep[-1], 0.934, 497)
        for figure in ("cpu_utilization", "mean_wait_s"):
            self.assertIs(max(sweep, key=lambda run: run[figure]), sweep[-1])
        self.assertIn("busiest with PriorityWeightJobSize=100000", " ".join(text(*site, "--sweep", "jobsize").split()))

    def test_ub_week_runs_from_its_own_files_and_warns_once_of_each_gap(self):
        result, _ = self.run_and_audit(TRACES / "ub-week", TRACES / "ub-week/slurm.conf")
        gaps = [warning for warning in result["warnings"] if "not modelled" in warning]
        self.assertTrue(gaps)
        self.assertEqual(len(gaps), len({gap.split()[0] for gap in gaps}), gaps)


suite.main()
