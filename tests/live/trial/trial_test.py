"""One seed of the trials, and their judge. `./dev trial` plays the rest."""
import os
import sys
import unittest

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

    @unittest.skipUnless(os.geteuid() == 0, "root")
    def test_a_cap_is_found_on_a_real_slurm(self):
        self.assertEqual(trial.campaign([1]), ["right"])


suite.main()
