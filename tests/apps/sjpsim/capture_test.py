"""What a capture asks for and keeps, with a stand-in for Slurm's commands. tests/live/capture has the real ones."""
import json
import os
import re
from pathlib import Path

import suite
from sjpsim import attempt, study, text
from slurm_model_test import DAY, HOUR, Site, job

CONFIG = """Configuration data as of 2024-05-12T06:00:00
AccountingStorageEnforce = associations,limits,qos
AccountingStorageType   = accounting_storage/slurmdbd
ClusterName             = demo
Licenses                = (null)
PriorityType            = priority/multifactor
PriorityWeightAge       = 10000
PriorityMaxAge          = 1-00:00:00
SelectType              = select/cons_tres
SelectTypeParameters    = CR_CORE_MEMORY
"""


class Capture(Site):
    def capture(self, jobs, *flags, nodes=1, **tables):
        self.jobs = jobs
        rows = [one | {"JobID": number, "Elapsed": "", "Timelimit": f"{one['Timelimit']}:00"}
                for number, one in enumerate(jobs, 1)]
        cluster = {"config": CONFIG, "jobs": rows, "qos": [{"Name": "normal"}],
                   "assoc": [{"Account": "root"}, {"Account": "lab", "ParentName": "root"}],
                   "nodes": "".join(f"NodeName=n{node + 1} CPUTot=16 RealMemory=64000\n" for node in range(nodes)),
                   "partitions": f"PartitionName=main Default=YES Nodes=n[1-{nodes}] TotalCPUs=16\n"}
        commands = self.folder / "bin"
        commands.mkdir(exist_ok=True)
        (commands / "cluster.json").write_text(json.dumps(cluster | tables))
        for name in "sacct", "sacctmgr", "scontrol":
            if not (commands / name).exists():
                (commands / name).symlink_to(Path(__file__).resolve().with_name("slurm_stand_in"))
        return attempt("capture", self.folder, "--since", "2024-05-06", "--until", "2024-05-07", *flags,
                       env=os.environ | {"PATH": f"{commands}:{os.environ['PATH']}", "CLUSTER": str(commands)})

    def column(self, name):
        header, *rows = (line.split("|") for line in (self.folder / "trace.sacct").read_text().splitlines())
        return [row[header.index(name)] for row in rows]

    def test_it_has_the_limits_on_accrual(self):
        jobs = [job(0, 0, 16, 5 * HOUR, user="cy"), *(job(600, hour * HOUR, 16) for hour in (5, 7, 8, 9)),
                job(2400, 6 * HOUR, 16, user="bo")]
        self.capture(jobs, qos=[{"Name": "normal", "MaxJobsAccruePU": 1}])
        self.assertEqual(self.waits()[-1], 19200)

    def test_it_has_the_terms_of_each_qos(self):
        terms = {"Flags": "NoReserve", "MinPrioThreshold": 5, "LimitFactor": 2}
        self.capture([job(0, 0)], qos=[{"Name": "normal"} | terms])
        self.assertRegex(" ".join(sorted(self.replay()["warnings"])), "LimitFactor.*MinPrioThresh.*NoReserve")

    def test_it_has_the_later_reservations_that_a_job_reaches(self):
        def maintenance(name, day):
            return {"Name": name, "TimeStart": f"2024-{day}T08:00:00", "TimeEnd": f"2024-{day}T16:00:00",
                    "TRES": "cpu=32", "NodeNames": "n[1-2]"}
        late = [job(10 * HOUR + late, DAY + 16 * HOUR, 16, 4 * HOUR, 3 * DAY) for late in (0, 60)]
        self.capture([job(1800, 1800, 4), *late], nodes=2,
                     reservation=[maintenance("maint", "05-07"), maintenance("far", "09-01")])
        self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 71980)
        self.assert_why("reserved", "the reservation maint")
        self.assertNotIn("far", (self.folder / "reservations.txt").read_text())

    def test_a_reservation_holds_no_job_that_started_before_it_was_made(self):
        long = {"cpus": 4, "limit": 3 * DAY}
        jobs = [job(0, 0, **long) | {"NodeList": "n1"}, job(2 * HOUR, DAY + HOUR, **long) | {"NodeList": "n1"}]
        self.capture(jobs, reservation=[{"Name": "maint", "TimeStart": "2024-05-07T00:00:00",
                                         "TimeEnd": "2024-05-07T01:00:00", "NodeNames": "n1"}])
        self.assert_as_recorded()
        trace = self.folder / "trace.sacct"
        trace.write_text(trace.read_text().replace("2024-05-06T00:00:00|" * 2, "2024-05-05T23:00:00|" * 2, 1))
        wait_s = study("why", "--site", self.folder, "--since", "2024-05-05")["why"]["wait_s"]
        self.assertEqual((wait_s["unexplained"], wait_s["reserved"], wait_s["latency"]), (HOUR, 23 * HOUR, 0))

    def test_it_has_the_licences_of_slurmdbd_also_under_other_names(self):
        jobs = [job(600, 600 + hour * HOUR, 1, tres="license/solver@flex=1,") for hour in range(3)]
        licenses = "LicenseName=other\n    Total=9 Used=0\nLicenseName=solver@flex\n    Total=1 Used=0 Remote=yes\n"
        for flags, name in ([], "solver@flex"), (["--anonymize"], "licence2"):
            self.capture(jobs, *flags, licenses=licenses)
            self.assertEqual(self.replay()["runs"][0]["mean_wait_s"], 3600)
            self.assert_why("licenses", name)
        self.assertNotIn("solver", "".join(file.read_text() for file in self.folder.glob("*.*")))

    def test_it_has_reason_flags_and_nodes_of_this_cluster_alone(self):
        told = {"Reason": "QOSGrpCpuLimit", "Flags": "SchedBackfill,StartRecieved", "NodeList": "n1"}
        self.capture([job(0, 0) | told, job(0, 0) | {"Cluster": "sibling"}])
        self.assertEqual({name: self.column(name) for name in told}, {name: [value] for name, value in told.items()})

    def test_a_job_on_loan_has_its_own_qos(self):
        mark = "sjp:qos=secret>flex-secret"
        jobs = [job(0, 0, qos="flex-secret") | {"AdminComment": comment + mark, "JobName": name}
                for comment, name in [("", "a"), ("the site's|own\nwords ", "b|\nc")]]
        jobs += [job(0, 0) | {"AdminComment": mark}, job(0, 0, qos="flex-secret") | {"JobName": mark}]
        qos = [{"Name": name} for name in ("normal", "flex-secret", "secret", "flex-normal")]
        self.capture(jobs, qos=qos)
        self.assertEqual(self.column("QOS"), ["secret", "secret", "normal", "flex-secret"])
        self.capture(jobs, "--anonymize", qos=qos)
        self.assertEqual(self.column("QOS"), ["qos1", "qos1", "normal", "flex-qos1"])
        self.assertEqual(re.findall(r"^[\w-]+", (self.folder / "qos.txt").read_text(), re.M),
                         ["Name", "normal", "flex-qos1", "qos1", "flex-normal"])

    def test_a_bar_in_a_constraint_needs_no_warning(self):
        self.capture([job(0, 0) | {"Constraints": "a|b", "JobName": "c|d"}])
        self.assertTrue((self.folder / "trace.sacct").read_text().endswith("|a|b\n"))
        self.assertNotIn("delimiter", str(self.replay()["warnings"]))

    def test_a_partial_capture_says_so_and_never_fits(self):
        jobs = [job(0, hour * HOUR, 16) for hour in range(3)]
        done = self.capture(jobs, denied=["event", "reservation"])
        self.assertEqual(done.returncode, 0)
        self.assertIn("partial capture", done.stderr)
        self.assertRegex((self.folder / "partial.txt").read_text(), "reservations.txt.*\nevents.txt")
        self.assertNotIn("fits", text("validate", "--site", self.folder))
        self.assertIn("partial capture", str(study("why", "--site", self.folder)["warnings"]))
        self.capture(jobs)
        self.assertFalse((self.folder / "partial.txt").exists())
        self.assertIn("fits", text("validate", "--site", self.folder))

    def test_a_heavy_day_comes_in_parts(self):
        jobs = [job(hour * HOUR, hour * HOUR, run=2 * HOUR) for hour in range(24)]
        self.assertEqual(self.capture(jobs, widest_s=2 * HOUR).returncode, 0)
        self.assertEqual(self.column("JobID"), [str(number) for number in range(1, 25)])
        done = self.capture(jobs[:1], widest_s=60)
        self.assertIn("exceeds size limit", done.stderr)
        self.assertEqual((done.returncode, len(self.column("JobID"))), (1, 24))

    def test_it_reaches_back_for_what_a_budget_has_spent(self):
        self.capture([job(-2 * DAY, -2 * DAY), job(0, 0)], qos=[{"Name": "normal", "GrpTRESMins": "cpu=9000"}])
        self.assertEqual(self.column("JobID"), ["1", "2"])


suite.main()
