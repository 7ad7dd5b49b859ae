"""What a site's jobs wait for, in replays small enough to work out by hand. Times are in minutes."""
import suite
from sjpsim import attempt, study
from small_site import FAIR, LIMITS, ONE_NODE, Replay, job, stamp


class Preemption(Replay):
    JOBS = [job(0, 60, Partition="low"), job(10, 20, "cpu=4")]

    def conf(self, mode, low=""):
        return f"PreemptType=preempt/partition_prio\nPreemptMode={mode}\n{ONE_NODE}PartitionName=low Nodes=ALL {low}\n"

    def test_a_cancelled_job_loses_its_work(self):
        for placement in ("recorded", "open", "sjp"):
            self.assertEqual(self.replay(self.conf("CANCEL"), self.JOBS, "--placement", placement), [(0, 10), (10, 30)])
            self.assertEqual((self.figures["preemptions"], self.figures["lost_cpu_hours"]), (1, 8 * 10 / 60))

    def test_a_requeued_job_begins_again_and_all_its_pending_time_counts(self):
        for placement in ("recorded", "sjp"):
            self.assertEqual(self.replay(self.conf("REQUEUE"), self.JOBS, "--placement", placement),
                             [(30, 90), (10, 30)])
            self.assertEqual((self.figures["max_wait_s"], self.rows[0]["preemptions"]), (20 * 60, "1"))
            self.assertAlmostEqual(self.figures["cpu_utilization"], (8 * 70 + 4 * 20) / (8 * 90))
        self.assertEqual(self.replay(self.conf("REQUEUE") + "JobRequeue=0\n", self.JOBS), [(0, 10), (10, 30)])

    def test_a_suspended_job_goes_on_later_and_keeps_its_cpus_from_its_equals(self):
        jobs = [*self.JOBS, job(15, 5, "cpu=2", Partition="low")]
        self.assertEqual(self.replay(self.conf("SUSPEND,GANG"), jobs), [(0, 80), (10, 30), (80, 85)])
        self.assertEqual((self.figures["preemptions"], self.figures["lost_cpu_hours"]), (1, 0))
        self.assertAlmostEqual(self.figures["cpu_utilization"], (8 * 60 + 4 * 20 + 2 * 5) / (8 * 85))

    def test_a_suspended_job_keeps_its_memory(self):
        jobs = [job(0, 60, "cpu=8,mem=30G", Partition="low"), job(10, 20, "cpu=4,mem=8G")]
        self.assertEqual(self.starts(self.conf("SUSPEND,GANG"), jobs), [0, 60])

    def test_grace_and_exempt_time_put_it_off(self):
        self.assertEqual(self.replay(self.conf("CANCEL", "GraceTime=300"), self.JOBS), [(0, 15), (15, 35)])
        self.assertEqual(self.replay(self.conf("CANCEL"), self.JOBS, "--set=partition.low.GraceTime=120")[0], (0, 12))
        self.assertEqual(self.replay(self.conf("CANCEL") + "PreemptExemptTime=25\n", self.JOBS), [(0, 25), (25, 45)])

    def test_nothing_is_preempted_that_is_off_or_of_no_use(self):
        self.assertEqual(self.starts(self.conf("CANCEL", "PreemptMode=OFF"), self.JOBS), [0, 60])
        jobs = [job(0, 60, "cpu=2", Partition="low"), job(0, 60, "cpu=6", Partition="low"), job(10, 5, "cpu=6")]
        self.assertEqual(self.replay(self.conf("CANCEL"), jobs), [(0, 60), (0, 10), (10, 15)])

    def test_a_qos_preempts_those_that_it_lists(self):
        conf = f"PreemptType=preempt/qos\nPreemptMode=CANCEL\n{ONE_NODE}"
        qos = ("Name|Priority|Preempt|PreemptMode|GraceTime\n"
               "normal|0|low|cluster|00:00:00\nlow|0||requeue|00:01:00\nmid|0|||\n")
        jobs = [job(0, 60, QOS="low"), job(5, 5, QOS="low"), job(10, 20)]
        self.assertEqual(self.replay(conf, jobs, qos=qos), [(31, 91), (91, 96), (11, 31)])
        self.assertEqual(self.starts(conf, [job(0, 60, QOS="mid"), job(10, 20)]), [0, 60])

    def test_the_runs_of_a_job_that_was_preempted_are_one_job(self):
        jobs = [job(0, 10, Partition="low", State="PREEMPTED", Start=stamp(0)),
                job(10, 20, "cpu=4", State="COMPLETED", Start=stamp(10)),
                job(10, 60, JobID=1, Partition="low", State="COMPLETED", Start=stamp(30))]
        self.assertEqual(self.replay(self.conf("REQUEUE"), jobs), [(30, 90), (10, 30)])
        self.assertEqual(study("validate", "--site", self.folder)["share_close"], 1)


