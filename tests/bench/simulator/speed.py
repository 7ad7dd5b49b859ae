"""Times whole runs of sjpsim, against each other and against R, the reference EASY simulator on kth-sp2."""

import csv
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from common import SHARED, SJPSIM, TRACES, has_public_data, print_table

KTH = str(TRACES / "swf/kth-sp2.swf.gz")
DROP = "--unexplained=drop"
WITH_SJP = "--placement=sjp"
Row = list[str]


def least_s(*command: str, times: int = 3) -> float:
    """The least wall time."""
    took = []
    for _ in range(times):
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        took.append(time.perf_counter() - began)
        if done.returncode != 0:
            sys.exit(done.stderr)
    return min(took)


def row(work: str, took_s: float, yardstick_s: float, yardstick: str) -> Row:
    return [work, f"{took_s:.2f} s", f"{took_s / yardstick_s:.2g} {yardstick}"]


def real_sites(r_s: float) -> Iterator[Row]:
    yield row("KTH-SP2, `easy`, `fifo`", least_s(SJPSIM, "--swf", KTH, "--scheduler=easy", "--priority=fifo"), r_s, "R")
    for name in ["usc-2025", "ub-week"]:
        site = f"--site={TRACES / name}"
        plain_s = least_s(SJPSIM, site, DROP)
        yield row(f"{name}, a plain replay", plain_s, r_s, "R")
        yield row(f"{name}, with sjp", least_s(SJPSIM, site, DROP, WITH_SJP), plain_s, "plain replays")
        yield row(f"{name}, `why`", least_s(SJPSIM, "why", site), plain_s, "plain replays")
        yield row(f"{name}, `advise`", least_s(SJPSIM, "advise", site, times=1), r_s, "R")


def as_record(site: Path) -> None:
    """Gives each job of the site's trace the start, the end and the nodes that it has in a replay."""
    subprocess.run([SJPSIM, f"--site={site}", f"--jobs-out={site}/jobs.csv"], check=True, stdout=subprocess.DEVNULL)
    with open(site / "jobs.csv", encoding="utf-8") as rows:
        ran = {one["job_id"]: f"{one['start']}|{one['end']}|" + re.sub(r":[\d:]+\+?", ",", one["allocation"])[:-1]
               for one in csv.DictReader(rows)} | {"JobID": "Start|End|NodeList"}
    lines = (site / "trace.sacct").read_text().splitlines()
    (site / "trace.sacct").write_text("".join(f"{line}|{ran[line.partition('|')[0]]}\n" for line in lines))


def university(r_s: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as site:
        subprocess.run([str(SHARED / "tools/make-university"), site, "1500", "1000000"], check=True)
        as_record(Path(site))
        yield row("Synthetic university of 1,000,000 jobs, `why` of its record",
                  least_s(SJPSIM, "why", f"--site={site}", times=2), r_s, "R")


def synthetic_sites(r_s: float) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        def replay_s(nodes: int, jobs: int, arrivals: str, *flags: str) -> float:
            site = f"{folder}/{nodes}-{arrivals}"
            subprocess.run([str(SHARED / "tools/make-site"), site, str(nodes), str(jobs), arrivals], check=True)
            return least_s(SJPSIM, f"--site={site}", *flags, times=1)

        small_s, large_s = replay_s(100, 20_000, "steady"), replay_s(1000, 200_000, "steady")
        yield row("Synthetic, 1,000 nodes and 200,000 jobs", large_s, small_s, "times a tenth of both")
        packed_s = replay_s(1000, 200_000, "steady", WITH_SJP)
        yield row("The same with sjp", packed_s, large_s, "plain replays")
        yield row("The same with sjp", packed_s, replay_s(100, 20_000, "steady", WITH_SJP), "times a tenth of both")
        yield row("Synthetic, a burst of 10,000 jobs on 100 nodes", replay_s(100, 10_000, "burst"), r_s, "R")
        yield row("The same with sjp", replay_s(100, 10_000, "burst", WITH_SJP), r_s, "R")


if __name__ == "__main__" and has_public_data("timing"):
    reference_s = least_s(str(SHARED / "tools/easy-reference"), KTH, "100", times=5)
    print_table(["Work", "Took", "Ratio"], [["R: the reference on KTH-SP2", f"{reference_s:.2f} s", ""],
                                            *real_sites(reference_s), *synthetic_sites(reference_s),
                                            *university(reference_s)])
