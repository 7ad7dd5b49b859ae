"""sjpsim advise, on sites whose cure is known, and on sites where the tempting cure is wrong."""
import random
import shlex

import suite
from sjpsim import study, text
from small_site import LIMITS, Replay, job, stamp

NODES = "NodeName=n[1-4] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n"
TWO_JOBS = "Name|MaxJobsPU\nnormal|2\n"


def bursts(count, tres="cpu=1", **more):
    """Twenty jobs every six hours."""
    draw = random.Random(1)
    return [job(360 * (number // 20), draw.randint(20, 60), tres, **more) for number in range(count)]


def lines_for(place, groups):
    return [line for group in groups if group["place"] == place for line in group["lines"]]


class Advising(Replay):
    def advise(self, conf, jobs, *flags, **files):
        self.replay(conf, jobs, **files)
        self.printed = text("advise", "--site", self.folder, *flags)
        self.advice = study("advise", "--site", self.folder, *flags)
        self.items = {item["name"]: item for item in self.advice["advice"]}
        return self.advice["advised"]

    def wait_under(self, item):
        return study("--site", self.folder, *item["flags"])["runs"][0]["mean_wait_s"]

    def answer(self, cause):
        return next(one for one in self.advice["main_causes"] if one["cause"] == cause)

    def record(self, conf, jobs, later_s=0, **files):
        """The jobs, with the starts of their replay."""
        self.replay(conf, jobs, **files)
        starts = {int(row["job_id"]): int(row["start"]) + later_s for row in self.rows}
        return [one | {"Start": starts[number]} for number, one in enumerate(jobs, 1)]


class Gains(Advising):
    def test_the_gain_is_in_hours_and_its_flags_give_it(self):
        advised = self.advise(NODES, bursts(400, ReqTRES="cpu=1", MaxRSS="1G"))
        self.assertEqual((advised["kind"], advised["flags"]), ("slurm", ["--set", "DefMemPerCPU=4000"]))
        saved_hours = 400 * (self.figures["mean_wait_s"] - self.wait_under(advised)) / 3600
        self.assertAlmostEqual(advised["saved_hours"] / saved_hours, 1, delta=0.02)
        change = advised["mean_wait_s"]
        self.assertTrue(change["low"] <= change["change"] < change["high"] < -0.9, change)
        self.assertEqual(self.answer("memory")["cure"], "default-memory")
        self.assertLessEqual(len(self.printed.splitlines()), 45)

    def test_the_gain_is_a_share_of_the_recorded_wait(self):
        jobs = self.record(NODES + LIMITS, bursts(400), later_s=1800, qos=TWO_JOBS)
        recorded_s = sum(one["Start"] - one["Submit"] for one in jobs) / 400
        advised = self.advise(NODES + LIMITS, jobs, "--unexplained=drop", qos=TWO_JOBS)
        self.assertAlmostEqual(advised["mean_wait_s"]["change"], 1800 / recorded_s - 1, delta=0.02)
        self.assertEqual((self.advice["why"]["of"], self.advice["recorded_mean_wait_s"]), ("record", recorded_s))

    def test_the_range_spans_the_stretches(self):
        # In the later half, some of the waiting is for a full cluster.
        late = [job(360 * burst + 100, 120, "cpu=8", User=f"u{user}") for burst in range(10, 20) for user in range(11)]
        self.advise(NODES + LIMITS, bursts(400) + late, qos=TWO_JOBS)
        item = self.items["overflow"]
        stretches = [change for change in item["stretches"] if change is not None]
        self.assertGreater(max(stretches) - min(stretches), 0.1)
        self.assertEqual((item["mean_wait_s"]["low"], item["mean_wait_s"]["high"]), (min(stretches), max(stretches)))

    def test_nothing_is_to_be_pasted_from_a_replay_that_is_far_off(self):
        jobs = self.record(NODES + LIMITS, bursts(400), later_s=86400, qos=TWO_JOBS)
        advised = self.advise(NODES + LIMITS, jobs, "--unexplained=drop", qos=TWO_JOBS)
        self.assertEqual((advised["steps"], self.items), ([], {}))
        self.assertIn("too far from the record", self.advice["verdict"][0])

    def test_unexplained_waiting_gets_what_to_capture(self):
        self.advise(NODES, self.record(NODES, bursts(400), later_s=3600))
        self.assertEqual(self.items, {})
        self.assertRegex(self.answer("unexplained")["text"], "lack NodeList, Reason.*sjpsim capture")

    def test_nothing_is_advised_without_waits_or_without_enough_jobs(self):
        for jobs, why in [(bursts(400), "hardly wait"), (bursts(60, "cpu=8"), "too short"),
                          ([job(0, 60)] * 300, "too short")]:
            self.assertEqual((self.advise(NODES, jobs), self.items), ({"flags": [], "steps": []}, {}))
            self.assertIn(why, self.advice["verdict"][0])

    def test_a_long_trace_is_screened_on_a_part_and_judged_on_the_whole(self):
        advised = self.advise(NODES.replace("n[1-4]", "n[1-4000]").replace("Nodes=ALL", "Nodes=n[1-4]"),
                              bursts(2000, ReqTRES="cpu=1", MaxRSS="1G"))
        self.assertEqual((advised["name"], self.advice["runs"][0]["replicas"]), ("default-memory", 1))
        self.assertAlmostEqual(advised["saved_hours"], 2000 * self.figures["mean_wait_s"] / 3600, delta=10)


class Caps(Advising):
    def test_the_free_rival_that_does_as_well_comes_before_lending(self):
        advised = self.advise(NODES + LIMITS, bursts(400), qos=TWO_JOBS)
        self.assertEqual(list(self.items), ["overflow", "run-minutes", "lending", "higher-cap"])
        self.assertEqual((advised["kind"], self.items["run-minutes"]["kind"]), ("slurm", "slurm"))
        self.assertLess(self.wait_under(advised), 60)
        self.assertIn("do as well as sjp", self.advice["verdict"][0])
        self.assertIn("Without any caps", self.advice["policy_costs"][0])
        self.assertNotIn("limits.headroom=0.05", self.items["lending"]["flags"])

    def test_a_rival_that_costs_the_other_jobs_more_comes_after_lending(self):
        floods = [job(720 * (number // 40), 60, "cpu=1") for number in range(400)]
        others = [job(720 * burst + 5, 10, "cpu=2", User="bob") for burst in range(10)]
        advised = self.advise(NODES + LIMITS, floods + others, qos=TWO_JOBS)
        rises = {name: item["uncapped_wait_s"]["after"] - item["uncapped_wait_s"]["before"]
                 for name, item in self.items.items()}
        self.assertGreater(rises["overflow"], rises["lending"] + 600)
        self.assertEqual(advised["name"], "lending")

    def test_an_overflow_partition_keeps_its_partitions_terms_and_other_qos_out(self):
        conf = NODES.replace("YES", "YES MaxTime=1-0 AllowAccounts=lab AllocNodes=ALL TRESBillingWeights=CPU=2")
        self.advise(conf + LIMITS + "EnforcePartLimits=ALL\n", bursts(400), qos=TWO_JOBS + "debug|1\n")
        self.assertEqual(lines_for("slurm.conf", self.items["overflow"]["step_groups"])[:2],
                         ["PartitionName=main-overflow Nodes=ALL MaxTime=1-0 AllowAccounts=lab "
                          "TRESBillingWeights=CPU=2 PriorityTier=0 AllowQos=normal QOS=main-overflow",
                          "EnforcePartLimits=ANY"])

    def test_no_partition_is_added_where_slurm_would_refuse_the_jobs(self):
        tied = "Account|User|ParentName|Partition\nlab||root|\nlab|ann||\nlab|bob||main\n"
        self.advise(NODES + LIMITS, bursts(400), qos=TWO_JOBS, assoc=tied)
        self.assertEqual(("overflow" in self.items, "lending" in self.items), (False, True))

    def test_a_groups_own_limit_is_never_raised_or_lent_past(self):
        advised = self.advise(NODES + LIMITS, bursts(400), qos="Name|GrpTRES\nnormal|cpu=2\n")
        self.assertEqual((advised["flags"], self.answer("limit")["cure"]), ([], None))
        self.assertRegex(self.advice["policy_costs"][-1], r"A job of normal gets no loan .*\(group_limit\)")

    def test_run_minutes_are_capped_only_where_slurm_enforces_that(self):
        jobs = [one | {"TimelimitRaw": 60} for one in bursts(400)] + [job(1, 10, "cpu=4", TimelimitRaw=60)]
        self.advise(NODES + LIMITS + "SLURM_VERSION=24.11\n", jobs, qos=TWO_JOBS)
        self.assertEqual(lines_for("shell", self.items["run-minutes"]["step_groups"]),
                         ["sacctmgr -i modify qos where name=normal set MaxTRESRunMinsPerUser=cpu=480 "
                          "MaxJobsPerUser=-1"])
        self.advise(NODES + LIMITS + "SLURM_VERSION=23.11\n", jobs, qos=TWO_JOBS)
        self.assertNotIn("run-minutes", self.items)

    def test_a_cap_that_repeats_another_is_moved_and_no_qos_is_left_without_it(self):
        self.advise(NODES.replace("YES", "YES QOS=part") + LIMITS, bursts(400, QOS="large"),
                    qos=TWO_JOBS + "part|2\nlarge|10\nspare|\n")
        self.assertEqual(lines_for("shell", self.items["repeated-cap"]["step_groups"]),
                         ["sacctmgr -i modify qos where name=part set MaxJobsPerUser=-1",
                          "sacctmgr -i modify qos where name=spare set MaxJobsPerUser=2"])
        self.assertIn("repeats one of the QOS normal", self.answer("limit")["text"])

    def test_names_stay_text_in_commands_and_in_lua(self):
        name = "x$(date) r&d"
        conf = NODES.replace("=main", "=m\\\\a'in") + LIMITS + "ClusterName=c\n"
        self.advise(conf, bursts(400, Account=name, Partition="m\\a'in"),
                    assoc=f"Account|User|ParentName|GrpJobs\n{name}||root|2\n{name}|ann||\n")
        for groups, cap in [(self.items["higher-cap"]["step_groups"], 4), (self.items["higher-cap"]["way_back"], 2)]:
            self.assertEqual(shlex.split(lines_for("shell", groups)[0])[5:],
                             [f"name={name}", "cluster=c", "set", f"GrpJobs={cap}"])
        steps = self.items["overflow"]["step_groups"]
        self.assertEqual(shlex.split(lines_for("shell", steps)[0])[-1], "name=m\\a'in-overflow")
        self.assertIn("""["m\\092a'in"] = "m\\092a'in-overflow" """, "".join(lines_for("job_submit.lua", steps)))

    def test_a_site_that_has_sjp_is_not_told_to_install_it(self):
        self.write("installed.toml", '[general]\nmode = "enforce"\n')
        self.advise(NODES + LIMITS, bursts(400), qos=TWO_JOBS)
        self.assertEqual([line for line in self.items["lending"]["steps"] if "sjp " in line or " set " in line],
                         ["sjpctl set limits.mode=flex"])

    def test_a_site_that_lends_is_not_told_to_lend(self):
        self.advise(NODES + LIMITS, bursts(400, "cpu=4", QOS="flex-normal"), qos=TWO_JOBS + "flex-normal|\n")
        self.assertEqual(self.advice["runs"][0]["placement"], "sjp")
        self.assertNotIn("loans setup", str(self.advice["advice"]))


class Room(Advising):
    def test_a_default_is_never_below_what_jobs_use(self):
        advised = self.advise(NODES, bursts(400, ReqTRES="cpu=1", MaxRSS="15000M"))
        self.assertEqual(advised["flags"], ["--set", "DefMemPerNode=16000"])
        self.advise(NODES, bursts(400, ReqTRES="cpu=1", MaxRSS="20000M"))
        self.assertNotIn("default-memory", self.items)

    def test_a_job_that_shows_its_whole_nodes_memory_takes_a_new_default(self):
        advised = self.advise(NODES, bursts(400, "cpu=1,mem=32000M", MaxRSS="1G"))
        self.assertEqual((advised["name"], "less-memory" in self.items), ("default-memory", False))
        self.assertLess(self.wait_under(advised), 10)
        self.assertEqual(lines_for("slurm.conf", advised["step_groups"]), ["DefMemPerNode", "DefMemPerCPU=4000"])

    def test_a_default_that_cannot_be_checked_does_not_hold_and_has_no_steps(self):
        self.advise(NODES, bursts(400, ReqTRES="cpu=1"))
        item = self.items["default-memory"]
        self.assertEqual((item["doubt_name"], item["steps"]), ("unchecked", []))

    def test_nodes_are_shared_unless_that_would_take_memory_that_jobs_use(self):
        conf = NODES.replace("YES", "YES OverSubscribe=EXCLUSIVE DefMemPerCPU=4000")
        advised = self.advise(conf, bursts(400, ReqTRES="cpu=1", MaxRSS="3000M"))
        self.assertEqual(advised["flags"], ["--set", "partition.main.OverSubscribe=NO"])
        self.assertEqual(lines_for("slurm.conf", advised["way_back"]), ["OverSubscribe=EXCLUSIVE"])
        self.advise(conf, bursts(400, ReqTRES="cpu=1", MaxRSS="5000M"))
        self.assertEqual(self.items["sharing"]["doubt_name"], "kills_jobs")

    def test_a_default_that_strands_gpus_is_cut_to_a_gpus_share(self):
        conf = NODES.replace("32000", "32000 Gres=gpu:4").replace("YES", "YES DefCpuPerGPU=6") + "GresTypes=gpu\n"
        advised = self.advise(conf, bursts(400, "cpu=1,gres/gpu=1", AllocTRES="cpu=6,mem=1G,gres/gpu=1"))
        self.assertEqual(advised["flags"], ["--set", "partition.main.DefCpuPerGPU=2"])
        self.assertLess(self.wait_under(advised), self.figures["mean_wait_s"] / 5)

    def test_a_backfill_limit_that_binds_is_raised_in_the_sites_whole_line(self):
        ahead = [one for burst in range(20) for one in (job(360 * burst - 10, 200, "cpu=4", NNodes=4, User="bob"),
                                                        *[job(360 * burst - 5, 10, "cpu=32", NNodes=4)] * 2)]
        self.advise(NODES + "SchedulerParameters=defer,bf_max_job_user=2\n", ahead + bursts(400))
        self.assertEqual(lines_for("slurm.conf", self.items["backfill-depth"]["step_groups"]),
                         ["SchedulerParameters=defer,bf_max_job_user=50,bf_continue"])

    def test_only_the_jobs_of_the_default_partition_get_more_partitions(self):
        conf = NODES.replace("Nodes=ALL", "Nodes=n1") + "PartitionName=other Nodes=n[2-3]\n"
        self.assertEqual(self.advise(conf, bursts(400))["flags"], ["--also-in", "main:other"])
        self.assertEqual(self.advise(conf, bursts(400, "cpu=2", Partition="other"))["flags"], [])
        self.assertIn("cannot tell why jobs were sent to other", self.answer("partition")["text"])

    def test_a_node_is_for_the_partition_that_is_short_and_joins_it(self):
        conf = NODES.replace("Nodes=ALL", "Nodes=n1") + "PartitionName=own Nodes=n[2-4] AllowAccounts=own\n"
        self.advise(conf, bursts(400))
        self.assertEqual(lines_for("slurm.conf", self.items["node"]["step_groups"]),
                         ["NodeName=n1-new CPUs=8 RealMemory=32000", "Nodes=n1,n1-new"])
        self.assertLess(self.wait_under(self.items["node"]), self.figures["mean_wait_s"] / 2)

    def test_what_wins_in_one_stretch_alone_does_not_hold(self):
        advised = self.advise(NODES, bursts(40, ReqTRES="cpu=1", MaxRSS="1G") + bursts(400)[40:])
        self.assertEqual((self.items["default-memory"]["doubt_name"], advised["flags"]), ("one_stretch", []))

    def test_a_user_is_asked_only_for_what_they_can_know(self):
        jobs = bursts(400, "cpu=1,mem=30G", MaxRSS="1G", User="doe,j")
        self.advise(NODES, [jobs[0] | {"MaxRSS": "8G"}, *jobs[1:]])
        item = self.items["less-memory"]
        self.assertRegex(item["steps"][0], "Dear doe,j: Your 400 jobs that asked for 30G of memory used 8G at most")
        # At 10 GB a job, twelve of each twenty start at once.
        self.assertGreater(self.wait_under(item), 300)
        self.assertLess(self.wait_under(item), self.figures["mean_wait_s"] / 4)
        self.assertNotIn("--memory", self.advice["advised"]["flags"])


class DidItHelp(Advising):
    def capture(self, name, jobs, qos):
        self.replay(NODES + LIMITS, self.record(NODES + LIMITS, jobs, qos=qos))
        (self.folder / name).mkdir()
        for file in "slurm.conf", "trace.sacct", "qos.txt":
            (self.folder / file).rename(self.folder / name / file)
        return self.folder / name

    def test_diff_tells_a_change_of_policy_from_a_change_of_load(self):
        before = self.capture("before", bursts(400), TWO_JOBS)
        raised = self.capture("raised", bursts(400), "Name|MaxJobsPU\nnormal|10\n")
        quiet = self.capture("quiet", bursts(400)[::4], TWO_JOBS)
        both = self.capture("both", bursts(400)[::4], "Name|MaxJobsPU\nnormal|10\n")
        by_policy, by_load, by_both = (study("diff", before, after) for after in (raised, quiet, both))
        self.assertEqual(by_policy["differences"], ["MaxJobsPerUser of the QOS normal: 2, then 10"])
        self.assertLess(abs(by_policy["by_load_s"]), -0.02 * by_policy["by_policy_s"])
        self.assertEqual((by_load["differences"], by_load["by_policy_s"]), ([], 0))
        self.assertAlmostEqual(by_both["by_load_s"] / by_load["by_load_s"], 1, delta=0.02)
        self.assertRegex(text("diff", before, both), r"(?s)jobs a day.*\n  limit .*the load for the other -")

    def test_effect_gives_the_hours_that_loans_saved_and_whom_they_delayed(self):
        lent = [job(720 * (number // 20), 60, "cpu=1", QOS="flex-normal" if number % 20 > 1 else "normal")
                for number in range(200)]
        wide = [job(720 * burst + 5, 10, "cpu=24", NNodes=3, User="bob") for burst in range(10)]
        jobs = [one | {"Start": stamp(720 * (at // 20))} for at, one in enumerate(lent)] + wide
        self.replay(NODES + LIMITS, jobs, qos=TWO_JOBS + "flex-normal|\n")
        effect = study("effect", "--site", self.folder)["effect"]
        # Two at a time, ann's twenty jobs would wait 90 hours. Bob's now waits for theirs to end.
        self.assertAlmostEqual(effect["saved_hours"], 10 * 89, delta=60)
        self.assertEqual(([one["user"] for one in effect["delayed"]], effect["in_force"]), (["bob"], True))


suite.main()