class Caps(Replay):
    GPUS = "NodeName=n[1-3] CPUs=8 RealMemory=32000 Gres=gpu:a100:2\nPartitionName=main Nodes=ALL Default=YES "

    def test_any_tres_can_be_capped(self):
        jobs = [job(0, 10, "cpu=2,mem=4G,gres/gpu=1,gres/gpu:a100=1")] * 3
        for column, cap in (("MaxTRESPU", "gres/gpu=2"), ("GrpTRES", "mem=8G"), ("MaxTRESPA", "gres/gpu:a100=2"),
                            ("GrpTRES", "cpu=100,billing=25")):
            starts = self.starts(LIMITS + self.GPUS + "TRESBillingWeights=CPU=1,GRES/gpu=10\n", jobs,
                                 qos=f"Name|{column}\nnormal|{cap}\n")
            self.assertEqual((cap, starts, self.warnings), (cap, [0, 0, 10], ""))

    def test_an_account_above_caps_those_below(self):
        assoc = "Account|User|ParentName|Share|GrpTRES\nroot|||1|\nschool||root|1|mem=2G\nlab||school|1|\nlab|ann||1|\n"
        self.assertEqual(self.starts(LIMITS + ONE_NODE, [job(0, 10, "cpu=1")] * 3, assoc=assoc), [0, 0, 10])

    def test_a_cap_on_nodes_counts_each_once(self):
        self.assertEqual(self.starts(LIMITS + self.GPUS + "\n", [job(0, 10, "cpu=4")] * 3,
                                     qos="Name|MaxTRESPU\nnormal|node=1\n"), [0, 0, 10])

    def test_run_minutes_come_free_as_jobs_run(self):
        starts = self.starts(LIMITS + ONE_NODE, [job(0, 100, "cpu=2")] * 2, qos="Name|GrpTRESRunMins\nnormal|cpu=300\n")
        self.assertEqual(starts, [0, 50])

    def test_a_job_above_a_limit_on_single_jobs_is_listed(self):
        self.replay(LIMITS + ONE_NODE, [job(0, 1), job(0, 1, "cpu=1,mem=9G")], qos="Name|MaxTRES\nnormal|mem=8G\n")
        self.assertEqual(list(self.figures["unschedulable_jobs"].values()), [["2"]])

    def test_caps_that_are_not_enforced_are_named_first(self):
        starts = self.starts("SchedulerParameters=bf_continue,max_rpc_cnt=9\nOverTimeLimit=5\n" + ONE_NODE,
                             [job(0, 10, "cpu=1")] * 2 + [job(0, 10, JobID="1.batch")],
                             qos="Name|MaxJobsPU\nnormal|1\n")
        grave, setting, slight = self.result["warnings"]
        self.assertEqual((starts, setting), ([0, 0], "OverTimeLimit is not modelled"))
        self.assertIn("AccountingStorageEnforce", grave)
        self.assertRegex(slight, "a job step.*; bf_continue, max_rpc_cnt are not modelled")


class Priority(Replay):
    def test_fair_share_follows_billing_weights(self):
        jobs = [job(0, 30, "cpu=6"), job(0, 30, "cpu=2,mem=30G", User="bo"), job(1, 10, User="bo"), job(2, 10)]
        self.assertEqual(self.starts(FAIR + ONE_NODE, jobs)[2:], [30, 40])
        self.assertEqual(self.starts(FAIR + ONE_NODE, jobs,
                                     "--set=partition.main.TRESBillingWeights=CPU=1,Mem=0.25G")[2:], [40, 30])

    def test_only_so_many_jobs_of_a_partition_get_a_promise(self):
        conf = "NodeName=n[1-2] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n"
        # Job 3 is promised n1, and job 4 both nodes. Job 5 fits on n2 now, but would delay job 4.
        jobs = [job(0, 20), job(0, 60, "cpu=4"), job(1, 60), job(2, 10, "cpu=16", NNodes=2), job(3, 200, "cpu=4")]
        self.assertEqual(self.starts(conf, jobs)[4], 90)
        self.assertEqual(self.starts(conf, jobs, "--set=bf_job_part_count_reserve=1")[4], 3)


