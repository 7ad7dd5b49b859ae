"""sjpsim as a user runs it, on traces small enough to work out by hand."""
import csv
import gzip
import json

import suite
from sjpsim import Test, attempt, study, text

CONF = """SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
NodeName=n1 CPUs=4 RealMemory=16000
PartitionName=main Nodes=n1 Default=YES
"""
# Job 2 waits for job 1. Job 3 fits beside job 1 and ends in time, so backfill starts it at once.
# Job 4 is larger than the machine. The starts are those of strict order.
TRACE = """JobID|Account|Partition|Submit|Start|Elapsed|Timelimit|NNodes|ReqCPUS|ReqTRES
1|physics|main|2024-01-01T00:00:00|2024-01-01T00:00:00|00:10:00|00:20:00|1|2|cpu=2,mem=1000M
1.batch|physics|main|2024-01-01T00:00:00|2024-01-01T00:00:00|00:10:00||1|2|
2|=1+1|main|2024-01-01T00:01:00|2024-01-01T00:10:00|00:10:00|00:10:00|1|4|cpu=4,mem=1000M
3|physics|main|2024-01-01T00:02:00|2024-01-01T00:20:00|00:05:00|00:05:00|1|2|cpu=2,mem=1000M
4|physics|main|2024-01-01T00:03:00|2024-01-01T00:30:00|00:05:00|00:05:00|1|64|cpu=64,mem=1000M
"""
MIDNIGHT = 1704067200


