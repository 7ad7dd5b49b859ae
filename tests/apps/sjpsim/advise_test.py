"""sjpsim advise, on sites whose cure is known."""
import random

import suite
from sjpsim import study, text
from small_site import LIMITS, Replay, job

NODES = "NodeName=n[1-4] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n"


def bursts(count, tres="cpu=1", **more):
    """Twenty jobs every six hours."""
    draw = random.Random(1)
    return [job(360 * (number // 20), draw.randint(20, 60), tres, **more) for number in range(count)]


class Advise(Replay):
    def advise(self, conf, jobs, **files):
        self.replay(conf, jobs, **files)
        self.printed = text("advise", "--site", self.folder)
        self.assertLessEqual(len(self.printed.splitlines()), 40)
        return study("advise", "--site", self.folder)

    def test_a_missing_default_is_found_and_its_flags_give_the_gain(self):
        result = self.advise(NODES, bursts(400, ReqTRES="cpu=1"))
        first, advised = result["advice"][0], result["advised"]
        self.assertEqual((first["kind"], first["holds"]), ("slurm", True))
        self.assertEqual(first["flags"], ["--set", "DefMemPerCPU=4000"])
        self.assertIn("DefMemPerCPU=4000  # in slurm.conf", advised["steps"])
        self.assertIn("DefMemPerCPU=4000", self.printed)
        change = first["mean_wait_s"]
        self.assertTrue(change["low"] <= change["change"] <= change["high"] < -0.9, change)
        self.assertLess(study("--site", self.folder, *advised["flags"])["runs"][0]["mean_wait_s"], 10)

    def test_a_cap_is_lent_past_and_its_cost_is_shown_but_it_is_never_dropped(self):
        result = self.advise(NODES + LIMITS, bursts(400), qos="Name|MaxJobsPU\nnormal|2\n")
        self.assertIn("limits.mode=flex", result["advised"]["flags"])
        self.assertIn("sjpctl loans setup >loans.sh", result["advised"]["steps"])
        self.assertIn("Without any caps", result["policy_costs"][0])
        flags = " ".join(flag for item in result["advice"] for flag in item["flags"])
        self.assertNotRegex(flags, "qos\\.|Enforce|Fairshare|WeightQOS")

    def test_a_cap_that_no_loan_could_lift_is_named_as_sjpctl_names_it(self):
        result = self.advise(NODES + LIMITS, bursts(400), qos="Name|MaxJobsPU|GrpTRES\nnormal|2|cpu=30\n")
        self.assertNotIn("limits.mode=flex", result["advised"]["flags"])
        self.assertRegex(result["policy_costs"][-1], r"A job of normal gets no loan .*\(group_limit\)")

    def test_a_free_line_that_does_as_well_as_sjp_comes_first(self):
        conf = NODES.replace("Nodes=ALL", "Nodes=n1") + "PartitionName=other Nodes=n[2-4]\n"
        result = self.advise(conf, bursts(400))
        self.assertEqual(result["advised"]["flags"], ["--placement", "open"])
        self.assertEqual([item["kind"] for item in result["advice"][:2]], ["slurm", "sjp"])
        self.assertIn('"main,other"', result["advised"]["steps"][0])
        self.assertIn("do as well as sjp", result["verdict"][0])

    def test_a_user_gets_a_note_and_a_node_its_price(self):
        result = self.advise(NODES, bursts(400, "cpu=1,mem=30G", MaxRSS="1G"))
        by_kind = {item["kind"]: item for item in reversed(result["advice"])}
        self.assertRegex(by_kind["users"]["steps"][0], "Dear ann: Your 400 jobs used 3% of the memory.* less")
        self.assertEqual(by_kind["users"]["flags"], ["--memory", "x1.5", "--only-users", "ann"])
        self.assertEqual(study("--site", self.folder, *by_kind["hardware"]["flags"])["cluster"]["nodes"], 5)
        self.assertNotIn("--memory", result["advised"]["flags"])

    def test_a_user_with_a_comma_in_the_name_gets_a_note_whose_flags_work(self):
        result = self.advise(NODES, bursts(400, "cpu=1,mem=30G", MaxRSS="1G", User="doe,j"))
        item = next(item for item in result["advice"] if item["kind"] == "users")
        self.assertIn("Dear doe,j:", item["steps"][0])
        self.assertLess(study("--site", self.folder, *item["flags"])["runs"][0]["mean_wait_s"], 10)

    def test_what_wins_in_one_stretch_alone_does_not_hold(self):
        result = self.advise(NODES, bursts(60, ReqTRES="cpu=1") + bursts(400)[60:])
        self.assertEqual((result["advice"][0]["holds"], result["advised"]["flags"]), (False, []))
        self.assertIn("only one stretch", result["advice"][0]["doubt"])

    def test_a_large_gain_in_too_few_replicas_asks_for_more(self):
        result = study("advise", "--workload=slim-fat", "--jobs=6000", "--placement=static", "--seeds=2")
        self.assertEqual(result["advised"]["flags"], [])
        self.assertIn("more replicas with --seeds", result["verdict"][1])

    def test_nothing_is_advised_without_waits_or_without_enough_jobs(self):
        for jobs, why in [(bursts(400), "hardly wait"), (bursts(60, "cpu=8"), "too short"),
                          ([job(0, 60)] * 300, "too short")]:
            result = self.advise(NODES, jobs)
            self.assertEqual((result["advice"], result["advised"]), ([], {"flags": [], "steps": []}))
            self.assertIn(why, result["verdict"][0])


suite.main()
