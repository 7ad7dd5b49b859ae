"""Compares the placements and settings with `open`: packing.py [REPLICAS [scores]]"""

import statistics
import sys

from common import ROOT, SHARED, TRACES, change, has_public_data, print_table, simulate

Pairs = dict[str, tuple[dict, dict]]

CERIT = ["--site", str(TRACES / "cerit")]
REAL_CASES = {
    "cerit": [*CERIT, "--time-scale=0.75"],
    "cerit, slim-fat": [*CERIT, "--time-scale=0.3", "--slurm-conf", str(SHARED / "data/clusters/slim-fat.conf")],
    **{name: ["--site", str(TRACES / name)] for name in ["ub-week", "usc-2025", "iu-mason", "tacc-ls6"]},
}
SYNTHETIC_CASES = {name: [f"--workload={name}"] for name in ["slim-fat", "slim-fat-arrays", "gpu-mix"]}
SETTINGS = {
    "defaults": [],
    "recommended": ["--config", str(ROOT / "conf/sjp.recommended.toml")],
    "phi": ["--set=policy.score=phi"],
}
OTHER_SCORES = {name: [f"--set=policy.score={name}"]
                for name in ["snug", "best-fit", "alignment", "fragmentation", "gaps"]}
METRICS = {
    "mean_wait_s": "Mean wait (s)",
    "work_weighted_wait_s": "Work-weighted wait (s)",
    "stranded_cpu_hours": "Stranded CPU-hours",
    "stranded_gpu_hours": "Stranded GPU-hours",
}


def run_case(case: str, flags: list[str], settings: dict[str, list[str]]) -> Pairs:
    """By name, each run and the run of `open` that it is held against."""
    print(case, file=sys.stderr)
    names = ["open", "recorded", "static"]
    runs = simulate(*flags, "--placement=" + ",".join(names))
    pairs = {name: (run, runs[0]) for name, run in zip(names, runs, strict=True)}
    for name, more in settings.items():
        if name != "recommended" or "slim-fat" not in flags[0]:
            baseline, run = simulate(*flags, "--placement=open,sjp", *more)
            pairs[name] = (run, baseline)
    return pairs


def row_of(name: str, metric: str, cases: list[Pairs]) -> list[str]:
    cells, ratios = [], []
    for case in cases:
        if name not in case or case[name][1][metric] == 0:
            cells.append("")
            continue
        run, baseline = case[name]
        ratios.append(run[metric] / baseline[metric])
        cells.append(change(ratios[-1]) + "\\*" * run["against_first"][metric]["significant"])
    return [name, *cells, change(statistics.geometric_mean(ratios)) if ratios and min(ratios) > 0 else ""]


def main() -> None:
    seeds = f"--seeds={sys.argv[1] if len(sys.argv) > 1 else 10}"
    settings = SETTINGS | (OTHER_SCORES if sys.argv[2:] == ["scores"] else {})
    print("Against open. A star marks a difference whose 95% interval excludes zero.\n")
    for kind, cases in [("Real", REAL_CASES), ("Synthetic", SYNTHETIC_CASES)]:
        if cases is REAL_CASES and not has_public_data("the real cases"):
            continue
        results = [run_case(case, [*flags, seeds], settings) for case, flags in cases.items()]
        print(f"{kind} cases:\n")
        for metric, title in METRICS.items():
            rows = [row_of(name, metric, results) for name in ["recorded", "static", *settings]]
            print_table([title, *cases, "Geometric mean"],
                        [["open", *(f"{case['open'][0][metric]:,.0f}" for case in results), ""],
                         *(row for row in rows if any(row[1:]))])


if __name__ == "__main__":
    main()
