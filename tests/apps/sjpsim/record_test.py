"""sjpsim why of a record, and the replay that keeps what it leaves unexplained. Times are in minutes."""
import suite
from sjpsim import attempt, study, text
from small_site import LIMITS, Replay, job, stamp

FOUR = "NodeName=n[1-4] CPUs=16 RealMemory=64000\n"
MAIN = "PartitionName=main Nodes=ALL Default=YES"
SITE = f"{FOUR}{MAIN}\n"


def ran(at, start, run, nodes="n1", tres="cpu=16,mem=1G", **more):
    return job(at, run, tres, Eligible=stamp(at), Start=stamp(start), End=stamp(start + run), State="COMPLETED",
               NodeList=nodes, AllocTRES=tres) | more


def unstarted(at, limit, left=None, tres="cpu=16,mem=1G", **more):
    return job(at, 0, tres, TimelimitRaw=limit, Eligible=stamp(at), Start="None", NodeList="None assigned",
               End="Unknown" if left is None else stamp(left),
               State="PENDING" if left is None else "CANCELLED by 1") | more


def in_turn(count=4, **more):
    """Jobs of an hour that came together, and followed one another on n1."""
    return [ran(0, 60 * turn, 60, **more) for turn in range(count)]


def small_jobs_on_whole_nodes(nodes=4, held=16):
    return [ran(0, 60 * (number // nodes), 60, f"n{number % nodes + 1}", "cpu=1,mem=1G",
                AllocTRES=f"cpu={held},mem=1G") for number in range(3 * nodes)]


class Record(Replay):
    def why(self, conf, jobs, *flags, **files):
        self.replay(conf, jobs, "why", *flags, **files)
        return self.result["why"]

    def printed(self, *flags):
        return " ".join(text(*flags, "--site", self.folder).split())

    def check(self, why, cause, behind=None, share=1.0):
        self.assertAlmostEqual(why["wait_s"][cause] / why["total_wait_s"], share, delta=0.01)
        first = next((row["what"] for row in why["behind"] if row["cause"] == cause), None)
        if behind is None:
            self.assertIsNone(first)
        else:
            self.assertIn(behind, first)

    def check_both(self, conf, jobs, *expected, **files):
        """The record and its replay have the same cause."""
        for flags, of in [([], "record"), (["--replay", "--unexplained=drop"], "replay")]:
            with self.subTest(of):
                why = self.why(conf, jobs, *flags, **files)
                self.assertEqual(why["of"], of)
                self.check(why, *expected)
        return why

    def mean_waits(self, *flags):
        return [run["mean_wait_s"] for run in study("--site", self.folder, *flags)["runs"]]


class Causes(Record):
    def test_a_cap_on_backfill_is_named_and_not_its_window(self):
        wide = [ran(1, start, 60, "n[1-4]", "cpu=64,mem=4G", NNodes=4) for start in (600, 660)]
        jobs = [ran(0, 0, 600, User="bo"), *wide, *(ran(5, 720, 10, f"n{node}") for node in (1, 2, 3))]
        why = self.check_both(SITE + "SchedulerParameters=bf_max_job_user=2\n", jobs,
                              "latency", "bf_max_job_user=2", 3 * 595 / (3 * 715 + 599 + 659))
        self.assertNotIn("bf_window", str(why["behind"]))
        # Without the cap nothing holds them, for they would be over long before the wide jobs start.
        self.assertEqual(self.why(SITE, jobs)["wait_s"]["unexplained"], 3 * 595 * 60)

    def test_a_job_that_was_cancelled_had_room_kept_for_it(self):
        jobs = [ran(0, 0, 600), unstarted(1, 600, 480, "cpu=64,mem=4G", NNodes=4, User="bo"),
                *(ran(5, 480, 60, f"n{node}", TimelimitRaw=720) for node in (2, 3, 4))]
        why = self.check_both(SITE, jobs, "reserved", "job 2 of bo", 3 * 475 / (3 * 475 + 479))
        self.assertAlmostEqual(why["wait_s"]["reserved"], 3 * 28500, delta=30)
        self.assertEqual((why["jobs"], why["cancelled_jobs"]), (5, 1))
        self.assertEqual(self.starts(SITE, jobs, "--placement=sjp", "--unexplained=drop"), [0, 480, 480, 480])

    def test_a_job_without_a_start_never_started_whatever_its_node_list_says(self):
        why = self.why(SITE, [ran(0, 0, 60), unstarted(1, 60, 30, NodeList="None\u00a0assigned")])
        self.assertEqual((why["cancelled_jobs"], why["total_wait_s"]), (1, 29 * 60))

    def test_a_cap_is_beside_room_only_where_the_job_would_fit(self):
        qos = "Name|MaxJobsPU\nnormal|1\n"
        why = self.why(LIMITS + SITE, in_turn(), qos=qos)
        self.assertEqual((why["wait_s"]["limit"], why["limit_beside_room_s"]), (6 * 3600, 6 * 3600))
        why = self.why(LIMITS + SITE.replace("n[1-4]", "n1"), in_turn(), qos=qos)
        self.assertEqual((why["wait_s"]["limit"], why["limit_beside_room_s"]), (6 * 3600, 0))
        self.assertIn("no room beside the cap, so lifting it would gain nothing", self.printed("why"))

    def test_only_a_partition_that_would_take_the_job_is_room(self):
        conf = FOUR + "PartitionName=main Nodes=n1 Default=YES\nPartitionName=admin Nodes=ALL "
        self.check_both(conf + "\n", in_turn(), "partition", "admin")
        for bar in ["AllowQos=sysadm", "DenyQos=normal", "AllowAccounts=ops", "AllowGroups=wheel", "RootOnly=YES",
                    "ReqResv=YES", "MinNodes=2", "MaxTime=59", "State=DOWN"]:
            with self.subTest(bar):
                self.check(self.why(f"{conf}{bar}\n", in_turn()), "full")
        self.check(self.why(f"{LIMITS}{conf}QOS=brief\n", in_turn(), qos="Name|MaxWall\nnormal|\nbrief|00:30:00\n"),
                   "full")

    def test_a_constraint_is_named(self):
        conf = f"NodeName=n1 CPUs=16 RealMemory=64000 Features=avx512\n{SITE.replace('[1-4]', '[2-4]')}"
        self.check_both(conf, in_turn(Constraints="avx512"), "constraint", "--constraint=avx512")

    def test_a_default_that_fills_the_node_is_named(self):
        node = "GresTypes=gpu\nNodeName=n1 CPUs=32 RealMemory=256000 Gres=gpu:4\n"
        for line, held, cause in [("DefMemPerGPU=120000", "cpu=2,mem=120000M", "memory"),
                                  ("DefMemPerNode=120000", "cpu=2,mem=120000M", "memory"),
                                  ("DefCpuPerGPU=16", "cpu=16,mem=2000M", "full")]:
            jobs = [ran(0, start, 60, tres="cpu=2,gres/gpu=1,mem=2000M", AllocTRES=f"{held},gres/gpu=1")
                    for start in (0, 0, 60, 60)]
            for conf in (f"{node}{MAIN} {line}\n", f"{line}\n{node}{MAIN}\n"):
                with self.subTest(conf):
                    why = self.why(conf, jobs)
                    self.check(why, cause, line)
                    self.assertNotIn("little weight", self.warnings)
                    self.assertEqual((why["total_idle_gpu_hours"], why["idle_gpu_hours"][cause]), (4, 2))
        self.assertIn("while the GPUs are 50% busy and the CPUs 100%", self.printed("why"))

    def test_memory_that_is_shown_but_not_held_holds_no_job_up(self):
        jobs = [ran(0, 0, 60, tres="cpu=2,mem=62.50G", AllocTRES="cpu=2")] * 4
        self.assertEqual(self.why("DefMemPerCPU=0\n" + SITE.replace("n[1-4]", "n1"), jobs)["inferred"], [])
        self.assertLess(self.mean_waits()[0], 5)

    def test_nodes_that_are_out_of_service_are_named(self):
        events = f"NodeName|TimeStart|TimeEnd|State\nn[2-4]|{stamp(-30)}|{stamp(600)}|DRAIN\n"
        self.check_both(SITE, in_turn(), "outage", "n[2-4]", events=events)

    def test_one_node_out_of_many_is_not_blamed_for_a_long_queue(self):
        jobs = [ran(0, 60 * (number // 19), 60, f"n{number % 19 + 2}") for number in range(3 * 19)]
        events = f"NodeName|TimeStart|TimeEnd|State\nn1|{stamp(-30)}|{stamp(600)}|DOWN\n"
        self.check(self.why(SITE.replace("1-4", "1-20"), jobs, events=events), "full")

    def test_a_partition_that_is_down_now_was_up_for_the_jobs_that_ran(self):
        jobs = [ran(0, 60 * (number // 4), 60, f"n{number % 4 + 1}") for number in range(8)]
        conf = f"{FOUR}{MAIN} State=DOWN\n"
        self.assertAlmostEqual(self.check_both(conf, jobs, "full")["mean_wait_s"], 1800, delta=5)
        self.check(self.why(conf, [*jobs[:4], unstarted(30, 60)]), "never", "State=DOWN")
        self.assertEqual(self.why(conf, jobs, "--set", "partition.main.State=DOWN")["jobs"], 0)

    def test_jobs_that_still_wait_count(self):
        jobs = [ran(0, 0, 20), *[unstarted(5, 600)] * 3, unstarted(5, 10, Eligible="Unknown"), ran(2880, 2880, 10)]
        why = self.check_both(f"{FOUR}{MAIN} MaxTime=60\n", jobs, "never", "MaxTime=01:00:00")
        self.assertEqual((why["pending_jobs"], why["wait_s"]["never"]), (3, 3 * 2885 * 60))
        self.assertNotIn("pending", self.warnings)
        why = self.why(LIMITS + SITE, jobs, qos="Name|MaxTRESPU\nnormal|cpu=15\n")
        self.check(why, "never", "MaxTRESPerUser=cpu=15")

    def test_whole_nodes_and_cores_are_named_and_a_change_frees_them(self):
        threads = "NodeName=n1 CPUs=2 ThreadsPerCore=2 RealMemory=64000\n"
        for conf, jobs, behind, change, left_s in [
                (f"{FOUR}{MAIN} OverSubscribe=EXCLUSIVE\n", small_jobs_on_whole_nodes(), "OverSubscribe=EXCLUSIVE",
                 "partition.main.OverSubscribe=NO", 0),
                ("SelectType=select/linear\nSelectTypeParameters=CR_Memory\n" + SITE, small_jobs_on_whole_nodes(),
                 "select/linear", "SelectType=select/cons_tres;SelectTypeParameters=CR_Core_Memory", 0),
                (f"{threads}{MAIN}\n", small_jobs_on_whole_nodes(1, 2), "CR_Core",
                 "SelectTypeParameters=CR_CPU_Memory", 1200)]:
            with self.subTest(behind):
                self.check_both(conf, jobs, "full", behind)
                today, changed, other = self.mean_waits("--try", change, "--try", "bf_window=60", "--seeds=2")
                self.assertAlmostEqual(today, 3600, delta=60)
                self.assertAlmostEqual(changed, left_s, delta=60)
                self.assertAlmostEqual(other, 3600, delta=60)

    def test_the_components_of_a_heterogeneous_job_wait_for_each_other(self):
        def jobs(tres):
            return [ran(0, 0, 120), ran(1, 120, 60, JobID="2+0"), ran(1, 120, 60, "n2", tres, JobID="2+1")]
        conf = SITE.replace("1-4", "1-2")
        self.check_both(conf, jobs("cpu=16,mem=1G"), "full", "must all start at once")
        why = self.why(conf, [ran(0, 0, 120, "n2", "cpu=8,mem=1G"), *jobs("cpu=4,mem=1G")])
        self.check(why, "full", "another component")

    def test_what_nothing_explains_is_called_so(self):
        why = self.why(SITE, in_turn())
        self.assertEqual(why["mean_wait_s"], 5400)
        self.check(why, "unexplained", "--nodelist")
        self.assertEqual(why["inferred"], [])

    def test_slurms_reason_is_evidence_and_a_check(self):
        jobs = in_turn(Reason="QOSMaxJobsPerUserLimit")
        why = self.why(SITE, jobs)
        self.check(why, "unexplained", "QOSMaxJobsPerUserLimit")
        self.assertEqual((why["jobs_capped_by_reason"], why["jobs_found_capped"]), (3, 0))
        why = self.why(LIMITS + SITE, jobs, qos="Name|MaxJobsPU\nnormal|1\n")
        self.assertEqual((why["jobs_capped_by_reason"], why["jobs_found_capped"]), (3, 3))

    def test_a_reason_from_before_a_job_was_eligible_is_no_evidence(self):
        self.check(self.why(SITE, in_turn(Reason="Dependency")), "unexplained", "perhaps")

    def test_flags_say_which_scheduler_a_job_waited_for(self):
        jobs = [ran(0, 1, 60, Flags="SchedBackfill,StartReceived"), ran(0, 5, 60, "n2", Flags="SchedBackfill")]
        why = self.why(SITE, jobs)
        self.check(why, "latency", "bf_interval=30: Flags", 1 / 6)
        self.check(why, "unexplained", "slow cycles of backfill", 5 / 6)
        self.assertEqual(self.figures["backfilled_jobs"], 2)
        self.assertIn("slurm.conf has none", self.why(SITE + "SchedulerType=sched/builtin\n", jobs)["assumed"][0])

    def test_room_was_not_kept_from_a_job_that_went_on_waiting_without_a_rival(self):
        def reserved_min(start, **more):
            wide = ran(1, 600, 60, "n[1-4]", "cpu=64,mem=4G", NNodes=4, User="bo")
            return self.why(SITE, [ran(0, 0, 600), wide, ran(5, start, 720, "n2", **more)])["wait_s"]["reserved"] / 60
        self.assertEqual(reserved_min(660), 595)
        self.assertEqual(reserved_min(900), 0)
        self.assertEqual(reserved_min(660, Reason="AssocGrpCpuLimit"), 0)
        self.assertEqual(reserved_min(660, Reason="PartitionDown"), 0)

    def test_no_room_was_kept_for_a_job_that_was_itself_held(self):
        wide = ran(1, 5000, 60, "n[1-4]", "cpu=64,mem=4G", NNodes=4, User="bo")
        why = self.why(SITE, [ran(0, 0, 600), wide, ran(5, 500, 720, "n2")])
        self.assertEqual(why["wait_s"]["reserved"], 0)

    def test_the_nodes_of_the_record_decide(self):
        conf = SITE.replace("1-4", "1-2")
        halves = [ran(0, 0, 60, node, "cpu=8,mem=1G") for node in ("n1", "n2")] + [ran(1, 60, 60)]
        why = self.why(conf, halves)
        self.check(why, "fragmented")
        self.assertEqual(why["assumed"], [])
        why = self.why(conf, [row | {"NodeList": ""} for row in halves])
        self.check(why, "unexplained", "perhaps")
        self.assertIn("the first with room", why["assumed"][0])
        crowd = [ran(0, 0, 60, "", f"cpu={cpus},mem=1G") for cpus in (1, 1, 14, 14)]
        self.check(self.why(conf, [*crowd, ran(1, 60, 60, "", "cpu=2,mem=1G")]), "unexplained", "scattered")

    def test_a_run_that_was_preempted_held_its_nodes(self):
        jobs = [ran(0, 0, 60, JobID=1, State="PREEMPTED", TimelimitRaw=90), ran(30, 60, 60, JobID=2, User="bo"),
                ran(60, 120, 90, JobID=1)]
        why = self.why(SITE.replace("n[1-4]", "n1"), jobs)
        self.assertEqual((why["jobs"], why["total_wait_s"], why["wait_s"]["unexplained"]), (2, 90 * 60, 0))


class Figures(Record):
    def test_each_day_has_the_hours_waited_on_it(self):
        why = self.why(SITE.replace("n[1-4]", "n1"), [ran(0, 0, 3000), ran(1380, 3000, 1)])
        self.assertEqual({row["name"]: row["total_wait_s"] / 3600 for row in why["by"]["day"]},
                         {"2024-03-04": 1, "2024-03-05": 24, "2024-03-06": 2})

    def test_the_mean_over_users(self):
        why = self.why(SITE, in_turn() + [ran(0, 0, 1, "n2", User="bo"), ran(0, 0, 1, "n3", User="cy")])
        self.assertEqual((why["mean_wait_s"], why["user_mean_wait_s"]), (3600, 1800))
        self.assertEqual(self.figures["user_mean_wait_s"], 1800)
        self.assertIn("one user has 100% of the waiting", self.printed("why"))

    def test_a_submission_years_from_the_others_gets_a_warning(self):
        self.why(SITE, [ran(-20 * 365 * 1440, 0, 60, "n2"), *in_turn()])
        self.assertIn("job 1 was submitted at 2004", self.warnings)

    def test_it_says_when_it_explains_a_replay(self):
        self.why(SITE, in_turn())
        self.assertIn("as recorded", self.printed("why"))
        self.assertIn("not the record, since --set bf_window=60", self.printed("why", "--set=bf_window=60"))


class Inferences(Record):
    def check_line_explains(self, conf, jobs, kind, cause):
        """With the line in its file, the waiting has a cause."""
        why = self.why(conf, jobs)
        self.check(why, "unexplained", "inferred")
        (found,) = why["inferred"]
        self.assertEqual(found["kind"], kind)
        self.assertIn(found["line"], self.printed("why"))
        why = self.why(conf, jobs, **{found["file"].removesuffix(".txt"): f"{found['columns']}\n{found['line']}\n"})
        self.assertGreater(why["wait_s"][cause], 0.99 * why["total_wait_s"])
        return found["line"]

    def test_a_cap_that_users_stop_at(self):
        jobs = [ran(0, 60 * (number // 3), 60, node, "cpu=1,mem=1G" if user == "ann" else "cpu=2,mem=1G", User=user)
                for user, node in [("ann", "n1"), ("bo", "n2")] for number in range(9)]
        self.assertEqual(self.check_line_explains(LIMITS + SITE, jobs, "cap", "limit"), "normal|3")

    def test_a_time_in_which_nothing_started(self):
        jobs = [ran(0, 0, 10), ran(60, 600, 10, User="bo"), ran(90, 600, 10, "n2", User="cy")]
        self.assertEqual(self.check_line_explains(SITE, jobs, "outage", "outage"),
                         "n[1-4]|2024-03-04T01:00:00Z|2024-03-04T10:00:00Z|DOWN")

    def test_nodes_that_every_user_passes_over(self):
        jobs = [row | {"User": f"user{number}"} for number, row in enumerate(in_turn(6))]
        self.assertTrue(self.check_line_explains(SITE, jobs, "outage", "outage").startswith("n[2-4]|"))

    def test_more_in_use_than_the_machine_has(self):
        def lines(jobs):
            return [one["line"] for one in self.why(SITE, jobs)["inferred"]]
        self.assertEqual(lines([ran(0, 0, 60, "x7")]), ["NodeName=x7 CPUs=16 RealMemory=1024"])
        self.assertEqual(lines([ran(0, 0, 60)] * 2), ["NodeName=n1 CPUs=32 RealMemory=64000"])
        self.assertEqual(lines([ran(0, 0, 60, "")] * 6), ["NodeName=more[1-2] CPUs=16 RealMemory=64000"])
        self.assertEqual(lines([ran(0, 0, 60, "")] * 4), [])


class Keeping(Record):
    QOS = "Name|MaxJobsPU\nnormal|1\n"

    def test_only_what_nothing_explains_is_given(self):
        jobs = [ran(0, 0, 300), ran(0, 360, 60, "n2")]
        self.assertEqual(self.starts(LIMITS + SITE, jobs, qos=self.QOS), [0, 360])
        self.assertAlmostEqual(self.figures["given_wait_share"], 1 / 6)
        self.assertIn("17% of the recorded wait", self.printed())
        self.assertEqual(self.starts(LIMITS + SITE, jobs, "--set", "qos.normal.MaxJobsPerUser=9"), [0, 60])
        self.assertEqual(self.starts(LIMITS + SITE, jobs, "--placement=sjp"), [0, 360])
        self.assertEqual(self.starts(LIMITS + SITE, jobs, "--unexplained=drop"), [0, 300])
        self.assertEqual(self.figures["given_wait_share"], 0)

    def test_each_stretch_is_given_in_its_turn(self):
        jobs = [ran(29, 29, 301), ran(0, 360, 60, "n2")]
        self.assertEqual(self.starts(LIMITS + SITE, jobs, qos=self.QOS), [29, 360])
        why = self.why(LIMITS + SITE, jobs, "--replay")
        self.check(why, "unexplained", "given to the replay", 59 / 360)

    def test_nothing_is_given_where_the_model_has_too_much_waiting_already(self):
        # Two jobs ran at once, though qos.txt lets only one.
        jobs = [ran(0, 0, 600), ran(0, 0, 600, "n2"), ran(0, 600, 60), ran(2000, 2060, 60)]
        self.assertEqual(self.starts(LIMITS + SITE, jobs, qos=self.QOS), [0, 600, 1200, 2000])
        self.assertEqual(self.figures["given_wait_share"], 0)
        self.assertIn("9% that nothing explains is not given", self.warnings)

    def test_a_job_that_its_like_overtook_falls_behind_it(self):
        conf = f"{LIMITS}{SITE}PriorityType=priority/multifactor\nPriorityWeightAge=1000\n"
        jobs = [ran(0, 60, 60), ran(70, 180, 60), ran(80, 120, 60)]
        self.assertEqual(self.starts(conf, jobs, qos=self.QOS), [60, 180, 120])
        self.assertEqual(self.starts(conf, jobs, "--unexplained=drop"), [0, 70, 130])

    def test_another_machine_or_pace_is_given_nothing(self):
        for flags in (["--nodes=4"], ["--time-scale=0.5"]):
            self.assertEqual(self.starts(SITE, in_turn(), *flags), [0] * 4)
        self.assertEqual(self.starts(SITE, in_turn(), "--nodes=4", "--unexplained=keep"), [0, 60, 120, 180])
        self.assertEqual(attempt("--unexplained=keep").returncode, 2)
        self.assertIsNone(study()["runs"][0]["given_wait_share"])

    def test_validate_shows_both_ways_in_one_screen(self):
        self.replay(SITE, [ran(1440 * day, 1440 * day + 60 * (day % 2), 60) for day in range(100)])
        result = study("validate", "--site", self.folder)
        self.assertAlmostEqual(result["keep"]["mean_wait_deviation"], 0, delta=0.01)
        self.assertAlmostEqual(result["drop"]["mean_wait_deviation"], -1, delta=0.01)
        self.assertEqual(result["share_close"], 1)
        self.assertEqual(study("validate", "--site", self.folder, "--unexplained=drop")["share_close"], 0)
        self.assertLessEqual(len(text("validate", "--site", self.folder).splitlines()), 24)
        self.assertNotIn("The model fits", self.printed("validate"))


suite.main()
