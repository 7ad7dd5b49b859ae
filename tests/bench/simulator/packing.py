"""Compares the placements and scores with `open`: packing.py [REPLICAS [tune]]"""

import statistics
import sys

from common import ROOT, SHARED, TRACES, has_public_data, print_table, simulate

CERIT = ["--site", str(TRACES / "cerit")]
REAL_CASES = {
    "A": [*CERIT, "--time-scale=0.75"],
    "B": [*CERIT, "--time-scale=0.3", "--slurm-conf", str(SHARED / "data/clusters/slim-fat.conf")],
    "C": ["--site", str(TRACES / "ub-week")],
}
SYNTHETIC_CASES = {
    "D": ["--workload=slim-fat", "--load=0.65"],
    "E": ["--workload=slim-fat", "--load=0.85"],
}
SCORES = ["phi", "best-fit", "alignment", "fragmentation", "gaps", "snug"]
RECOMMENDED = ["--config", str(ROOT / "conf/sjp.recommended.toml")]
METRICS = {
    "mean_wait_s": "Mean wait",
    "work_weighted_wait_s": "Work-weighted wait",
    "p99_wait_s": "99th percentile wait",
    "stranded_cpu_hours": "Stranded CPU-hours",
}


def against_first(runs: list[dict], names: list[str]) -> dict[str, tuple[dict, dict]]:
    return {name: (run, runs[0]) for name, run in zip(names, runs, strict=True)}


def run_case(flags: list[str], replicas: int, tunes: bool) -> dict[str, tuple[dict, dict]]:
    """By name, each run and the run of `open` that it is held against."""
    flags = [*flags, f"--seeds={replicas}"]
    runs = simulate(*flags, "--placement=open,static,pooled,sjp",
                    "--sweep=policy.score=" + ",".join(SCORES))
    named = against_first(runs, ["open", "static", "pooled", *SCORES])
    runs = simulate(*flags, "--placement=open,sjp", *RECOMMENDED, "--sweep=gather.enabled=false,true")
    named |= against_first(runs, ["open", "recommended", "gathering"])
    if not tunes:
        return named
    # These two are of the later jobs alone, which the search did not see.
    runs = simulate("tune", *flags, "--placement=open", *RECOMMENDED, "--set=gather.enabled=true",
                    "--rounds=1", "--search-seeds=2")
    named["tuned"] = (runs[-1], runs[0])
    return named


def print_metric(metric: str, results: dict[str, dict[str, tuple[dict, dict]]]) -> None:
    rows = [["open", *(f"{case['open'][0][metric]:,.0f}" for case in results.values()), ""]]
    for name in ["static", *SCORES, "recommended", "gathering", "tuned", "pooled"]:
        if not all(name in case for case in results.values()):
            continue
        pairs = [case[name] for case in results.values()]
        ratios = [run[metric] / baseline[metric] for run, baseline in pairs]
        stars = ["\\*" * run["against_first"][metric]["significant"] for run, _ in pairs]
        mean = statistics.geometric_mean(ratios) if min(ratios) > 0 else 0
        rows.append([name, *(change(ratio) + star for ratio, star in zip(ratios, stars)),
                     change(mean)])
    unit = " (s)" if metric.endswith("_s") else ""
    print_table([METRICS[metric] + unit, *results, "Geometric mean"], rows)


def change(ratio: float) -> str:
    percent = round(100 * (ratio - 1))
    return f"{percent:+}%" if percent else "0%"


def main() -> None:
    replicas = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    cases = (REAL_CASES if has_public_data("cases A to C") else {}) | SYNTHETIC_CASES
    results = {}
    for name, flags in cases.items():
        print(f"case {name}", file=sys.stderr)
        results[name] = run_case(flags, replicas, sys.argv[2:] == ["tune"])
    print(f"Against open, {replicas} replicas a case; D and E are synthetic.",
          "A star marks a difference whose 95% interval excludes zero.\n")
    for metric in METRICS:
        print_metric(metric, results)


if __name__ == "__main__":
    main()
