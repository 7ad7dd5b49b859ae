"""Holds the simulator against the 81 runs of a real slurmctld in usc-replay: fidelity.py [REPLICAS]"""

import csv
import statistics
import sys

from common import TRACES, has_public_data, simulate

SITE = TRACES / "usc-replay"
KEYS = ["PriorityWeightFairshare", "PriorityWeightAge", "PriorityWeightJobSize", "bf_window"]


def main() -> None:
    if not has_public_data("the runs of usc-replay"):
        return
    real = list(csv.DictReader((SITE / "runs.txt").read_text().splitlines(), delimiter="|"))
    sweeps = [f"--sweep={key}=" + ",".join(dict.fromkeys(run[key] for run in real)) for key in KEYS]
    replicas = sys.argv[1] if len(sys.argv) > 1 else "1"
    simulated = {tuple(run["settings"]): run["mean_wait_s"]
                 for run in simulate("--site", str(SITE), f"--seeds={replicas}", *sweeps)}
    errors = {run["Run"]: simulated[tuple(f"{key}={run[key]}" for key in KEYS)] / int(run["MeanWait"]) - 1
              for run in real}
    missed = {run: error for run, error in errors.items() if abs(error) > 0.1}
    print(f"Within 10% on {len(errors) - len(missed)} of {len(errors)} runs, with a median error of "
          f"{statistics.median(map(abs, errors.values())):.1%}.")
    print("Missed:", ", ".join(f"{run} ({error:+.0%})" for run, error in missed.items()))


if __name__ == "__main__":
    main()
