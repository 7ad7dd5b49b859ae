"""Slurm's rarer limits and settings. Each record is what Slurm does, and the model alone must give the same starts."""
import csv
from datetime import datetime, timedelta

import suite
from sjpsim import Test, attempt, study, text

MIDNIGHT = datetime(2024, 5, 6)
HOUR, DAY = 3600, 86400
LIMITS = "AccountingStorageEnforce=associations,limits,qos\n"
SAFE = "AccountingStorageEnforce=safe\nPriorityType=priority/multifactor\n"
DAILY = "PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=DAILY\n"


def machine(nodes, more=""):
    return ("SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
            f"NodeName=n[1-{nodes}] CPUs=16 RealMemory=64000\nPartitionName=main Nodes=ALL Default=YES {more}\n")


def job(submit, start, cpus=8, run=HOUR, limit=None, user="ann", qos="normal", partition="main", nodes=1, id=None,
        tres=""):
    def stamp(seconds):
        return (MIDNIGHT + timedelta(seconds=seconds)).isoformat()
    size = f"cpu={cpus},{tres}mem=1G,node={nodes}"
    return {"JobID": id, "User": user, "Account": "lab", "Partition": partition, "QOS": qos, "Submit": stamp(submit),
            "Eligible": stamp(submit), "Start": stamp(start), "End": stamp(start + run),
            "Timelimit": (limit or run) // 60, "State": "COMPLETED", "NNodes": nodes, "ReqCPUS": cpus, "ReqTRES": size,
            "AllocTRES": size}


def table(jobs):
    rows = [one | {"JobID": one["JobID"] or number} for number, one in enumerate(jobs, 1)]
    return "".join("|".join(map(str, row)) + "\n" for row in [rows[0], *(row.values() for row in rows)])


def lab(column, of_account="", of_ann=""):
    return f"Account|User|ParentName|Share|{column}\nroot|||1|\nlab||root|1|{of_account}\nlab|ann||1|{of_ann}\n"


class Site(Test):
    def site(self, conf, jobs, qos="Name|Priority\nnormal|0\n", assoc=None):
        self.jobs = jobs
        files = {"slurm.conf": conf, "trace.sacct": table(jobs), "qos.txt": qos, "assoc.txt": assoc}
        for name, content in files.items():
            if content:
                self.write(name, content)

    def replay(self, *flags):
        return study("--site", self.folder, "--unexplained", "drop", *flags)

    def waits(self, *flags):
        text("--site", self.folder, "--unexplained", "drop", "--jobs-out", self.folder / "jobs.csv", *flags)
        with open(self.folder / "jobs.csv", encoding="utf-8") as rows:
            return [int(row["start"]) - int(row["eligible"])
                    for row in sorted(csv.DictReader(rows), key=lambda row: row["job_id"])]

    def assert_as_recorded(self, *flags, within=0):
        recorded = [(datetime.fromisoformat(one["Start"]) - datetime.fromisoformat(one["Submit"])).total_seconds()
                    for one in self.jobs]
        waits = self.waits(*flags)
        self.assertEqual(len(waits), len(recorded))
        self.assertLessEqual(max(abs(one - other) for one, other in zip(waits, recorded)), within, waits)
        self.assertNotIn("not modelled", str(self.replay()["warnings"]))

    def assert_why(self, cause, behind):
        """Of the record, and of the replay."""
        for flags in [], ["--replay", "--unexplained", "drop"]:
            why = study("why", "--site", self.folder, *flags)["why"]
            self.assertGreater(why["wait_s"][cause], 0.95 * sum(why["wait_s"].values()), why["wait_s"])
            self.assertIn(behind, text("why", "--site", self.folder, *flags))