class Site(Test):
    def setUp(self):
        super().setUp()
        self.conf = self.write("slurm.conf", CONF)
        self.trace = self.write("trace.sacct", TRACE)
        self.site = ["--site", self.folder, "--scheduler", "easy", "--unexplained", "drop"]

    def test_backfill_off_then_on(self):
        result = study(*self.site, "--compare-backfill")
        self.assertEqual(result["cluster"], {"nodes": 1, "cpus": 4, "mem_mb": 16000, "gpus": 0})
        self.assertEqual((result["trace"]["rows"], result["trace"]["jobs"]), (5, 4))
        self.assertEqual(sum(result["trace"]["skipped"].values()), 1)
        off, on = result["runs"]
        self.assertEqual((off["backfill"], off["mean_wait_s"], off["makespan_s"]), (False, (540 + 1080) / 3, 1500))
        self.assertEqual((on["backfill"], on["mean_wait_s"], on["makespan_s"]), (True, 540 / 3, 1200))
        self.assertEqual(on["against_first"]["mean_wait_s"], {"difference": -360, "margin": None, "significant": None})
        self.assertEqual(list(on["unschedulable_jobs"].values()), [["4"]])

    def test_text_lists_what_cannot_run_and_ends_with_the_meaning(self):
        printed = text(*self.site, "--compare-backfill", "--by", "account")
        self.assertRegex(printed, r"mean wait +9.0 min +3.0 min")
        self.assertRegex(printed, r"1 job unschedulable: .* \(4\)")
        self.assertRegex(printed, r"physics +backfill off +2 +9.0 min")
        self.assertIn("Mean wait with backfill on is 3.0 min: 67% lower", printed.split("\n\n")[-1])
        self.assertNotIn("\x1b", printed)

    def test_parsable_has_the_figures_of_json(self):
        (row,) = csv.DictReader(text(*self.site, "--parsable2").splitlines(), delimiter="|")
        (run,) = study(*self.site)["runs"]
        for name in ("jobs", "mean_wait_s", "bounded_slowdown", "cpu_utilization"):
            self.assertEqual(float(row[name]), run[name])

    def test_json_is_ascii_whatever_the_names(self):
        trace = self.trace.rename(self.folder / "é\x1b\u202e\udcff")
        printed = text(*self.site, "--sacct", trace, "--json")
        self.assertRegex(printed, r"\A[ -~]*\n\Z")
        self.assertEqual(json.loads(printed)["trace"]["source"], f"{self.folder}/é\x1b\u202e\ufffd")

    def test_json_has_whole_numbers_as_integers(self):
        (run,) = study(*self.site, "--seeds", 2)["runs"]
        self.assertEqual(repr([run["jobs"], run["samples"]["jobs"], run["margins"]["jobs"]]), "[3, [3, 3], 0]")

    def test_a_made_up_gres_and_a_licence_are_counted(self):
        self.write("slurm.conf", CONF.replace("CPUs=4", "CPUs=4 Gres=kettle:copper:2") + "Licenses=teapot:1\n")
        asks = ["gres/kettle=2", "gres/kettle:copper=1", "license/teapot=1", "license/teapot=1", "gres/kettle=3"]
        self.write("trace.sacct", "JobID|Submit|Start|Elapsed|Timelimit|ReqTRES\n" + "".join(
            f"{job}|2024-01-01T00:00:00|2024-01-01T00:00:00|00:10:00|00:10:00|cpu=1,mem=1G,{ask}\n"
            for job, ask in enumerate(asks, 1)))
        text(*self.site, "--jobs-out", self.folder / "jobs.csv")
        jobs = csv.DictReader((self.folder / "jobs.csv").read_text().splitlines())
        # CPUs are free for all four, but job 2 waits for a kettle and job 4 for the licence. No node has 3 kettles.
        self.assertEqual({job["job_id"]: int(job["start"]) - MIDNIGHT for job in jobs},
                         {"1": 0, "2": 600, "3": 0, "4": 600})

    def test_jobs_out(self):
        text(*self.site, "--jobs-out", self.folder / "jobs.csv")
        rows = list(csv.reader((self.folder / "jobs.csv").read_text().splitlines()))
        self.assertEqual(rows[0][:7], "job_id submit start end time_limit partition allocation".split())
        times = [str(MIDNIGHT + seconds) for seconds in (60, 600, 1200)]
        self.assertEqual(rows[3][:7], ["2", *times, "600", "main", "n1:4:1000:0"])
        self.assertEqual(rows[3][rows[0].index("account")], "'=1+1")

    def test_flags_override_the_site(self):
        result = study(*self.site, "--nodes", 2, "--cpus", 64, "--mem", "9G", "--gpus", 1)
        self.assertEqual(result["cluster"], {"nodes": 2, "cpus": 128, "mem_mb": 18432, "gpus": 2})
        self.assertEqual((result["runs"][0]["jobs"], result["runs"][0]["max_wait_s"]), (4, 0))

    def test_gzip_and_standard_input(self):
        expected = study(*self.site)["runs"]
        self.assertEqual(study(*self.site, "--sacct", "-", input=TRACE)["runs"], expected)
        (self.folder / "trace.sacct.gz").write_bytes(gzip.compress(TRACE.encode()))
        self.trace.unlink()
        self.assertEqual(study(*self.site)["runs"], expected)

    def test_time_limits(self):
        runs = study(*self.site, "--sweep", "time-limits=recorded,exact,x2")["runs"]
        self.assertEqual([run["time_limit_accuracy"] for run in runs], [1500 / 2100, 1, 0.5])

    def test_a_trace_without_limits_needs_other_limits(self):
        self.write("trace.sacct", TRACE.replace("Timelimit", "Suspended"))
        self.assertIn("Timelimit", attempt(*self.site).stderr)
        self.assertEqual(study(*self.site, "--time-limits", "exact")["runs"][0]["jobs"], 3)

    def test_validate(self):
        fits = study("validate", *self.site, "--no-backfill")
        self.assertEqual([(row["by"], row["name"]) for row in fits["validation"]],
                         [("all", "all"), ("day", "2024-01-01"), ("partition", "main")])
        self.assertEqual((fits["validation"][0]["mean_wait_deviation"], fits["share_close"]), (0, 1))
        misses = study("validate", *self.site)
        self.assertAlmostEqual(misses["validation"][0]["mean_wait_deviation"], -2 / 3)
        self.assertIn("do not trust", misses["verdict"][-1])

    def test_errors_are_one_line_that_names_the_cause(self):
        absent = self.folder / "absent"
        for status, cause, arguments in [
            (1, "absent", ["--sacct", absent]),
            (1, "absent", ["--site", absent]),
            (1, "absent", ["--journal", absent]),
            (1, "absent", ["--slurm-conf", absent]),
            (1, "absent", ["--config", absent]),
            (1, "absent", ["--report", absent / "report.html"]),
            (1, "bad.conf:1", ["--slurm-conf", self.write("bad.conf", "NodeName=n1 CPUs=many\n")]),
            (1, "slurm.conf", ["--swf", self.conf]),
            (1, "Start", ["validate", "--sacct", self.write("t", TRACE.replace("Start", "Comment"))]),
            (1, "too few", ["tune", "--jobs", 10]),
            (2, "--sact", ["--sact", self.trace]),
            (2, "best", ["--placement", "open,best"]),
            (2, "nan", ["--time-scale", "nan"]),
            (2, "--seeds", ["--seeds", 0]),
            (2, "x0.5", ["--time-limits", "x0.5"]),
            (2, "PriorityWeightAge", ["--set", "PriorityWeightAg=1"]),
            (2, "min_gain", ["--set", "pin.min_gan=1"]),
            (2, "size", ["--sweep", "size"]),
            (2, "synthetic", [*self.site, "--load", 1]),
            (2, "single run", ["--compare-backfill", "--jobs-out", absent]),
            (2, "one of the inputs", [*self.site, "--jobs-out", self.trace]),
        ]:
            with self.subTest(arguments):
                done = attempt(*arguments)
                self.assertEqual((done.returncode, done.stdout, done.stderr.count("\n")), (status, "", 1), done.stderr)
                self.assertIn(cause, done.stderr)
        self.assertEqual(self.trace.read_text(), TRACE)


