"""Compares the placements and scores with `open`: packing.py [REPLICAS]"""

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
SCORES = ["phi", "best-fit", "alignment", "fragmentation", "gaps"]
METRICS = {
    "mean_wait_s": "Mean wait",
    "work_weighted_wait_s": "Work-weighted wait",
    "p99_wait_s": "99th percentile wait",
    "stranded_cpu_hours": "Stranded CPU-hours",
}


def run_case(flags: list[str], replicas: int) -> dict[str, dict]:
    """The runs by name. `open` comes first in each command, so that differences are against it."""
    flags = [*flags, f"--seeds={replicas}"]
    runs = simulate(*flags, "--placement=open,static,pooled,sjp",
                    "--sweep=policy.score=" + ",".join(SCORES))
    named = dict(zip(["open", "static", "pooled", *SCORES], runs, strict=True))
    named["recommended"] = simulate(*flags, "--placement=open,sjp", "--config",
                                    str(ROOT / "conf/sjp.recommended.toml"))[1]
    return named


def print_metric(metric: str, results: dict[str, dict[str, dict]]) -> None:
    rows = [["open", *(f"{runs['open'][metric]:,.0f}" for runs in results.values()), ""]]
    for name in ["static", *SCORES, "recommended", "pooled"]:
        ratios = [runs[name][metric] / runs["open"][metric] for runs in results.values()]
        stars = ["*" * runs[name]["against_first"][metric]["significant"]
                 for runs in results.values()]
        mean = statistics.geometric_mean(ratios) if min(ratios) > 0 else 0
        rows.append([name, *(f"{ratio - 1:+.0%}{star}" for ratio, star in zip(ratios, stars)),
                     f"{mean - 1:+.0%}"])
    unit = " (s)" if metric.endswith("_s") else ""
    print_table([METRICS[metric] + unit, *results, "Geometric mean"], rows)


def main() -> None:
    replicas = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    cases = (REAL_CASES if has_public_data("cases A to C") else {}) | SYNTHETIC_CASES
    results = {}
    for name, flags in cases.items():
        print(f"case {name}", file=sys.stderr)
        results[name] = run_case(flags, replicas)
    print(f"Against open, {replicas} replicas a case; D and E are synthetic.",
          "A star marks a difference whose 95% interval excludes zero.\n")
    for metric in METRICS:
        print_metric(metric, results)


if __name__ == "__main__":
    main()
