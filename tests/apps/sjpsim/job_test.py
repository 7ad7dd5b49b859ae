"""sjpsim job and validate --forecast, on records small enough to work out by hand. Times are in minutes."""
import random
import statistics

import suite
from sjpsim import Test, attempt, study, text
from small_site import FAIR, HEAD, LIMITS, MIDNIGHT, ONE_NODE, job, stamp

COLUMNS = ["JobID", "User", "Account", "Partition", "QOS", "Submit", "Eligible", "Start", "ElapsedRaw", "TimelimitRaw",
           "NNodes", "ReqTRES", "State", "MaxRSS", "Reason"]
SECOND_NODE = "NodeName=m1 CPUs=8 RealMemory=32000\nPartitionName=spare Nodes=m1\n"
FIRST_NODE = ONE_NODE.replace("Nodes=ALL", "Nodes=n1")


def ran(at, start, run, tres="cpu=8", **more):
    return job(at, run, tres, Eligible=stamp(at), Start=stamp(start), State="COMPLETED") | more


def running(start, so_far, limit, tres="cpu=8", **more):
    return ran(start, start, so_far, tres, State="RUNNING", TimelimitRaw=limit) | more


def pending(at, limit, tres="cpu=8", **more):
    return ran(at, 0, 0, tres, State="PENDING", Start="Unknown", TimelimitRaw=limit) | more


def minutes(at):
    return round((at - MIDNIGHT) / 60)


class Record(Test):
    def site(self, conf, jobs, **files):
        rows = [dict(zip(COLUMNS, COLUMNS)), *({"JobID": number} | one for number, one in enumerate(jobs, 1))]
        self.write("trace.sacct", "".join("|".join(str(row.get(key, "")) for key in COLUMNS) + "\n" for row in rows))
        self.write("slurm.conf", HEAD + conf)
        for name, content in files.items():
            self.write(f"{name}.txt", content)

    def last_job(self, conf, jobs, **files):
        self.site(conf, jobs, **files)
        return study("job", len(jobs), "--site", self.folder)["job"]

    @staticmethod
    def spans(answer):
        return [(minutes(span["from_at"]), minutes(span["until_at"]), span["cause"]) for span in answer["spans"]
                if span["until_at"] - span["from_at"] > 90]