class Synthetic(Test):
    def test_it_is_labelled(self):
        self.assertIn("synthetic", text("--jobs", 5).splitlines()[0])

    def test_threads_change_no_byte(self):
        arguments = ["--workload", "slim-fat", "--jobs", 600, "--load", 5, "--placement", "static,sjp", "--seeds", 3]
        self.assertEqual(text(*arguments, "--json", "--threads", 1), text(*arguments, "--json", "--threads", 4))

    def test_seeds_give_the_mean_of_single_runs_and_paired_intervals(self):
        arguments = ["--jobs", 100, "--compare-backfill"]
        off, on = study(*arguments, "--seeds", 3, "--seed", 7)["runs"]
        singles = [study(*arguments, "--seed", seed)["runs"][1]["mean_wait_s"] for seed in (7, 8, 9)]
        self.assertEqual(on["samples"]["mean_wait_s"], singles)
        self.assertAlmostEqual(on["mean_wait_s"], sum(singles) / 3)
        self.assertAlmostEqual(on["against_first"]["mean_wait_s"]["difference"], on["mean_wait_s"] - off["mean_wait_s"])

    def test_a_sweep_is_its_sets(self):
        swept = study("--jobs", 100, "--sweep", "jobsize")["runs"]
        self.assertEqual([run["settings"] for run in swept],
                         [[f"PriorityWeightJobSize={weight}"] for weight in (0, 1000, 10000, 100000)])
        (alone,) = study("--jobs", 100, "--set", "PriorityWeightJobSize=100000")["runs"]
        self.assertEqual(alone["mean_wait_s"], swept[3]["mean_wait_s"])
        self.assertNotEqual(alone["mean_wait_s"], swept[0]["mean_wait_s"])

    def test_only_sjp_is_repeated_for_its_own_settings(self):
        runs = study("--jobs", 5, "--placement", "open,sjp", "--sweep", "pin.enabled=true,false")["runs"]
        self.assertEqual([run["label"] for run in runs], ["open", "sjp pin.enabled=true", "sjp pin.enabled=false"])

    def test_a_setting_that_can_do_nothing_warns(self):
        result = study("--jobs", 5, "--priority", "fifo", "--sweep", "age", "--set", "pin.enabled=false")
        self.assertEqual(result["warnings"], ["pin.enabled has no effect without --placement sjp",
                                              "PriorityWeightAge has no effect without --priority multifactor"])

    def test_tune_says_so_when_nothing_helps(self):
        # On one partition of whole-node jobs, placing has nothing to choose.
        result = study("tune", "--jobs", 60, "--search-seeds", 1, "--seeds", 3)
        self.assertEqual((result["tuning"]["advised"], result["tuning"]["sjp_toml"]), ("today", ""))
        self.assertEqual([run["jobs"] for run in result["runs"]], [24, 24, 24])


suite.main()