class Budgets(Site):
    FOUR = [job(10 * HOUR, 10 * HOUR), job(10 * HOUR + 60, 10 * HOUR + 60), job(10 * HOUR + 120, DAY),
            job(10 * HOUR + 180, DAY)]

    def test_jobs_that_do_not_fit_in_a_budget_wait_for_its_reset(self):
        self.site(machine(4) + SAFE + DAILY, self.FOUR, assoc=lab("GrpTRESMins", "cpu=1000"))
        self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 25125)
        self.assert_as_recorded("--scheduler", "easy")
        self.assert_why("limit", "GrpTRESMins=cpu=1000 of the account lab")

    def test_the_budget_of_a_qos_overrides_that_of_the_account_and_can_be_lifted(self):
        self.site(machine(4) + SAFE + DAILY, self.FOUR, "Name|GrpTRESMins\nnormal|cpu=1000\n",
                  lab("GrpTRESMins", "cpu=1"))
        self.assert_as_recorded()
        self.assertEqual(self.waits("--set", "qos.normal.GrpTRESMins=cpu=2000"), [0] * 4)

    def test_without_safe_only_a_spent_budget_holds_a_job(self):
        self.site(machine(4) + SAFE.replace("safe", "limits") + DAILY,
                  [job(0, 0, limit=DAY), job(60, 60), job(2 * HOUR, 2 * HOUR, run=300), job(3 * HOUR, DAY)],
                  assoc=lab("GrpTRESMins", "cpu=1000"))
        self.assert_as_recorded()

    def test_a_month_is_not_too_long_to_wait(self):
        self.site(machine(4) + SAFE + DAILY.replace("DAILY", "MONTHLY"), [job(0, 0), job(60, 26 * DAY)],
                  assoc=lab("GrpTRESMins", "cpu=500"))
        self.assert_as_recorded()

    def test_decay_gives_a_budget_back_unless_the_qos_has_no_decay(self):
        # Half of the first job's 480 minutes must go, which takes a half-life from its middle.
        jobs = [job(0, 0), job(60, DAY + HOUR // 2)]
        self.site(machine(4) + SAFE + "PriorityDecayHalfLife=1-0\n", jobs, "Name|GrpTRESMins\nnormal|cpu=720\n")
        self.assert_as_recorded(within=300)
        self.assertEqual(self.replay("--set", "qos.normal.Flags=NoDecay")["runs"][0]["unschedulable"], 1)

    def test_jobs_before_the_period_have_spent_theirs(self):
        self.site(machine(4) + SAFE + DAILY, [job(0, 0), job(2 * HOUR, DAY)], assoc=lab("GrpTRESMins", "cpu=500"))
        self.assertEqual(self.replay("--since", "2024-05-06T01:30")["runs"][0]["mean_wait_s"], 22 * HOUR)

    def test_a_budget_that_the_record_overruns_was_reset_and_holds_no_job(self):
        self.site(machine(4) + SAFE + "PriorityDecayHalfLife=0\n", [job(day * DAY, day * DAY) for day in range(3)],
                  assoc=lab("GrpTRESMins", "cpu=500", "cpu=5000"))
        self.assert_as_recorded()
        self.assertRegex("".join(self.replay()["warnings"]),
                         "^GrpTRESMins=cpu=500 of the account lab is left out[^=]*$")
        self.assertEqual(self.replay("--set", "qos.normal.GrpTRESMins=cpu=500")["runs"][0]["unschedulable"], 2)

    def test_a_budget_of_gpus_holds_no_job_without_one(self):
        conf = machine(1).replace("CPUs=16", "CPUs=16 Gres=gpu:2") + SAFE.replace("safe", "limits") + DAILY
        gpu = {"tres": "gres/gpu=1,"}
        self.site(conf, [job(0, 0, **gpu), job(2 * HOUR, DAY, **gpu), job(3 * HOUR, 3 * HOUR)],
                  assoc=lab("GrpTRESMins", "gres/gpu=50"))
        self.assert_as_recorded()

    def test_grp_wall_counts_each_job_once_and_not_what_is_left_of_running_ones(self):
        self.site(machine(4) + SAFE + DAILY, [job(0, 0), job(60, 60), job(2 * HOUR, DAY)],
                  assoc=lab("GrpWall", "02:30:00"))
        self.assert_as_recorded()
        self.assert_why("limit", "GrpWall=02:30:00 of the account lab")

    def test_a_usage_factor_of_zero_is_free(self):
        self.site(machine(4) + SAFE + DAILY, [job(0, 0), job(60, 60, qos="free"), job(120, DAY)],
                  "Name|UsageFactor\nnormal|1\nfree|0\n", lab("GrpTRESMins", "cpu=500"))
        self.assert_as_recorded()


class Limits(Site):
    def test_run_minutes_count_times_the_usage_factor(self):
        self.site(machine(4) + LIMITS, [job(0, hour * HOUR, limit=DAY, qos="fast") for hour in range(3)],
                  "Name|UsageFactor|GrpTRESRunMins\nfast|2|cpu=30000\n")
        self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 3600)
        self.assert_why("limit", "GrpTRESRunMins=cpu=30000 of the QOS fast")

    def test_over_part_qos_puts_the_cap_of_the_job_first(self):
        self.site(machine(4, "QOS=part") + LIMITS, [job(0, 0, 16, qos="large")] * 4,
                  "Name|Flags|MaxTRESPU\npart||cpu=16\nlarge|OverPartQOS|cpu=64\n")
        self.assert_as_recorded()
        self.assertEqual(self.waits("--set", "qos.large.Flags=-1"), [0, HOUR, 2 * HOUR, 3 * HOUR])

    def test_an_association_of_one_partition_leaves_the_others_alone(self):
        header = "Account|User|ParentName|Partition|Share|MaxJobs\nroot||||1|\nlab||root||1|\n"
        debug, usual = "lab|ann||debug|1|1\n", "lab|ann|||1|\n"
        jobs = [job(0, 0), job(0, 0), job(0, 0, partition="Debug"), job(0, HOUR, partition="Debug")]
        for rows in debug, debug + usual, usual + debug, debug + "lab|ann||main|1|2\n":
            self.site(machine(4) + "PartitionName=Debug Nodes=ALL\n" + LIMITS, jobs, assoc=header + rows)
            self.assert_as_recorded()
        self.assert_why("limit", "MaxJobs=1 of a user in the account lab and the partition debug")

    def test_only_so_many_jobs_gain_age(self):
        conf = machine(1) + LIMITS + "PriorityWeightAge=10000\nPriorityMaxAge=1-0\n"
        jobs = [job(0, 0, 16, 5 * HOUR, user="cy"), *(job(600, hour * HOUR, 16) for hour in (5, 7, 8, 9)),
                job(2400, 6 * HOUR, 16, user="bo")]
        self.site(conf, jobs, "Name|MaxJobsAccruePU\nnormal|1\n")
        self.assert_as_recorded()
        for change in "qos.normal.MaxJobsAccruePerUser=-1", "PriorityFlags=ACCRUE_ALWAYS":
            self.assertEqual(self.waits("--set", change)[-1], 30000)
        self.site(conf, jobs, assoc=lab("MaxJobsAccrue", of_ann="1"))
        self.assert_as_recorded()

    def test_minus_one_lifts_a_whole_limit(self):
        self.site(machine(4) + LIMITS, [job(0, 0), job(0, HOUR)], "Name|MaxTRESPU\nnormal|cpu=8,mem=1G\n")
        runs = self.replay("--try", "qos.normal.MaxTRESPerUser=-1", "--seeds", 1)["runs"]
        self.assertEqual([run["mean_wait_s"] for run in runs], [HOUR / 2, 0])

    def test_a_qos_without_a_row_is_named(self):
        for qos in None, "Name|MaxJobsPU\n", "Name|MaxJobsPU\nlong|1\n":
            self.site(machine(2) + LIMITS, [job(0, 0)], qos)
            self.assertIn('the QOS "normal" has no row', attempt("why", "--site", self.folder).stderr)
        self.site(machine(2) + LIMITS, [job(0, 0)])
        self.assertNotIn("has no row", attempt("why", "--site", self.folder).stderr)

    def test_so_is_an_account(self):
        self.site(machine(2) + LIMITS, [job(0, 0)], assoc=lab("GrpJobs").replace("lab", "other"))
        self.assertIn('the account "lab" has no row', attempt("why", "--site", self.folder).stderr)

    def test_a_dump_is_refused_by_name(self):
        self.site(machine(2), [job(0, 0)])
        dump = self.write("dump", "# To edit this file\nCluster - 'c':Fairshare=1\nParent - 'root'\nUser - 'ann'\n")
        for flag in "--assoc", "--qos":
            done = attempt("--site", self.folder, flag, dump)
            self.assertEqual(done.returncode, 1)
            self.assertRegex(done.stderr, "is a file of `sacctmgr dump`.*run sacctmgr -P show")


class Nodes(Site):
    def test_exclusive_user_keeps_a_node_for_one_user(self):
        jobs = [job(0, 0, 1, 2 * HOUR), job(120, 120, 2), job(300, 2 * HOUR, 1, user="bo")]
        for setting in "Exclusive=USER", "ExclusiveUser=YES":
            self.site(machine(1, setting), jobs)
            self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 2300)
            self.assert_as_recorded("--scheduler", "easy")
        self.assertIn("ExclusiveUser", text("why", "--site", self.folder))

    def test_a_node_of_one_user_is_closed_through_any_partition(self):
        self.site(machine(1, "ExclusiveUser=YES") + "PartitionName=open Nodes=ALL\n",
                  [job(0, 0, 1), job(60, HOUR, 1, user="bo", partition="open"), job(120, 120, 1, 600)])
        self.assert_as_recorded(within=30)

    def test_max_cpus_per_node_is_for_the_jobs_of_a_partition_together(self):
        self.site(machine(1, "MaxCPUsPerNode=8"), [job(0, start, 4) for start in (0, 0, HOUR, HOUR)])
        self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 1800)
        self.assert_as_recorded("--scheduler", "easy")
        self.assertIn("MaxCPUsPerNode=8", text("why", "--site", self.folder))

    def test_the_end_of_a_job_of_another_partition_promises_nothing(self):
        # The last job would be kept off the node if the third were promised it for the second's end.
        gpu = {"partition": "gpu", "cpus": 4}
        self.site(machine(1, "MaxCPUsPerNode=8") + "PartitionName=gpu Nodes=ALL\n",
                  [job(0, 0, 8, 9 * HOUR), job(0, 0, **gpu), job(60, 9 * HOUR, 4), job(120, 120, run=4 * HOUR, **gpu)])
        self.assert_as_recorded(within=30)

    def test_a_heterogeneous_job_starts_as_one(self):
        parts = [job(60, 2 * HOUR, 16, user="bo", id=f"2+{part}") for part in range(2)]
        self.site(machine(4), [job(0, 0, 48, 2 * HOUR, nodes=3), *parts])
        self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 4760)
        self.assert_as_recorded("--placement", "sjp")
        self.assertAlmostEqual(self.replay("--seeds", 5)["runs"][0]["mean_wait_s"], 4760, delta=90)
        self.assertIn("starts by itself", str(self.replay("--scheduler", "easy")["warnings"]))

    def test_its_components_share_no_node_and_the_first_keeps_an_idle_one(self):
        parts = [job(60, 2 * HOUR, 1, user="bo", id=f"2+{part}") for part in range(2)]
        self.site(machine(2), [job(0, 0, 16, 2 * HOUR), *parts, job(120, 2 * HOUR, 1, 600, id=4)])
        self.assert_as_recorded(within=30)

    def test_its_components_count_against_a_cap_together(self):
        parts = [job(60, HOUR, id=f"2+{part}") for part in range(2)]
        self.site(machine(4) + LIMITS, [job(0, 0), *parts], "Name|MaxTRESPU\nnormal|cpu=16\n")
        self.assert_as_recorded()

    def test_bf_max_job_assoc_turns_bf_max_job_user_off(self):
        jobs = [job(0, 0, 8, 2 * HOUR), job(60, 2 * HOUR, 16), job(120, 120, 8)]
        self.site(machine(1) + "SchedulerParameters=bf_max_job_user=1,bf_max_job_assoc=5\n", jobs)
        self.assert_as_recorded(within=30)
        self.assertGreater(self.waits("--set", "bf_max_job_assoc=1")[-1], 2 * HOUR)


if __name__ == "__main__":
    suite.main()
