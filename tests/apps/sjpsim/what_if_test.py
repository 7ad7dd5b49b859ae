"""Changing a site from the command line."""
import suite
from sjpsim import attempt, study
from small_site import HEAD, ONE_NODE, Replay, job, stamp

TWO = [job(0, 60, "cpu=4")] * 2
FULL = [job(0, 60)] * 2


class WhatIf(Replay):
    def test_a_cap_is_set_even_where_the_site_has_none_and_is_lifted(self):
        for cap in ("MaxTRESPerUser=cpu=4", "MaxJobsPU=1", "GrpTRES=mem=1G", "maxjobsperaccount=1"):
            self.assertEqual(self.starts(ONE_NODE, TWO, "--set", f"qos.normal.{cap}"), [0, 60], cap)
        self.assertIn("AccountingStorageEnforce=limits", self.warnings)
        capped = ONE_NODE + "AccountingStorageEnforce=limits\n", TWO
        qos = "Name|MaxTRESPU\nnormal|cpu=4,mem=1G\n"
        self.assertEqual(self.starts(*capped, "--set", "qos.normal.MaxTRESPerUser=cpu=-1", qos=qos), [0, 60])
        self.assertEqual(self.starts(*capped, "--set", "qos.normal.MaxTRESPerUser=cpu=-1,mem=-1", qos=qos), [0, 0])

    def test_some_nodes_of_a_line_are_changed(self):
        conf = "NodeName=n[1-3] Sockets=2 CoresPerSocket=4 RealMemory=32000\nPartitionName=main Nodes=ALL\n"
        self.replay(conf, TWO, "--set", "node.n[1,3].CPUs=10")
        self.assertEqual(self.result["cluster"]["cpus"], 28)
        self.assertEqual(self.starts(conf, FULL, "--set", "node.n[2-3].State=DOWN"), [0, 60])

    def test_a_new_node_joins_the_partitions_named_or_else_the_default(self):
        conf = "NodeName=n1 CPUs=8 RealMemory=32000\nPartitionName=main Nodes=n1 Default=YES\nPartitionName=b\n"
        node = "NodeName=new CPUs=8 RealMemory=32000"
        self.assertEqual(self.starts(conf, FULL, "--add", node), [0, 0])
        self.assertEqual(self.starts(conf, FULL, "--add", node + " Partitions=b"), [0, 60])
        self.assertEqual(self.starts(conf, FULL, "--add", node, "--add", "PartitionName=c Nodes=new"), [0, 60])
        self.assertEqual(self.starts(conf, FULL, "--add", node + " Partitions=b", "--also-in", "b"), [0, 0])
        self.assertEqual(study("--add", "NodeName=new CPUs=100")["cluster"]["cpus"], 228)

    def test_maintenance_keeps_out_a_job_that_would_run_into_it(self):
        for times in (f"StartTime={stamp(30)} Duration=60", "StartTime=now+30minutes EndTime=2024-03-04T01:30"):
            self.assertEqual(self.starts(ONE_NODE, [job(0, 60)], "--add", f"ReservationName=m {times} Nodes=ALL"), [90])

    def test_memory_can_follow_what_jobs_used_for_some_users_alone(self):
        jobs = [job(0, 60, "cpu=1,mem=30G", MaxRSS="8G"), job(0, 60, "cpu=1,mem=30G", User="bob", MaxRSS=""),
                {"JobID": "2.batch", "MaxRSS": str(8 << 30)}]
        for flags, starts in {"recorded": [0, 60], "used": [0, 0], "x1.5": [0, 0], "x2": [0, 60], "x999": [0, 60],
                              "used --only-users ann": [0, 60], "used --only-users ann,bob": [0, 0]}.items():
            self.assertEqual(self.starts(ONE_NODE, jobs, "--memory", *flags.split()), starts, flags)

    def test_each_try_and_another_folder_are_paired_with_today(self):
        self.replay(ONE_NODE, FULL + [job(0, 1, User="bob", QOS="high")], "--by", "user,qos,day")
        self.assertEqual({by: [row["name"] for row in self.figures["wait_by"][by]] for by in ("user", "qos", "day")},
                         {"user": ["ann", "bob"], "qos": ["normal", "high"], "day": ["2024-03-04"]})
        (self.folder / "larger").mkdir()
        self.write("larger/slurm.conf", HEAD + ONE_NODE.replace("CPUs=8", "CPUs=24"))
        runs = study("--site", self.folder, "--against", self.folder / "larger", "--try",
                     "NodeName=n[2-3] CPUs=8 RealMemory=32000; bf_window=60")["runs"]
        self.assertEqual([run["label"] for run in runs], ["today", str(self.folder / "larger"), "NodeName=n[2-3]"])
        for run in runs[1:]:
            self.assertLess(run["mean_wait_s"], 5)
            self.assertTrue(run["against_first"]["mean_wait_s"]["significant"])

    def test_a_mistake_is_named(self):
        self.replay(ONE_NODE, TWO)
        for status, cause, flags in [
            (2, "nearest is MaxJobsPerUser", ["--set", "qos.normal.MaxJobPerUser=1"]),
            (2, "QOS 'nromal'", ["--set", "qos.nromal.MaxJobsPerUser=1"]),
            (2, "such as cpu=400", ["--set", "qos.normal.MaxTRESPerUser=400"]),
            (2, "such as cpu=400", ["--set", "qos.normal.MaxTRESPerUser=cpus=400"]),
            (2, "no node 'n2'", ["--set", "node.n[1-2].Weight=1"]),
            (2, "NodeName=", ["--add", "bf_window=1"]),
            (2, "no partition 'b'", ["--add", "NodeName=x Partitions=b"]),
            (2, "Duration=", ["--add", "ReservationName=m StartTime=now Nodes=ALL"]),
            (2, "made up", ["--nodes", 2, "--add", "NodeName=x"]),
            (2, "'eve'", ["--only-users", "eve"]),
            (1, "MaxRSS", ["--memory", "used"]),
            (1, "not a folder", ["--against", self.folder / "slurm.conf"]),
        ]:
            done = attempt("--site", self.folder, *flags)
            self.assertEqual((done.returncode, cause.replace("'", "") in done.stderr.replace('"', "").replace("'", "")),
                             (status, True), done.stderr)


suite.main()
