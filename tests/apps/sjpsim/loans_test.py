"""Loans in the simulator, on sites where a careless one would harm another job. Times are in minutes."""
import suite
from small_site import Replay, job

LENDING = ("--placement=sjp", "--set=limits.mode=flex", "--set=pin.enabled=false",
           "--set=topology.only_alternatives=true")
NODES = ("AccountingStorageEnforce=associations,limits,qos\nNodeName=n[1-10] CPUs=10 RealMemory=100000\n"
         "PartitionName=main Nodes=n[1-10] Default=YES MaxTime=14-0\n")


def everyone_has(names):
    rows = ["root||", "lab||root", "lab|ann|", "lab|bob|", "lab|cy|"]
    return "Account|User|ParentName|QOS|DefaultQOS\n" + "".join(f"{row}|{names}|normal\n" for row in rows)


class Loans(Replay):
    def test_a_job_on_loan_can_be_preempted_as_before(self):
        jobs = [job(0, 120, "cpu=5", QOS="scavenge")] * 20 + [job(30, 60, "cpu=80", User="bob", NNodes=8)]
        starts = self.starts(NODES + "PreemptType=preempt/qos\nPreemptMode=REQUEUE\n", jobs, *LENDING,
                             qos="Name|Priority|Preempt|MaxJobsPU\nnormal|10|scavenge|\nscavenge|0||2\n",
                             assoc=everyone_has("normal,scavenge"))
        self.assertEqual(starts[[row["user"] for row in self.rows].index("bob")], 30)
        self.assertGreater(self.figures["preemptions"], 2)

    def test_no_loan_passes_a_limit_on_all_jobs_of_a_qos(self):
        starts = self.starts(NODES, [job(0, 60, "cpu=5")] * 8, *LENDING,
                             qos="Name|GrpTRES|MaxJobsPU\nnormal|cpu=20|2\n", assoc=everyone_has("normal"))
        self.assertEqual(starts.count(0), 2)

    def test_the_room_of_a_job_is_kept_though_a_cap_holds_another_of_its_owner(self):
        conf = NODES + ("GresTypes=gpu\nAccountingStorageTRES=gres/gpu\nSchedulerParameters=bf_window=60\n"
                        "NodeName=g1 CPUs=2 RealMemory=100000 Gres=gpu:1\nPartitionName=gpu Nodes=g1\n")
        on_gpu = job(0, 600, "cpu=1,gres/gpu=1", User="bob", Partition="gpu")
        jobs = [job(0, 180, "cpu=30", User="cy", NNodes=3), on_gpu, on_gpu,
                job(1, 60, "cpu=90", User="bob", NNodes=9), *[job(2, 300, "cpu=5", QOS="small")] * 5]
        starts = self.starts(conf, jobs, *LENDING, assoc=everyone_has("normal,small"),
                             qos="Name|MaxJobsPU|MaxTRESPU\nnormal||gres/gpu=1\nsmall|1|\n")
        self.assertEqual(starts[3], 180)

    def test_a_loan_starts_only_where_its_room_was_checked(self):
        conf = NODES + "NodeName=s[1-2] CPUs=10 RealMemory=100000\nPartitionName=special Nodes=s[1-2] PriorityTier=5\n"
        starts = self.starts(conf, [job(0, 60, "cpu=5")] * 9, *LENDING, "--also-in=special",
                             '--set=topology.exclude_partitions=["special"]',
                             qos="Name|MaxJobsPU\nnormal|1\n", assoc=everyone_has("normal"))
        self.assertLess(max(starts), 60)
        self.assertEqual([row["allocation"][0] for row in self.rows].count("s"), 1)


suite.main()
