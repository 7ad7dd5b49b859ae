"""One seed of the trials, and their judge. `./dev trial` plays the rest."""
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

import advice_trial
import paste
import suite
import trial
from sites import Planted

os.environ["SJP_BUILD"] = sys.argv.pop(1)


def verdict(planted, behind="", reason="QOSGrpJobsLimit", **wait_s):
    first = max(wait_s, key=wait_s.get)
    why = {"wait_s": {"latency": 0} | wait_s, "behind": [{"cause": first, "what": behind, "wait_s": 1}]}
    return trial.judge(planted, {reason: 9, "None": 1}, why).name


class Trial(unittest.TestCase):
    def test_a_cause_that_the_capture_shows_must_come_first_with_its_setting(self):
        cap = Planted("limit", "GrpJobs=2", "QOSGrpJobsLimit")
        self.assertEqual(verdict(cap, "GrpJobs=2 of the QOS a", limit=9, full=1), "right")
        self.assertEqual(verdict(cap, "GrpJobs=3 of the QOS a", limit=9), "wrong")
        self.assertEqual(verdict(cap, "GrpJobs=2", full=9, limit=1), "wrong")
        self.assertEqual(verdict(cap, unexplained=9), "missed")
        self.assertEqual(verdict(cap, "GrpJobs=2", "Priority", limit=9), "void")

    def test_a_hidden_one_must_be_unexplained_or_go_by_the_reason(self):
        cap = Planted("limit", "", "QOSGrpJobsLimit", hidden=True)
        self.assertEqual(verdict(cap, unexplained=9, full=1), "right")
        self.assertEqual(verdict(cap, "Slurm said QOSGrpJobsLimit", limit=9), "right")
        self.assertEqual(verdict(cap, "GrpTRES=cpu=4", limit=9), "wrong")
        self.assertEqual(verdict(cap, unexplained=6, full=4), "wrong")

    def test_a_promise_is_kept_within_five_points_or_a_quarter(self):
        def verdict_at(promised, after_s, left=()):
            return advice_trial.judge({"slurm": "", "promised": promised, "before_s": 100, "after_s": after_s,
                                       "by_policy_s": 0, "left_behind": left}).name
        self.assertEqual([verdict_at(0.1, 94), verdict_at(0.1, 96), verdict_at(0.8, 39), verdict_at(0.8, 41)],
                         ["kept", "missed", "kept", "missed"])
        self.assertEqual([verdict_at(0.03, 101), verdict_at(0.5, 50, ["a QOS"])], ["worse", "void"])

    def test_the_printed_edits_give_the_site_that_the_flags_do_and_the_way_back_undoes_them(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        conf = ("DefMemPerNode=0\nNodeName=n1 CPUs=8 RealMemory=8000\nNodeName=n2 CPUs=8 RealMemory=8000\n"
                "PartitionName=main Default=YES Nodes=n1\nPartitionName=own Nodes=n2 AllowAccounts=own\n")
        (folder / "trace.sacct").write_text("JobID|Submit|ElapsedRaw|TimelimitRaw|ReqTRES|MaxRSS|Partition\n" + "".join(
            f"{job}|{1709510400 + job // 12 * 7200}|600|20|cpu=1|500M|main\n" for job in range(1, 300)))
        (folder / "slurm.conf").write_text(conf)

        def wait_s(*flags):
            return json.loads(trial.sjpsim("--site", folder, "--json", *flags))["runs"][0]["mean_wait_s"]

        printed, before_s = trial.sjpsim("advise", "--site", folder, "--steps"), wait_s()
        items = json.loads(trial.sjpsim("advise", "--site", folder, "--json"))["advice"]
        self.assertEqual([item["name"] for item in items], ["default-memory", "node"])
        administrator = paste.Administrator(folder, lambda command: "")
        for number, item in enumerate(items, 1):
            promised_s = wait_s(*item["flags"])
            for steps, expected_s in zip(paste.printed_steps(printed, number, number == 1), (promised_s, before_s)):
                administrator.follow(steps)
                self.assertEqual(wait_s(), expected_s)

    @unittest.skipUnless(os.geteuid() == 0, "root")
    def test_a_cap_is_found_on_a_real_slurm(self):
        self.assertEqual(trial.campaign([1]), ["right"])


suite.main()