class Sizes(Replay):
    THREE = "NodeName=n[1-3] CPUs=64 RealMemory=256000\nPartitionName=main Nodes=ALL Default=YES\n"

    def test_reqnodes_is_a_minimum(self):
        self.assertEqual(self.starts(self.THREE, [job(0, 10, "cpu=192,mem=192G", NNodes="", ReqNodes=1)]), [0])
        self.assertEqual(self.rows[0]["allocation"].count(":64:65536:"), 3)

    def test_a_dump_without_cpus_is_of_whole_nodes(self):
        jobs = [{key: value for key, value in job(0, 10, NNodes=2).items() if key != "ReqTRES"}] * 2
        self.assertEqual(self.starts(self.THREE, jobs), [0, 10])
        self.assertIn("whole nodes", self.warnings)

    def test_uneven_gpus_take_the_one_that_is_left(self):
        conf = "NodeName=n[1-2] CPUs=8 RealMemory=32000 Gres=gpu:t4:2\nPartitionName=main Nodes=ALL Default=YES\n"
        jobs = [job(0, 10, "cpu=1,gres/gpu=1"), job(1, 10, "cpu=4,gres/gpu=3,gres/gpu:t4=3", NNodes=2),
                job(2, 10, "cpu=1,gres/gpu=1")]
        for scheduler in ("slurm", "easy"):
            self.assertEqual(self.starts(conf, jobs, "--scheduler", scheduler), [0, 1, 10])

    def test_mig_slices_are_gpu_types(self):
        conf = ("NodeName=n1 CPUs=8 RealMemory=32000 Gres=gpu:1g.5gb:2,gpu:3g.20gb:1\n"
                "PartitionName=main Nodes=ALL Default=YES\n")
        small, large = (job(0, 10, f"cpu=1,gres/gpu=1,gres/gpu:{kind}=1") for kind in ("1g.5gb", "3g.20gb"))
        self.assertEqual(self.starts(conf, [small, small, large, large]), [0, 0, 0, 10])


class Partitions(Replay):
    CONF = ("PreemptType=preempt/partition_prio\nPreemptMode=REQUEUE\nNodeName=n[1-4] CPUs=8 RealMemory=32000\n"
            "PartitionName=DEFAULT PriorityTier=2\nPartitionName=main Nodes=n1 Default=YES\n"
            "PartitionName=other Nodes=n2\n"
            "PartitionName=short Nodes=n3 MaxTime=30\nPartitionName=spare Nodes=n[2,4] PriorityTier=1\n")
    JOBS = [job(0, 10, Partition=name) for name in ("other", "other", "other", "short", "short", "spare")]

    def partitions(self, *flags):
        self.replay(self.CONF, self.JOBS, *flags)
        return [row["partition"] for row in self.rows]

    def test_debug_and_preemptible_partitions_are_neither_left_nor_offered(self):
        self.assertEqual(self.partitions("--placement=open"), ["main", "other", "main", "short", "short", "spare"])
        self.assertIn('3 jobs: the trace cannot tell a user\'s -p "other"', self.warnings)
        self.assertEqual(self.partitions("--placement=sjp")[3:], ["short", "short", "spare"])

    def test_a_site_can_say_which_others_its_users_name(self):
        for placement in ("open", "sjp"):
            self.assertEqual(self.partitions("--placement", placement, "--own-partitions=other")[:3], ["other"] * 3)


class Arrays(Replay):
    def test_the_hook_sees_an_array_once(self):
        conf = ("NodeName=n[1-2] CPUs=8 RealMemory=32000\n"
                "PartitionName=main Nodes=n1 Default=YES\nPartitionName=more Nodes=n2\n")
        jobs = [job(0, 10, "cpu=4", JobID=f"7_{task}") for task in range(4)]
        jobs += [job(0, 0, JobID="7_[4-9%3]", State="PENDING")]
        alone = self.starts(conf, jobs, "--placement=open")
        self.assertEqual(alone, [0, 0, 0, 10])
        self.assertEqual(self.starts(conf, jobs, "--placement=sjp"), alone)


