"""What lending gains, and what it costs the jobs that no cap held, beside an overflow partition: loans.py [REPLICAS]"""

import csv
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from common import TRACES, WITH_CAPS, change, has_public_data, print_table, study

LENDING = ["--placement=sjp", "--set=limits.mode=flex"]
# One more partition over the same nodes, of a lower tier and with ample caps, which every job also lists.
OVERFLOW = ["--add=PartitionName=overflow Nodes=ALL PriorityTier=0 QOS=overflow", "--also-in=overflow"]
OVERFLOW_QOS = "overflow|0|cpu=10000000|1000000\n"


def jobs_of(*flags: str) -> dict[str, dict[str, str]]:
    with tempfile.NamedTemporaryFile("r") as file:
        study(*flags, "--jobs-out", file.name)
        with open(file.name, encoding="utf-8") as rows:
            return {row["job_id"]: row for row in csv.DictReader(rows)}


def mean_wait(jobs: dict[str, dict[str, str]], ids: list[str]) -> float:
    return statistics.fmean(int(jobs[one]["start"]) - int(jobs[one]["eligible"]) for one in ids)


def one_replica(site: str, replica: int) -> list[float]:
    """The mean waits of all jobs, then of those that no cap held: today, with lending and with the partition."""
    flags = ["--site", str(TRACES / site), f"--replica={replica}"]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as qos:
        print((TRACES / site / "qos.txt").read_text() + OVERFLOW_QOS, end="", file=qos, flush=True)
        runs = [jobs_of(*flags, *more) for more in ([], LENDING, [*OVERFLOW, "--qos", qos.name])]
    # Chosen in another replica: those that were lucky in this one would do worse under any change.
    other = jobs_of("why", "--replay", "--site", str(TRACES / site), f"--replica={replica + 100}")
    never_held = [one for one, row in other.items() if row["limit_s"] == "0"]
    return [mean_wait(jobs, ids) for ids in (list(runs[0]), never_held) for jobs in runs]


def row_of(site: str, replicas: int) -> list[str]:
    with ThreadPoolExecutor(2) as pool:
        columns = zip(*pool.map(lambda replica: one_replica(site, replica), range(replicas)))
    today, lent, overflow, others, *others_after = map(statistics.fmean, columns)
    return [site, change(lent / today), change(overflow / today), f"{(today - lent) / (today - overflow):.0%}",
            f"{others:,.0f} s", *(f"{after - others:+,.0f} s" for after in others_after)]


if __name__ == "__main__" and has_public_data("lending"):
    print_table(["Site", "Mean wait with lending", "With an overflow partition", "Share of that gain",
                 "Jobs that no cap held", "With lending", "With the partition"],
                [row_of(site, int(sys.argv[1]) if sys.argv[1:] else 10) for site in [*WITH_CAPS, "marwan"]])
