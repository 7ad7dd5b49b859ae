"""What lending idle room gains, and what it costs the jobs that no cap held: loans.py [REPLICAS]"""

import csv
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

from common import TRACES, WITH_CAPS, change, has_public_data, print_table, study

FLEX = ["--placement=sjp", "--set=limits.mode=flex"]


def jobs_of(*flags: str) -> dict[str, dict[str, str]]:
    with tempfile.NamedTemporaryFile("r") as file:
        study(*flags, "--jobs-out", file.name)
        with open(file.name, encoding="utf-8") as rows:
            return {row["job_id"]: row for row in csv.DictReader(rows)}


def mean_wait(jobs: dict[str, dict[str, str]], ids: list[str]) -> float:
    return statistics.fmean(int(jobs[one]["start"]) - int(jobs[one]["eligible"]) for one in ids)


def one_replica(site: str, replica: int) -> list[float]:
    flags = ["--site", str(TRACES / site), f"--replica={replica}"]
    today, lent = jobs_of(*flags), jobs_of(*flags, *FLEX)
    uncapped = jobs_of(*flags, "--set=AccountingStorageEnforce=associations")
    # Chosen in another replica: those that were lucky in this one would do worse under any change.
    other = jobs_of("why", "--site", str(TRACES / site), f"--replica={replica + 100}")
    never_held = [one for one, row in other.items() if row["limit_s"] == "0"]
    return [*(mean_wait(jobs, list(today)) for jobs in (today, lent, uncapped)),
            *(mean_wait(jobs, never_held) for jobs in (today, lent))]


def row_of(site: str, replicas: int) -> list[str]:
    with ThreadPoolExecutor(2) as pool:
        columns = zip(*pool.map(lambda replica: one_replica(site, replica), range(replicas)))
    today, lent, uncapped, others, others_lent = map(statistics.fmean, columns)
    return [site, change(lent / today), change(uncapped / today), f"{(today - lent) / (today - uncapped):.0%}",
            f"{others:,.0f} s", f"{others_lent - others:+,.0f} s, {change(others_lent / others)}"]


if __name__ == "__main__" and has_public_data("lending"):
    print_table(["Site", "Mean wait with flex", "Without any caps", "Share of that gain", "Jobs that no cap held",
                 "With flex"],
                [row_of(site, int(sys.argv[1]) if sys.argv[1:] else 10) for site in WITH_CAPS])