class History(Replay):
    def test_outages_and_reservations_keep_jobs_off(self):
        events = f"NodeName|TimeStart|TimeEnd|State\n|{stamp(0)}|Unknown|\nn1|{stamp(-5)}|{stamp(10)}|DOWN*\n" \
                 f"n1|{stamp(5)}|{stamp(20)}|DRAIN\nn1|{stamp(20)}|{stamp(99)}|IDLE~\n"
        reservations = "Name|TimeStart|TimeEnd|TRES|NodeNames\n" + "".join(
            f"class|{stamp(at)}|{stamp(at + 20)}|cpu=8|n1\n" for at in (40, 80))
        jobs = [job(0, 10), job(1, 30), job(2, 5, Reservation="class")]
        for placement in ("recorded", "sjp"):
            self.assertEqual(self.starts(ONE_NODE, jobs, "--placement", placement, events=events,
                                         reservations=reservations), [20, 100, 40])

    def test_a_warm_start_has_what_ran_what_waited_and_past_usage(self):
        # Job 2 was kept waiting for no reason that a replay could know. Ann has used more than Bo.
        jobs = [job(0, 50, Start=stamp(0)), job(10, 30, User="cy", Start=stamp(90)), job(95, 10, Start=stamp(130)),
                job(105, 10, User="bo", Start=stamp(120))]
        for placement in ("recorded", "sjp"):
            self.assertEqual(self.replay(FAIR + ONE_NODE, jobs, "--since", stamp(100), "--until", stamp(160),
                                         "--placement", placement),
                             [(90, 120), (130, 140), (120, 130)])
            self.assertEqual([self.figures[name] for name in ("jobs", "mean_wait_s", "period_s", "cpu_utilization")],
                             [1, 900, 3600, 40 / 60])

    def test_without_starts_earlier_jobs_are_replayed(self):
        self.assertEqual(self.starts(ONE_NODE, [job(0, 50), job(10, 30), job(60, 10)], "--since", stamp(60)),
                         [0, 50, 80])
        self.assertEqual((self.figures["jobs"], self.figures["mean_wait_s"]), (1, 1200))
        self.assertIn("no job became eligible", attempt("--site", self.folder, "--since", stamp(61)).stderr)

    def test_utilization_is_over_the_time_in_which_jobs_arrive(self):
        self.replay(ONE_NODE, [job(0, 50), job(50, 50), job(100, 60, "cpu=1")])
        self.assertEqual([self.figures[name] for name in ("cpu_utilization", "period_s", "makespan_s")],
                         [1, 6000, 9600])


class Words(Replay):
    def test_a_miss_is_chance_only_if_the_replicas_differ_as_much(self):
        self.replay(ONE_NODE, [job(0, 600, Start=stamp(0)), job(2, 600, Start=stamp(700))])
        validate = ["validate", "--site", self.folder, "--unexplained=drop"]
        self.assertIn("it is not chance", " ".join(study(*validate, "--seeds=5")["verdict"]))
        self.assertIn("--seeds 10", " ".join(study(*validate)["verdict"]))

    def test_the_flags_of_slurm_scheduler_lab_name_ours(self):
        for flag, ours in (("--backfill-mode", "--scheduler"), ("--calc-period", "PriorityCalcPeriod"),
                           ("--grace-time", "GraceTime")):
            refusal = attempt(flag, "5")
            self.assertEqual((refusal.returncode, ours in refusal.stderr), (2, True))


class SitePolicy(Replay):
    CONF = ("NodeName=n[1-2] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=n1 Default=YES\n"
            "PartitionName=big Nodes=n2 TRESBillingWeights=CPU=2\n")
    JOBS = [job(0, 60), job(1, 60), job(2, 30, Partition="big", ReqTRES="cpu=8,mem=20G")]

    def test_a_job_stays_where_the_rule_put_it_unless_there_is_an_alternative(self):
        self.assertEqual(self.starts(self.CONF, self.JOBS, "--placement=sjp"), [0, 60, 2])
        self.assertEqual(self.figures["coverage"], {"placed": {"jobs": 2, "cpu_hours": 12},
                                                    "no room": {"jobs": 1, "cpu_hours": 8}})
        declared = "--set=topology.alternatives=[{from='main',to='big'}]"
        self.assertEqual(self.starts(self.CONF, self.JOBS, "--placement=sjp", declared), [0, 1, 61])

    def test_gpus_without_cpus_are_stranded_while_a_gpu_job_waits(self):
        conf = "GresTypes=gpu\n" + ONE_NODE.replace("CPUs=8", "CPUs=8 Gres=gpu:2")
        self.assertEqual(self.starts(conf, [job(0, 60, "cpu=5"), job(30, 10, "cpu=4,gres/gpu=1")]), [0, 60])
        # Three CPUs feed neither of two GPUs, for half an hour.
        self.assertAlmostEqual(self.figures["stranded_gpu_hours"], 1, places=2)


suite.main()