class Finished(Record):
    def test_each_span_has_its_cause_and_the_jobs_ahead(self):
        jobs = [ran(0, 0, 60, "cpu=1"), ran(0, 0, 120, "cpu=1", User="bob"), ran(5, 120, 60, User="bob"),
                ran(10, 180, 30)]
        answer = self.last_job(ONE_NODE + LIMITS + FAIR, jobs, qos="Name|MaxJobsPU\nnormal|1\n")
        self.assertEqual(self.spans(answer), [(10, 60, "limit"), (60, 180, "full")])
        self.assertEqual(answer["spans"][0]["behind"], "MaxJobsPerUser=1 of the QOS normal")
        self.assertIn("n1", answer["spans"][1]["behind"])
        self.assertEqual((answer["state"], sum(answer["wait_s"].values())), ("ended", 170 * 60))
        self.assertEqual((answer["jobs_ahead"], answer["ahead"][0]["job"], answer["forecast"]), (1, "3", None))
        self.assertTrue(0 < answer["fair_share"] <= 1)
        self.assertIn("For 2.0 h, too few CPUs were free", " ".join(text("job", 4, "--site", self.folder).split()))
        self.assertEqual(text("job", 4, "--site", self.folder, "--parsable2").splitlines()[:2], [
            "from_at|until_at|cause|jobs_ahead|behind",
            f"{stamp(10)}|{stamp(60)}|limit|1|MaxJobsPerUser=1 of the QOS normal"])

    def saved(self, conf, jobs):
        return {one["flag"]: round(one["saved_s"] / 60) for one in self.last_job(conf, jobs)["sooner"]}

    def test_a_shorter_limit_would_have_fitted_before_the_wide_job(self):
        jobs = [ran(0, 0, 120, "cpu=4"), ran(1, 120, 60), ran(10, 180, 20, "cpu=1", TimelimitRaw=600)]
        self.assertEqual(self.saved(ONE_NODE, jobs), {"--time=00:30:00": 170})
        self.assertEqual(self.last_job(ONE_NODE, jobs)["spans"][0]["behind"], "backfill's plan for job 2")

    def test_less_memory_or_another_partition_would_have_started_it_at_once(self):
        jobs = [ran(0, 0, 120, "cpu=1,mem=20G"), ran(10, 120, 20, "cpu=1,mem=20G", MaxRSS="4000M")]
        self.assertEqual(self.saved(FIRST_NODE + SECOND_NODE, jobs), {"--mem=5G": 110, "--partition=spare": 110})
        closed = SECOND_NODE.replace("Nodes=m1", "Nodes=m1 AllowAccounts=staff")
        jobs[1]["MaxRSS"] = "15G"
        self.assertEqual(self.saved(FIRST_NODE + closed, jobs), {})

    def test_nothing_is_promised_for_a_wait_that_nothing_explains(self):
        answer = self.last_job(FIRST_NODE + SECOND_NODE, [ran(0, 0, 20), ran(10, 300, 20)])
        self.assertEqual(self.spans(answer), [(10, 20, "partition"), (20, 300, "unexplained")])
        self.assertEqual(answer["sooner"], [])

    def test_a_long_record_gives_the_same_answer_from_its_last_part(self):
        old = [ran(number // 8, number // 8, 1, "cpu=1", Partition="spare") for number in range(31000)]
        answer = self.last_job(FIRST_NODE + SECOND_NODE.replace("Nodes=m1", "Nodes=m1 RootOnly=YES"),
                               [ran(0, 0, 5000), *old, ran(4900, 5000, 10)])
        self.assertEqual(self.spans(answer), [(4900, 5000, "full")])


class Pending(Record):
    #: Ten jobs of ann's ran for an hour of their limit of ten.
    PAST = [ran(100 * number, 100 * number, 60, TimelimitRaw=600) for number in range(10)]

    def test_the_forecast_goes_by_recent_run_times_and_not_by_limits(self):
        answer = self.last_job(ONE_NODE, [*self.PAST, running(1000, 20, 600), pending(1005, 600), pending(1020, 600)])
        self.assertEqual((answer["state"], answer["cause"], answer["jobs_ahead"]), ("pending", "full", 1))
        self.assertAlmostEqual(minutes(answer["likely_start_at"]), 1120, delta=5)
        self.assertLess(answer["early_start_at"], answer["likely_start_at"])
        self.assertLess(answer["likely_start_at"], answer["late_start_at"])
        self.assertEqual(answer["forecast"]["likely_start_at"], answer["likely_start_at"])

    def test_a_job_that_cannot_start_is_told_who_must_act_and_what_would_do(self):
        answer = self.last_job(ONE_NODE.replace("Default=YES", "Default=YES MaxTime=600"),
                               [pending(10, 900, JobID=7), ran(20, 20, 30), pending(10, 900)])
        self.assertEqual((answer["cause"], answer["likely_start_at"]), ("never", None))
        self.assertEqual(self.spans(answer), [(10, 50, "never")])
        self.assertIn("MaxTime=10:00:00", answer["behind"])
        self.assertIn("owner", answer["must_act"])
        self.assertEqual([one["flag"] for one in answer["sooner"]], ["--time=10:00:00"])

    def test_a_spent_budget_gives_no_start_though_the_node_is_idle(self):
        for decay in "0", "7-0":
            answer = self.last_job(
                ONE_NODE + FAIR + f"AccountingStorageEnforce=safe\nPriorityDecayHalfLife={decay}\n",
                [ran(0, 0, 60), ran(200, 200, 1, User="bob", Account="other"), pending(100, 60)],
                assoc="Account|User|GrpTRESMins\nlab||cpu=500\nlab|ann|\n")
            self.assertEqual(answer["behind"], "GrpTRESMins=cpu=500 of the account lab")
            self.assertIsNone(answer["likely_start_at"])
            self.assertIn("administrator", answer["must_act"])

    def test_a_job_whose_nodes_are_all_down_waits_for_an_administrator(self):
        conf = FIRST_NODE + SECOND_NODE.replace("RealMemory", "State=DOWN RealMemory")
        answer = self.last_job(conf, [ran(0, 0, 60), pending(10, 60, Partition="spare")])
        self.assertEqual((answer["cause"], answer["likely_start_at"]), ("outage", None))
        self.assertIn("m1", answer["behind"])
        self.assertIn("administrator", answer["must_act"])

    def test_a_task_is_found_by_its_own_id_or_its_arrays(self):
        self.site(ONE_NODE, [running(0, 20, 60, JobID="5_0"), pending(0, 60, JobID="5_[1-3]")])
        third = study("job", "5_3", "--site", self.folder)["job"]
        self.assertEqual((third["id"], third["jobs_ahead"]), ("5_3", 2))
        self.assertEqual(study("job", 5, "--site", self.folder)["job"]["id"], "5_1")

    def test_a_wrong_question_is_refused_with_its_cause(self):
        self.site(ONE_NODE, [ran(0, 0, 60)])
        for arguments, status, words in [(["9"], 1, "has no job 9"), (["1.batch"], 2, "no job's id"),
                                         (["1", "--seeds", 3], 2, "goes by the record")]:
            done = attempt("job", *arguments, "--site", self.folder)
            self.assertEqual((done.returncode, done.stdout), (status, ""))
            self.assertIn(words, done.stderr)


class Forecast(Record):
    @staticmethod
    def one_at_a_time(count):
        """Users of steady habits and loose limits, first come first served."""
        draw = random.Random(1)
        jobs, at, free_at = [], 0, 0
        for _ in range(count):
            at += round(draw.expovariate(1 / 36)) + 1
            user = draw.randint(1, 3)
            run = max(round(15 * user * draw.lognormvariate(0, 0.3)), 1)
            jobs.append(ran(at, max(at, free_at), run, User=f"u{user}", TimelimitRaw=600))
            free_at = max(at, free_at) + run
        return jobs

    def test_it_beats_time_limits_and_its_range_holds_eight_starts_in_ten(self):
        jobs = self.one_at_a_time(1500)
        self.site(ONE_NODE, jobs)
        found = study("validate", "--forecast", "--site", self.folder)["forecast"]
        waits_s = [wait_s for one in jobs if (wait_s := one["Start"] - one["Submit"]) > 300]
        self.assertEqual(found["jobs"], len(waits_s))
        # Each run time ahead is 30% off by chance, and the errors of several partly cancel.
        self.assertLess(found["median_error_s"], 0.3 * statistics.median(waits_s))
        self.assertGreater(found["by_limits_median_error_s"], 600 * 60)
        self.assertAlmostEqual(found["range_covers"], 0.8, delta=0.07)

    def test_a_forecast_knows_nothing_of_what_came_after_it(self):
        """The same job is asked about in a record that ends at its submission, and in one that goes on."""
        jobs = self.one_at_a_time(200)
        last = max(at for at, one in enumerate(jobs[:150]) if one["Start"] - one["Submit"] > 3000)
        now = jobs[last]["Submit"]

        def as_then(one):
            if one["Start"] >= now:
                return one | {"State": "PENDING", "Start": "Unknown", "ElapsedRaw": 0}
            has_ended = one["Start"] + one["ElapsedRaw"] < now
            return one if has_ended else one | {"State": "RUNNING", "ElapsedRaw": now - one["Start"]}
        likely_at = self.last_job(ONE_NODE, [as_then(one) for one in jobs[:last + 1]])["likely_start_at"]
        self.site(ONE_NODE, jobs)
        found = study("validate", "--forecast", "--site", self.folder, "--since", now, "--until", now + 1)["forecast"]
        self.assertEqual((found["jobs"], found["median_error_s"]), (1, abs(likely_at - jobs[last]["Start"])))

    def test_without_waits_or_starts_there_is_nothing_to_test(self):
        self.site(ONE_NODE, [ran(0, 0, 60)])
        found = study("validate", "--forecast", "--site", self.folder)["forecast"]
        self.assertEqual((found["jobs"], found["median_error_s"], found["range_covers"]), (0, None, None))
        self.assertIn("needs a trace with start times", attempt("validate", "--forecast").stderr)


suite.main()
