"""A few seeds of the twin campaign. `./dev twin` plays many more."""
import os
import sys
import unittest

import suite
import twin

os.environ["SJP_BUILD"] = sys.argv.pop(1)


def record(**parts):
    row = {"Name": "a", "Partition": "cpu", "TimeLimit": "1:00", "tres-alloc": "cpu=1,mem=1G,node=1,billing=13"}
    ran = {"a": row | parts.pop("row", {})}
    return {"refused": {}, "ran": ran, "waited": {}, "beside room": {}, "breaches": []} | parts


class Twin(unittest.TestCase):
    def test_each_kind_of_harm_is_named(self):
        def harms(**parts):
            return "; ".join(twin.harms(record(), record(**parts)))
        waiting = {"a": {"Reason": "BadConstraints", "Partition": "cpu", "on": "n1", "admin_comment": ""}}
        self.assertEqual(harms(), "")
        self.assertIn("rejected", harms(ran={}, refused={"a (-c1)": "no"}))
        self.assertIn("killed", harms(ran={}))
        self.assertIn("never started", harms(ran={}, waited=waiting))
        self.assertIn("beside room", harms(**{"beside room": waiting}))
        self.assertIn("limit", harms(row={"TimeLimit": "0:30"}))
        self.assertIn("resized", harms(row={"tres-alloc": "cpu=2,mem=1G,node=1,billing=13"}))
        self.assertIn("billed 61", harms(row={"tres-alloc": "cpu=1,mem=1G,node=1,billing=61"}))

    @unittest.skipUnless(os.geteuid() == 0, "it needs root")
    def test_no_job_is_harmed(self):
        failed, marks = twin.campaign([1, 2, 4, 15])
        self.assertEqual(failed, 0)
        self.assertLessEqual({"pin", "placed", "released", "was", "qos"}, set(marks))


suite.main()
