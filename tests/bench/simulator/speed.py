"""Times whole runs of sjpsim, against each other and against R, the reference EASY simulator on kth-sp2.

speed.py [sites] [growth] [university] [advice] runs only those parts.
"""

import csv
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from common import SHARED, SJPSIM, TRACES, has_public_data, print_table

KTH = str(TRACES / "swf/kth-sp2.swf.gz")
DROP = "--unexplained=drop"
WITH_SJP = "--placement=sjp"
ONLY_LENDING = [WITH_SJP, "--set=limits.mode=flex", "--set=pin.enabled=false", "--set=topology.only_alternatives=true"]
Row = list[str]


class Cost(NamedTuple):
    cpu_s: float
    peak_mb: int


def cost_of(*command: str) -> Cost:
    with (tempfile.TemporaryFile() as errors,
          subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors) as process):
        _, status, used = os.wait4(process.pid, 0)
        if status != 0:
            errors.seek(0)
            sys.exit(errors.read().decode())
    return Cost(used.ru_utime + used.ru_stime, used.ru_maxrss // 1024)


def least(*command: str) -> Cost:
    """The least of five runs, or of as many as begin within three seconds."""
    costs = [cost_of(*command)]
    while len(costs) < 5 and sum(cost.cpu_s for cost in costs) < 3:
        costs.append(cost_of(*command))
    return min(costs)


def sjpsim(site: Path, *flags: str, threads: int = 1) -> Cost:
    return least(SJPSIM, *flags, f"--site={site}", f"--threads={threads}")


def row(work: str, cost: Cost, yardstick: Cost, unit: str, goal: float | None = None) -> Row:
    ratio = cost.cpu_s / yardstick.cpu_s
    shown = f"{ratio:.0f}" if ratio >= 10 else f"{ratio:.2g}"
    aim = "" if goal is None else f"{goal}" if float(shown) <= goal else f"{goal}, missed"
    return [work, f"{cost.cpu_s:.2f} s", f"{cost.peak_mb} MB", f"{shown} {unit}", aim]


def made(folder: Path, tool: str, *arguments: object) -> Path:
    site = folder / "-".join(map(str, [tool, *arguments]))
    if not site.exists():
        subprocess.run([str(SHARED / "tools" / tool), site, *map(str, arguments)], check=True)
    return site


def behind_a_cap(folder: Path, jobs: int) -> Path:
    """One user sends 50 jobs a second. Their cap admits 25 at once, on a machine with room for 320."""
    site, draws = folder / f"capped-{jobs}", random.Random(1)
    site.mkdir()
    (site / "slurm.conf").write_text("PriorityWeightAge=1000\nAccountingStorageEnforce=limits,qos\n"
                                     "NodeName=n[1-20] CPUs=64 RealMemory=256000\n"
                                     "PartitionName=main Nodes=ALL Default=YES\n")
    (site / "qos.txt").write_text("Name|MaxTRESPU\nnormal|cpu=100\n")
    header = "JobID|User|Account|QOS|Submit|ElapsedRaw|TimelimitRaw|NNodes|ReqTRES\n"
    (site / "trace.sacct").write_text(header + "".join(
        f"{number + 1}|ann|lab|normal|{1709251200 + number // 50}|{draws.randint(600, 3000)}|120|1|cpu=4,mem=4000M\n"
        for number in range(jobs)))
    return site


def as_record(site: Path) -> None:
    """Gives each job of the site's trace the start, the end and the nodes that it has in a replay."""
    subprocess.run([SJPSIM, f"--site={site}", f"--jobs-out={site}/jobs.csv"], check=True, stdout=subprocess.DEVNULL)
    with open(site / "jobs.csv", encoding="utf-8") as rows:
        ran = {one["job_id"]: f"{one['start']}|{one['end']}|" + re.sub(r":[\d:]+\+?", ",", one["allocation"])[:-1]
               for one in csv.DictReader(rows)} | {"JobID": "Start|End|NodeList"}
    lines = (site / "trace.sacct").read_text().splitlines()
    (site / "trace.sacct").write_text("".join(f"{line}|{ran[line.partition('|')[0]]}\n" for line in lines))


def real_sites(_: Path, reference: Cost) -> Iterator[Row]:
    easy = least(SJPSIM, "--swf", KTH, "--scheduler=easy", "--priority=fifo")
    yield row("KTH-SP2, `easy`, `fifo`", easy, reference, "R")
    for name in ["usc-2025", "ub-week"]:
        plain = sjpsim(TRACES / name, DROP)
        yield row(f"{name}, a plain replay", plain, reference, "R")
        yield row("The same with all of sjp", sjpsim(TRACES / name, DROP, WITH_SJP), plain, "plain replays", 4)
        yield row("The same, `why`", sjpsim(TRACES / name, "why"), plain, "plain replays")


def growth(folder: Path, reference: Cost) -> Iterator[Row]:
    yield row("Synthetic, one user's 50,000 jobs behind a cap, with lending",
              sjpsim(behind_a_cap(folder, 50_000), *ONLY_LENDING),
              sjpsim(behind_a_cap(folder, 5000), *ONLY_LENDING), "times 5,000", 13)
    yield row("Synthetic, a load of 2 on 150 nodes, 40,000 jobs in 16 days",
              sjpsim(made(folder, "make-university", 150, 40_000, 2, 16)),
              sjpsim(made(folder, "make-university", 150, 5000, 2, 2)), "times 5,000 in 2", 24)
    small, large = made(folder, "make-site", 100, 20_000, "steady"), made(folder, "make-site", 1000, 200_000, "steady")
    for work, flags in [("Synthetic, 1,000 nodes and 200,000 jobs", []), ("The same with all of sjp", [WITH_SJP])]:
        yield row(work, sjpsim(large, *flags), sjpsim(small, *flags), "times a tenth of both")
    burst = made(folder, "make-site", 100, 10_000, "burst")
    yield row("Synthetic, a burst of 10,000 jobs on 100 nodes", sjpsim(burst), reference, "R")
    yield row("The same with all of sjp", sjpsim(burst, WITH_SJP), reference, "R")


def university(folder: Path, reference: Cost) -> Iterator[Row]:
    site = made(folder, "make-university", 1500, 1_000_000)
    plain = sjpsim(site)
    yield row("Synthetic university, 1,500 nodes and 1,000,000 jobs, a plain replay", plain, reference, "R", 20)
    yield row("The same with lending only", sjpsim(site, *ONLY_LENDING), plain, "plain replays", 2.5)
    yield row("The same, its first two hours", sjpsim(site, "--until=2024-03-01T02:00:00"), plain, "plain replays")
    record = Path(shutil.copytree(site, folder / "record"))
    # A child's peak memory begins at its parent's, so this process must stay small.
    with ProcessPoolExecutor(1) as other:
        other.submit(as_record, record).result()
    yield row("The same, `why` of a record", sjpsim(record, "why"), reference, "R", 15)
    yield row("The same, a replay of that record", sjpsim(record), reference, "R")


def advice(folder: Path, reference: Cost) -> Iterator[Row]:
    for name in ["usc-2025", "ub-week"]:
        yield row(f"{name}, `advise`", sjpsim(TRACES / name, "advise"), reference, "R")
    yield row("cea-curie, 5,544 nodes, `advise`", sjpsim(TRACES / "cea-curie", "advise"), reference, "R", 500)
    week = made(folder, "make-university", 150, 20_000, 0.8, 6)
    yield row("Synthetic, 150 nodes and 20,000 jobs in 6 days, `advise`", sjpsim(week, "advise"), sjpsim(week),
              "plain replays", 80)
    yield row("Synthetic university of 1,000,000 jobs, `advise` on two threads",
              sjpsim(made(folder, "make-university", 1500, 1_000_000), "advise", threads=2), reference, "R", 700)


def main() -> None:
    parts = {"sites": real_sites, "growth": growth, "university": university, "advice": advice}
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"there is no part {', '.join(unknown)}: the parts are {', '.join(parts)}")
    reference = least(str(SHARED / "tools/easy-reference"), KTH, "100")
    print(f"R, the reference on KTH-SP2, takes {reference.cpu_s:.2f} s.\n")
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            print_table(["Work", "CPU time", "Memory", "Ratio", "Goal"], list(parts[name](Path(folder), reference)))


if __name__ == "__main__" and has_public_data("timing"):
    main()
