"""sjpsim why."""
import random

import suite
from cause_cases import CASES, CONF, QOS, jobs_of, machine_of
from sjpsim import attempt, study, text
from small_site import ONE_NODE, Replay, job, stamp


class Why(Replay):
    def why(self, conf, jobs, *flags, **files):
        self.replay(conf, jobs, "why", *flags, **files)
        return self.result["why"]

    def test_each_cause_can_be_the_whole_answer(self):
        for cause in CASES:
            with self.subTest(cause):
                self.why(CONF + machine_of(cause), jobs_of(cause), qos=QOS)
                last = max(self.rows, key=lambda row: (int(row["start"]), row["job_id"]))
                self.assertGreater(int(last[f"{cause}_s"]), 0.99 * 600 * 60)
                self.assertGreater(int(last[f"{cause}_s"]), 0.99 * (int(last["start"]) - int(last["eligible"])))

    def test_a_job_that_has_room_waits_only_for_the_scheduler(self):
        why = self.why(ONE_NODE + "SchedulerParameters=defer,sched_interval=-1,bf_interval=300\n",
                       [job(0, 1, "cpu=1"), job(1, 60, "cpu=1"), job(7, 60, "cpu=1")])
        self.assertGreater(why["total_wait_s"], 300)
        self.assertEqual(why["wait_s"]["latency"], why["total_wait_s"])

    def test_a_job_that_waits_for_other_nodes_keeps_no_room_even_in_a_long_trace(self):
        conf = (ONE_NODE + "NodeName=m1 CPUs=8 RealMemory=32000\nPartitionName=other Nodes=m1\n"
                "SchedulerParameters=defer,sched_interval=-1,bf_interval=300,bf_max_job_start=1\n")
        short = [job(120 * (number // 4), 30, "cpu=1") for number in range(2000)]
        why = self.why(conf.replace("Nodes=ALL", "Nodes=n1"), [job(0, 70000, Partition="other")] * 2 + short)
        self.assertGreater(why["wait_s"]["latency"], 2000 * 300)
        self.assertEqual(why["wait_s"]["reserved"], 0)

    def test_idle_cpus_go_to_the_jobs_that_want_them_and_the_rest_to_no_demand(self):
        # For ten hours one CPU is busy and one more is wanted; for the next ten, only the second job runs.
        why = self.why(machine_of("memory"), jobs_of("memory"), "--scheduler=easy")
        self.assertEqual({cause: hours for cause, hours in why["idle_cpu_hours"].items() if hours},
                         {"memory": 10, "no_demand": 6 * 10 + 7 * 10})

    def test_it_names_the_cap_the_reservation_and_the_missing_default(self):
        def behind(*arguments, **files):
            return self.why(*arguments, **files)["behind"][0]["what"]
        self.assertEqual(behind(CONF + machine_of("limit"), jobs_of("limit"), qos=QOS),
                         "MaxJobsPerUser=1 of the QOS single")
        self.assertEqual(behind(CONF + ONE_NODE, [job(0, 60, "cpu=3")] * 2, qos=QOS,
                                assoc="Account|User|ParentName|GrpTRES\nlab||root|cpu=4\nlab|ann||\n"),
                         "GrpTRES=cpu=4 of the account lab")
        self.assertIn("no DefMemPerCPU", behind(ONE_NODE, [job(0, 60, ReqTRES="cpu=1")] * 2))
        self.assertEqual(behind(ONE_NODE, [job(0, 60)], "--add",
                                f"ReservationName=maint StartTime={stamp(30)} Duration=60 Nodes=ALL"),
                         "the reservation maint")

    def test_the_causes_sum_to_the_totals(self):
        conf = (CONF + "PreemptType=preempt/partition_prio\nNodeName=n[1-4] CPUs=8 RealMemory=32000 Gres=gpu:1\n"
                "PartitionName=main Nodes=n[1-3] Default=YES PriorityTier=2\nPartitionName=low Nodes=ALL\n")
        for seed in range(12):
            draw = random.Random(seed)
            count = draw.choice([30, 1500])
            jobs = [job(draw.randrange(20 * count), draw.randint(1, 200),
                        f"cpu={draw.randint(1, 8)},mem={draw.randint(1, 30)}G"
                        + draw.choice(["", "", "", ",gres/gpu=1", ",license/matlab=1"]),
                        User=draw.choice(["ann", "bob"]), QOS=draw.choice(["normal"] * 4 + ["single"]),
                        Partition=draw.choice(["main", "low"])) for _ in range(count)]
            mode = draw.choice(["REQUEUE", "CANCEL", "SUSPEND,GANG"])
            flags = draw.choice([[], ["--placement=sjp"], ["--scheduler=easy"], ["--since", stamp(5 * count)]])
            with self.subTest(seed=seed):
                why = self.why(f"{conf}PreemptMode={mode}\n", jobs, *flags, qos=QOS)
                total_s = self.figures["jobs"] * self.figures["mean_wait_s"]
                idle_hours = (1 - self.figures["cpu_utilization"]) * 32 * self.figures["period_s"] / 3600
                self.assertGreater(total_s, 0)
                for found in (why["total_wait_s"], sum(why["wait_s"].values()),
                              *(sum(sum(row["wait_s"].values()) for row in rows) for rows in why["by"].values())):
                    self.assertAlmostEqual(found / total_s, 1, places=9)
                for found in (why["total_idle_cpu_hours"], sum(why["idle_cpu_hours"].values())):
                    self.assertAlmostEqual(found / idle_hours, 1, places=9)
                self.assertGreaterEqual(min(*why["wait_s"].values(), *why["idle_cpu_hours"].values()), 0)

    def test_replicas_are_averaged_and_every_format_agrees(self):
        result = study("why", "--seeds", 3)
        run, why = result["runs"][0], result["why"]
        self.assertAlmostEqual(why["total_wait_s"] / run["jobs"] / run["mean_wait_s"], 1)
        rows = [line.split("|") for line in text("why", "--seeds", 3, "--parsable2").splitlines()[1:]]
        self.assertAlmostEqual(sum(float(row[2]) for row in rows) / why["total_wait_s"], 1)
        self.assertLessEqual(len(text("why").splitlines()), 36)
        self.assertEqual(attempt("why", "--placement=pooled").returncode, 2)


suite.main()
