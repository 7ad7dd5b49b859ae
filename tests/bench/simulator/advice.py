"""Takes advice from the first 60% of each real trace, and replays it on the rest: advice.py [SITE...]"""

import csv
import statistics
import sys
import time

from common import TRACES, change, has_public_data, print_table, simulate, study

SITES = ["cerit", "ub-week", "usc-2025", "iu-mason", "tacc-ls6"]
METRICS = ["mean_wait_s", "work_weighted_wait_s", "max_wait_s"]


def later_part_begins(site: str) -> str:
    with open(TRACES / site / "trace.sacct", encoding="utf-8") as file:
        submitted = sorted(row["Submit"] for row in csv.DictReader(file, delimiter="|"))
    return submitted[len(submitted) * 6 // 10]


def try_advice(site: str) -> tuple[list[str], list[float]]:
    """A row of the table, and the ratio of each figure to that without the advice."""
    flags, split = ["--site", str(TRACES / site)], later_part_begins(site)
    began = time.perf_counter()
    advised = study("advise", *flags, "--until", split)["advised"]
    print(site, f"{time.perf_counter() - began:.0f} s:", *advised["flags"], file=sys.stderr)
    later = [*flags, "--since", split, "--seeds=10"]
    today = simulate(*later)[0]
    changed = simulate(*later, *advised["flags"])[0] if advised["flags"] else today
    ratios = [changed[metric] / today[metric] for metric in METRICS]
    promised = change(1 + advised["mean_wait_s"]["change"]) if advised["flags"] else ""
    return [site, advised.get("title", "Nothing"), promised, *map(change, ratios)], ratios


if __name__ == "__main__" and has_public_data("the advice"):
    rows, all_ratios = zip(*map(try_advice, sys.argv[1:] or SITES))
    means = [change(statistics.geometric_mean(column)) for column in zip(*all_ratios)]
    print_table(["Site", "Advice", "Mean wait, earlier", "Mean wait, later", "Work-weighted", "Longest"],
                [*rows, ["Geometric mean", "", "", *means]])
