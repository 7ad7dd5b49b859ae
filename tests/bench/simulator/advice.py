"""Takes advice from the earlier jobs of each real trace, and follows it on the rest: advice.py [SITE...]"""

import csv
import gzip
import statistics
import sys
from dataclasses import dataclass
from typing import Any

from common import TRACES, as_by_default, change, has_public_data, print_table

SITES = ["usc-2025", "iu-mason", "tacc-ls6", "marwan", "coare-saliksik", "cerit", "ub-week"]
#: The share of the jobs that the advice sees. The first is the one in the table.
CUTS = [0.6, 0.4, 0.5, 0.7]
RIVALS = ["overflow", "higher-cap", "run-minutes"]


@dataclass
class Outcome:
    """Changes in the later period. The first is a share of its recorded wait, where there is one."""
    jobs: float = 0
    users: float = 0
    work: float = 0


def later_part_begins(site: str, cut: float) -> str:
    path = next((TRACES / site).glob("trace.sacct*"))
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        submitted = sorted(row["Submit"] for row in csv.DictReader(file, delimiter="|"))
    return submitted[int(len(submitted) * cut)]


class Cut:
    def __init__(self, site: str, cut: float) -> None:
        flags, split = ["--site", str(TRACES / site)], later_part_begins(site, cut)
        self.advice = as_by_default("advise", *flags, "--until", split)
        self.advised = self.advice["advised"]
        self.later = [*flags, "--since", split, "--seeds=10"]
        self.outcomes: dict[tuple[str, ...], Outcome] = {(): Outcome()}
        why = as_by_default("why", *flags, "--since", split)["why"]
        self.recorded_s = why["mean_wait_s"] if why["of"] == "record" else None
        self.today: dict[str, Any] = {}

    def follow(self, item: dict[str, Any] | None) -> Outcome:
        flags = tuple(item["flags"] if item else [])
        if flags not in self.outcomes:
            self.today = self.today or as_by_default(*self.later)["runs"][0]
            run, today = as_by_default(*self.later, *flags)["runs"][0], self.today
            if run["unschedulable"] > today["unschedulable"]:
                print("jobs could no longer run under", *flags, file=sys.stderr)
            # A replay that waits longer than the site did may not count that excess as saved.
            whole_s = max(self.recorded_s or 0, today["mean_wait_s"])
            self.outcomes[flags] = Outcome((run["mean_wait_s"] - today["mean_wait_s"]) / whole_s,
                                           *(run[key] / today[key] - 1
                                             for key in ("user_mean_wait_s", "work_weighted_wait_s")))
        return self.outcomes[flags]

    def first_of(self, names: list[str]) -> dict[str, Any] | None:
        return next((item for item in self.advice["advice"] if item["name"] in names and item["holds"]), None)

    def promise(self) -> str:
        if not self.advised["flags"]:
            return ""
        return "{} ({} to {})".format(*(change(1 + self.advised["mean_wait_s"][key])
                                        for key in ("change", "high", "low")))

    def is_in_range(self) -> bool:
        promise = self.advised["mean_wait_s"]
        return bool(promise["low"] <= self.follow(self.advised).jobs <= promise["high"])


def figures_of(cut: Cut) -> list[float]:
    ours = cut.follow(cut.advised)
    return [ours.jobs, ours.users, ours.work, cut.follow(cut.first_of(RIVALS)).jobs]


def mean_row(label: str, cuts: list[Cut]) -> list[str]:
    columns = zip(*map(figures_of, cuts))
    return [label, "", "", *(change(statistics.geometric_mean(1 + one for one in column)) for column in columns)]


def main(sites: list[str]) -> None:
    cuts = {(site, cut): Cut(site, cut) for site in sites for cut in CUTS}
    first = {site: cuts[site, CUTS[0]] for site in sites}
    rows = [[site, cut.advised.get("name", "nothing"), cut.promise(), *(change(1 + one) for one in figures_of(cut))]
            for site, cut in first.items()]
    if recorded := [cut for cut in first.values() if cut.recorded_s]:
        rows.append(mean_row("Geometric mean, with a record", recorded))
    print_table(["Site", "Advice", "Promised", "Later, over jobs", "Over users", "Weighted by work", "Best free rival"],
                [*rows, mean_row("Geometric mean, all", list(first.values()))])

    advised = {key: cut for key, cut in cuts.items() if cut.advised["flags"]}
    print_table(["Site", "Cut", "Advice", "Promised", "Later, over jobs", "Over users"],
                [[site, f"{share:.0%}", cut.advised["name"], cut.promise(),
                  change(1 + cut.follow(cut.advised).jobs), change(1 + cut.follow(cut.advised).users)]
                 for (site, share), cut in advised.items()])
    print(f"The later gain was in the printed range in {sum(cut.is_in_range() for cut in advised.values())} "
          f"of {len(advised)} cuts with advice.")


if __name__ == "__main__" and has_public_data("the advice"):
    main(sys.argv[1:] or SITES)
