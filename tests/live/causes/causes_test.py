"""The cases of sjpsim why, on a real Slurm: sjpd gives their jobs the same causes."""
import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

if not os.path.exists("/run/rig-sandbox"):
    os.environ["SJP_BUILD"] = str(Path(sys.argv[1]).resolve().parent)
    os.execv(Path(__file__).resolve().parents[1] / "rig", ["rig", "sandbox", sys.executable, "-B", *sys.argv])
# Each of the two modules takes the programs' folder from the arguments.
sys.argv.insert(1, sys.argv[1])

import suite  # noqa: E402
from cause_cases import CASES, CONF, machine_of  # noqa: E402
from sjpd import Daemon, wait_for  # noqa: E402


MORE_NODES = ("NodeName=plain[1-2] CPUs=8 RealMemory=32000\nNodeName=rare CPUs=8 RealMemory=32000 Features=rare\n"
              "PartitionName=constraint Nodes=rare,plain1\nPartitionName=outage Nodes=plain2\n"
              "PartitionName=never Nodes=plain1 MaxTime=1\n"
              "NodeName=g CPUs=8 RealMemory=32000 Gres=gpu:2 Features=g\nPartitionName=stranded Nodes=g\n")


def run(command):
    return subprocess.run(command, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


class RealQueue(unittest.TestCase):
    def test_each_job_has_its_cause_in_explain_the_metrics_and_the_report(self):
        Path("/run/causes.conf").write_text(CONF + "".join(map(machine_of, CASES)) + MORE_NODES, encoding="utf-8")
        run("rig up --cloud --dbd --machine /run/causes.conf --sjp cadence.queue_poll_interval=1 "
            "--sjp general.mode=\\\"observe\\\" >&2")
        run("sacctmgr -i add qos single MaxJobsPerUser=1 && sacctmgr -i modify user root set qos+=single")
        wait_for(lambda: "single" in run("scontrol show assoc_mgr flags=qos"))
        last = {}
        for cause, (_, jobs) in CASES.items():
            for flags, _ in jobs:
                last[cause] = run(f"sbatch --parsable -p {cause} -C {cause} -t 600 --mem=1G {flags} --wrap=true")
        last["throttle"] += "_2"
        run("sbatch -p stranded --mem=30G --wrap=true; sbatch -p stranded -C g --mem=30G --gres=gpu:1 --wrap=true")
        run("scontrol update NodeName=plain2 State=DRAIN Reason=test")
        for cause, flags in [("constraint", "-C rare")] * 2 + [("outage", ""), ("never", "")]:
            last[cause] = run(f"sbatch --parsable -p {cause} -c8 -t 600 --mem=1G {flags} --wrap=true")

        with Daemon(state_dir="/run/sjp") as daemon:
            # The wide job of the case `reserved` finds its node too full.
            expected = {cause: 1 for cause in last} | {"full": 2, "memory": 2, "latency": 0, "unexplained": 0}

            def counts():
                found = re.findall(r'waiting_jobs_by_cause\{cause="(\w+)"\} (\d+)', daemon.get("metrics"))
                return {cause: int(jobs) for cause, jobs in found}
            try:
                wait_for(lambda: counts() == expected)
            except TimeoutError:
                self.assertEqual(counts(), expected, run("squeue"))
            self.assertEqual({cause: daemon.ask("explain", job)["cause"] for cause, job in last.items()},
                             {cause: cause for cause in last})
            self.assertEqual(daemon.ask("status")["cluster"]["idle_gpus_by_cause"], {"memory": 1, "no_demand": 1})
            self.assertIn("3, and 2 idle (1 memory, 1 no_demand)", daemon.text("status"))
            self.assertIn('sjp_idle_gpus_by_cause{cause="memory"} 1', daemon.get("metrics"))
            wait_for(lambda: "should start on memory1 in" in daemon.ask("explain", last["memory"])["outlook"])
            self.assertIn("the memory is not (it asked for 30G)", daemon.text("explain", last["memory"]))
            wait_for(lambda: all(daemon.ask("report")["why"]["wait_s"][cause] > 0 for cause in CASES))
            self.assertGreater(daemon.ask("report")["why"]["idle_gpu_hours"]["memory"], 0)


suite.main()
