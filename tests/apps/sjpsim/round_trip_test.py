"""A replay, written out as sacct would, is a record that has the causes of the replay."""
import os
import random

import suite
from small_site import LIMITS, Replay, job, stamp

SEEDS = int(os.environ.get("SJP_SEEDS", "40"))


def draw_site(draw):
    nodes = draw.choice([3, 6, 16])
    parameters = draw.choice(["bf_window=1440", "bf_window=120", "bf_max_job_user=3", "bf_max_job_test=20",
                              "bf_resolution=600,bf_interval=120", "bf_max_job_part=10", "bf_busy_nodes"])
    conf = (f"{LIMITS}GresTypes=gpu\nLicenses=matlab:2\nSchedulerParameters={parameters}\n"
            f"NodeName=n[1-{nodes}] CPUs=16 RealMemory=64000 Features=old\n"
            "NodeName=g[1-2] CPUs=32 RealMemory=128000 Gres=gpu:4 Features=new\n"
            f"PartitionName=main Nodes=n[1-{nodes}],g1 Default=YES\nPartitionName=gpu Nodes=g[1-2]\n"
            f"PartitionName=owner Nodes=n[1-2] PriorityTier={draw.choice([1, 1, 2])} AllowAccounts=lab\n"
            + draw.choice(["", "PriorityType=priority/multifactor\nPriorityWeightFairshare=1000\n"
                               "PriorityWeightAge=500\n"])
            + draw.choice(["", "", "", "SchedulerType=sched/builtin\n"]))
    files = {"qos": f"Name|MaxJobsPU|MaxTRESPU\nnormal|{draw.choice(['', 4, 12])}|{draw.choice(['', 'cpu=64'])}\n",
             "events": "NodeName|TimeStart|TimeEnd|State\n"
                       + draw.choice(["", f"n[2-3]|{stamp(300)}|{stamp(700)}|DRAIN\n"]),
             "reservations": "Name|TimeStart|TimeEnd|NodeNames\n"
                             + draw.choice(["", f"maint|{stamp(900)}|{stamp(1000)}|n[1-{nodes}]\n"])}
    return nodes, conf, files


def draw_job(draw, at):
    run = draw.randint(2, 180)
    more = {"User": draw.choice(["ann", "ann", "bo", "cy", "di"]), "TimelimitRaw": run * draw.choice([1, 2, 4])}
    tres = f"cpu={draw.choice([1, 2, 4, 8, 16])},mem={draw.choice([2, 8, 20, 50])}G"
    kind = draw.random()
    if kind < 0.1:
        count = draw.choice([2, 3])
        return job(at, run, f"cpu={draw.choice([4, 16]) * count},mem={8 * count}G", NNodes=count, **more)
    if kind < 0.25:
        return job(at, run, f"{tres},gres/gpu={draw.choice([1, 2, 4])}", Partition="gpu", **more)
    if kind < 0.4:
        return job(at, run, tres, **draw.choice([{"Partition": "owner"}, {"Constraints": "new"}]), **more)
    return job(at, run, tres + (",license/matlab=1" if kind < 0.45 else ""), **more)


def as_sacct(asked, row):
    nodes = ",".join(share.split(":")[0] for share in row["allocation"].split("+"))
    return asked | {"Eligible": row["eligible"], "Start": row["start"], "End": row["end"], "NodeList": nodes}


class RoundTrip(Replay):
    def test_the_record_of_a_replay_has_its_causes(self):
        seen, worst = set(), 0
        for seed in range(SEEDS):
            draw = random.Random(seed)
            nodes, conf, files = draw_site(draw)
            count = draw.choice([60, 300])
            span = int(count * 50 / (nodes + 2) / draw.choice([0.6, 0.9, 1.3]))
            jobs = [draw_job(draw, at) for at in sorted(draw.randrange(span) for _ in range(count))]
            with self.subTest(seed=seed):
                self.replay(conf, jobs, "why", **files)
                replay = self.result["why"]
                rows = {int(row["job_id"]): row for row in self.rows}
                self.replay(conf, [as_sacct(one, rows[number]) for number, one in enumerate(jobs, 1)], "why", **files)
                record = self.result["why"]
                total_s = replay["total_wait_s"]
                self.assertEqual((replay["of"], record["of"], record["total_wait_s"]), ("replay", "record", total_s))
                worst = max(worst, record["wait_s"]["unexplained"] / total_s)
                self.assertLess(record["wait_s"]["unexplained"], 0.02 * total_s)
                for cause, wait_s in replay["wait_s"].items():
                    self.assertAlmostEqual(record["wait_s"][cause], wait_s, delta=0.02 * total_s, msg=cause)
                seen |= {cause for cause, wait_s in replay["wait_s"].items() if wait_s > 0.02 * total_s}
        print(f"At most {worst:.2%} of a record's waiting was unexplained.")
        self.assertGreaterEqual(seen, {"limit", "reserved", "partition", "memory", "gpus", "fragmented", "full",
                                       "latency", "outage", "constraint"})


class AnyRecord(Replay):
    def test_every_second_of_it_has_a_cause_and_every_job_is_replayed(self):
        """Its starts and nodes are drawn, so it agrees with nothing in slurm.conf."""
        for seed in range(SEEDS):
            draw = random.Random(seed)
            nodes, conf, files = draw_site(draw)
            conf += "PreemptType=preempt/partition_prio\nPreemptMode=" + draw.choice(["REQUEUE", "SUSPEND,GANG"]) + "\n"
            jobs, total_s = [], 0
            for at in sorted(draw.randrange(1500) for _ in range(120)):
                one, until = draw_job(draw, at), at + draw.choice([0, 1, 20, 400])
                total_s += 60 * (until - at)
                jobs.append(one | draw.choice(
                    [{"Start": stamp(until), "NodeList": draw.choice(["", f"n{draw.randint(1, nodes + 1)}", "g1"])}] * 4
                    + [{"Start": "None", "End": stamp(until), "State": "CANCELLED", "ElapsedRaw": 0}]))
            flags = draw.choice([[], ["--placement=sjp"], ["--scheduler=easy"]])
            with self.subTest(seed=seed):
                self.replay(conf, jobs, "why", **files)
                why = self.result["why"]
                self.assertEqual((why["jobs"], sum(why["wait_s"].values())), (120, total_s))
                self.assertEqual(sum(row["total_wait_s"] for row in why["by"]["day"]), total_s)
                self.assertEqual(sum(row["wait_s"] for row in why["behind"] if row["cause"] == "unexplained"),
                                 why["wait_s"]["unexplained"])
                self.replay(conf, jobs, "why", "--replay", *flags, **files)
                self.assertEqual(self.result["why"]["jobs"], 120)
                self.assertLessEqual(self.figures["given_wait_share"] * sum(
                    one["Start"] - one["Submit"] for one in jobs if one["Start"] != "None"),
                    why["wait_s"]["unexplained"] + 1)


suite.main()
