"""How busy a real Slurm stays under a long queue of 20 s jobs, without sjp and under each profile of the twin."""
import json
import statistics
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from script import PROFILES
from slurm import run, start
from twin import in_sandbox

# Synthetic: 640 CPUs, and jobs of 8.
MACHINE = """SchedulerParameters=bf_interval=30
NodeName=n[1-10] CPUs=64 RealMemory=256000
PartitionName=main Nodes=ALL Default=YES MaxTime=1-0
"""
JOBS = 600
LEAST_SHARE = 0.95
# Jobs end in waves, and one run's figure turns on how those fall among Slurm's scheduling passes.
ROUNDS = 4


def busy_cpus(profile):
    """The mean over the 80 s after the first jobs have ended, with sjp's timing as it comes."""
    Path("/run/rig/machine.conf").write_text(MACHINE)
    start(["--machine", "/run/rig/machine.conf"], PROFILES.get(profile))
    began = time.monotonic()
    for _ in range(JOBS):
        run("sbatch -o /dev/null -D /run/rig/work -c8 --mem=8G -t 60 --wrap", "exec sleep 20")
    samples = []
    while (since := time.monotonic() - began) < 100:
        if since > 20:
            samples.append(int(run("sinfo --noheader --format=%C").stdout.split("/")[0]))
        time.sleep(0.5)
    return statistics.mean(samples)


def main():
    names = ["without sjp", *PROFILES]
    with ThreadPoolExecutor(3) as pool:
        played = list(pool.map(lambda name: in_sandbox("short_jobs.py", name), names * ROUNDS))
    runs = [played[first::len(names)] for first in range(len(names))]
    alone, *others = map(statistics.mean, runs)
    for name, busy, each in zip(names, [alone, *others], runs):
        print(f"{name}: {busy:.0f} of 640 CPUs busy ({min(each):.0f} to {max(each):.0f}), {busy / alone:.1%}")
    sys.exit(0 if min(others) >= LEAST_SHARE * alone else 1)


if __name__ == "__main__":
    print(json.dumps(busy_cpus(sys.argv[1]))) if len(sys.argv) > 1 else main()
