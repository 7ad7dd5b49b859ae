"""Tests the forecast of starts on each public trace that has them, and times sjpsim job on a long record."""

import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

from common import SJPSIM, TRACES, has_public_data, print_table, study

SITES = ["usc-2025", "iu-mason", "tacc-ls6", "marwan", "cea-curie", "coare-saliksik"]
JOBS = 1_000_000
NODES = 100
CONF = (f"NodeName=n[1-{NODES}] CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES\n"
        "SelectType=select/cons_tres\nPriorityType=priority/multifactor\nPriorityWeightFairshare=1\n"
        "PriorityWeightAge=100000\n")


def cpu_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def hours(seconds: float) -> str:
    return f"{seconds / 3600:,.1f} h"


def accuracy() -> None:
    rows, ratios = [], []
    for site in SITES:
        began = cpu_s()
        found = study("validate", "--forecast", "--site", str(TRACES / site))["forecast"]
        ratios.append(found["median_error_s"] / found["by_limits_median_error_s"])
        rows.append([site, f"{found['jobs']:,} of {found['waiting_jobs']:,}", hours(found["median_error_s"]),
                     hours(found["by_limits_median_error_s"]), f"{ratios[-1]:.2f}", f"{found['range_covers']:.0%}",
                     hours(found["median_range_s"]), f"{found['later']['range_covers']:.0%}",
                     f"{cpu_s() - began:.0f} s"])
    print_table(["Site", "Jobs tested", "Median error", "By time limits", "Ratio", "Within the range", "Median range",
                 "Within it, asked later", "CPU time"], rows)
    print(f"The geometric mean of the ratios is {statistics.geometric_mean(ratios):.2f}.\n")


def write_long_record(folder: Path) -> None:
    """Synthetic. Each node runs a job of ten minutes after another, of which each waited for 40."""
    (folder / "slurm.conf").write_text(CONF)
    last_round = JOBS // NODES - 5
    with (folder / "trace.sacct").open("w") as trace:
        trace.write("JobID|User|Account|Partition|Submit|Start|ElapsedRaw|TimelimitRaw|ReqTRES|State|NodeList\n")
        for job in range(JOBS):
            turn, node = divmod(job, NODES)
            start = 1_700_000_000 + 600 * turn + 5 * node
            run = ("Unknown|0|60|cpu=8,mem=8G|PENDING|None assigned" if turn > last_round else
                   f"{start}|{599 - 5 * node}|60|cpu=8,mem=8G|RUNNING|n{node + 1}" if turn == last_round else
                   f"{start}|600|60|cpu=8,mem=8G|COMPLETED|n{node + 1}")
            trace.write(f"{job + 1}|u{job % 97}|a{job % 97 % 9}|main|{start - 2400}|{run}\n")


def cost() -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_long_record(Path(folder))
        took_s = {}
        for what, job in [("a job that is not there, which only reads", JOBS + 1), ("a finished job", JOBS - 5000),
                          ("a pending job", JOBS)]:
            began = cpu_s()
            subprocess.run([SJPSIM, "job", str(job), "--site", folder], capture_output=True, check=job <= JOBS)
            took_s[what] = cpu_s() - began
    reading_s = next(iter(took_s.values()))
    print_table([f"sjpsim job on {JOBS:,} synthetic jobs", "CPU time", "Times the reading"],
                [[what, f"{one_s:.1f} s", f"{one_s / reading_s:.1f}"] for what, one_s in took_s.items()])


if __name__ == "__main__":
    if has_public_data("the test of the forecast"):
        accuracy()
    cost()
