"""Small synthetic inputs, each modelled on a way in which a replay can be misled, with their right values."""
import csv
import os
from pathlib import Path

import suite
from sjpsim import Test, attempt, study

CASES = Path(__file__).resolve().parent / "cases"

FIGURES = {
    "assoc-format-not-named": {"jobs": 1},
    "early-submission-dilutes-utilization": {"cpu_utilization": 1, "makespan_s": 14400},
    "exclusive-half-node": {"mean_wait_s": 1770, "makespan_s": 7200},
    "gpu-types": {"mean_wait_s": 3540, "makespan_s": 10800},
    "gpus-uneven": {"mean_wait_s": 0, "makespan_s": 3660},
    "held-memory-more-nodes": {"mean_wait_s": 1770, "makespan_s": 4200},
    "held-memory-threads": {"mean_wait_s": 1770, "makespan_s": 7200, "mem_utilization": 1},
    "include-in-subfolder": {"jobs": 1},
    "memory-filter-without-cr-memory": {"mean_wait_s": 1770, "makespan_s": 7200},
    "other-format-not-named": {"jobs": 1, "makespan_s": 600},
    "qos-limit-dropped": {"mean_wait_s": 270, "makespan_s": 1200},
    "ran-but-unschedulable": {"jobs": 2, "unschedulable": 0, "mean_wait_s": 129570},
    # Job 2 comes at 10 s, and starts with the backfill cycle at 30 s.
    "sched-interval-off": {"mean_wait_s": 10, "backfilled_jobs": 2},
    "truncated-halves": {"jobs": 1, "mean_wait_s": 0, "makespan_s": 25200},
    "unlimited-cut-to-defaulttime": {"mean_wait_s": 17970, "makespan_s": 36600},
}

WARNINGS = {
    "daylight-saving": "--timezone",
    "gpus-not-in-accounting": "AccountingStorageTRES",
    "include-in-subfolder": "queues/main.conf is read",
    "no-default-memory-not-named": "6 jobs: no memory is stated and there is no DefMemPerCPU",
    "ran-but-unschedulable": "1 job: replayed, since the trace shows a start",
    "shares-column-missing": "no Share column",
    "unknown-partition": '1 job: slurm.conf lacks the partition "retired"',
    "unmodelled-without-warning": "topology.yaml is not modelled",
}


def run_of(case, *flags):
    return study("--site", CASES / case, *flags)["runs"][0]


class Cases(Test):
    def assert_figures(self, run, figures):
        self.assertEqual({name: run[name] for name in figures}, figures)

    def starts_under_sjp(self, case):
        study("--site", CASES / case, "--placement=sjp", "--jobs-out", self.folder / "jobs.csv")
        return [(int(job["start"]) - int(job["submit"]), job["allocation"].split(":")[0])
                for job in csv.DictReader((self.folder / "jobs.csv").read_text().splitlines())]

    def test_figures(self):
        for case, figures in FIGURES.items():
            with self.subTest(case):
                self.assert_figures(run_of(case), figures)

    def test_warnings(self):
        for case, words in WARNINGS.items():
            with self.subTest(case):
                self.assertIn(words, study("--site", CASES / case)["warnings"][0])

    def test_sjp_spares_gpu_nodes_and_heavy_ones(self):
        self.assertEqual(self.starts_under_sjp("cpu-job-on-gpu-node"), [(0, "node1"), (0, "gpu1")])
        self.assertEqual(self.starts_under_sjp("node-weight-overridden"), [(0, "small1"), (0, "small1"), (0, "big1")])

    def test_sjp_keeps_a_job_off_a_node_too_small_for_memory_that_is_not_counted(self):
        self.assertEqual(self.starts_under_sjp("memory-filter-without-cr-memory"), [(0, "n2"), (3540, "n2")])

    def test_the_zone_comes_from_the_flag_or_from_tz(self):
        zone = "CET-1CEST,M3.5.0,M10.5.0/3"
        for flags, env in ((["--timezone", zone], os.environ), ([], os.environ | {"TZ": zone})):
            result = study("validate", "--site", CASES / "daylight-saving", *flags, env=env)
            self.assertEqual((result["validation"][0]["recorded_mean_wait_s"], result["warnings"]), (600, []))
            self.assertEqual(result["validation"][0]["mean_wait_deviation"], 0)
        self.assertIn("not known", attempt("--site", CASES / "daylight-saving", "--timezone", "Europe/Berlim").stderr)

    def test_a_row_that_nothing_shows_to_have_started_is_skipped(self):
        result = study("--site", CASES / "never-started-without-state", "--nodes=64", "--cpus=32")
        self.assert_figures(result["runs"][0], {"jobs": 2, "mean_wait_s": 0})
        self.assertEqual(sum(result["trace"]["skipped"].values()), 1)

    def test_a_sweep_that_can_change_nothing_says_so(self):
        for weight in ("qos", "partition", "fairshare"):
            self.assertIn("has no effect",
                          study("--site", CASES / "sweep-without-effect", "--sweep", weight)["warnings"][0])
        self.assertIn("has no effect", " ".join(
            study("--site", CASES / "sweep-without-effect", "--sweep", "bf_window=60,600")["warnings"]))

    def test_a_year_that_may_come_first_needs_the_flag(self):
        refusal = attempt("--site", CASES / "two-digit-year-first")
        self.assertEqual((refusal.returncode, "--date-order ymd" in refusal.stderr), (1, True))
        self.assert_figures(run_of("two-digit-year-first", "--date-order=ymd"),
                            {"mean_wait_s": 1200, "makespan_s": 7200})

    def test_shares_come_from_sshare_too(self):
        shares = self.write("shares",
                            "Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\nroot|||0|0|1|\n"
                            " big||90|0.9|0|0|\n  big|bo|1|1|0|0|0.5\n small||10|0.1|0|0|\n  small|sam|1|1|0|0|0.25\n")
        self.assertEqual(run_of("shares-column-missing", "--assoc", shares)["mean_wait_s"], 592.5)


suite.main()
