"""What lending idle room gains on a real Slurm, beside what sjpsim predicts from a capture of the run without sjp."""
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from borrowing import run_printed
from slurm import comes_true, queue, run, start
from twin import in_sandbox

# Synthetic: room for 16 jobs, and a cap of 6 for each user. One user sends a burst, and another stays under the cap.
MACHINE = """NodeName=n[1-4] CPUs=32 RealMemory=128000
PartitionName=main Nodes=ALL Default=YES MaxTime=1-0
"""
BURST, OTHERS = 48, 10


def submit(user, run_s):
    run(f"rig as {user} sbatch -o /dev/null -D /tmp -c8 --mem=8G -t 2 --wrap", f"exec sleep {run_s}")


def real_waits():
    rows = run("env SLURM_TIME_FORMAT=%s sacct -aXnP -S now-1hour -E now -s CD -o Submit,Start").stdout.split()
    return [int(began) - int(submitted) for submitted, began in (row.split("|") for row in rows)]


def simulated_wait(*flags):
    study = run("sjpsim --site /run/rig/site --seeds 10 --json", *flags).stdout
    return json.loads(study)["runs"][0]["mean_wait_s"]


def play(with_sjp):
    Path("/run/rig/machine.conf").write_text(MACHINE)
    start(["--dbd", "--machine", "/run/rig/machine.conf"], {"limits.mode": "flex"} if with_sjp else None)
    run("sacctmgr -iQ modify qos normal set MaxJobsPerUser=6")
    if with_sjp:
        assert comes_true(lambda: run_printed("setup").returncode == 0, 30)
        run("rig stop sjpd")
        run("rig start sjpd")
    for job in range(BURST):
        submit("alice", 30 + job % 4 * 10)
    for _ in range(OTHERS):
        time.sleep(15)
        submit("carol", 30)
    assert comes_true(lambda: not queue() and len(real_waits()) == BURST + OTHERS, 600), queue()
    waits = {"real": statistics.mean(real_waits())}
    if not with_sjp:
        run("sjpsim capture /run/rig/site --since 1h")
        waits |= {"simulated": simulated_wait(),
                  "predicted": simulated_wait("--placement=sjp", "--set=limits.mode=flex")}
    return waits


def main():
    with ThreadPoolExecutor() as pool:
        without, with_sjp = pool.map(lambda side: in_sandbox("loans.py", side), ("without", "with"))
    for name, before, after in [("Real", without["real"], with_sjp["real"]),
                                ("Simulated", without["simulated"], without["predicted"])]:
        print(f"{name}: a mean wait of {before:.0f} s without sjp and {after:.0f} s with, {after / before - 1:+.0%}")
    sys.exit(0 if with_sjp["real"] < without["real"] else 1)


if __name__ == "__main__":
    print(json.dumps(play(sys.argv[1] == "with"))) if len(sys.argv) > 1 else main()
