"""Times whole runs of sjpsim against R, the time of the reference EASY simulator on kth-sp2."""

import os
import subprocess
import sys
import time

from common import SHARED, SJPSIM, TRACES, has_public_data, print_table

KTH = str(TRACES / "swf/kth-sp2.swf.gz")


def measure(command: list[str], times: int = 3) -> tuple[float, float]:
    """The least wall time in seconds, and the peak memory in MB."""
    least_s, peak_mb = float("inf"), 0.0
    for _ in range(times):
        began = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        least_s = min(least_s, time.perf_counter() - began)
        peak_mb = max(peak_mb, usage.ru_maxrss / 1024)
        if status != 0:
            sys.exit("failed: " + " ".join(command))
    return least_s, peak_mb


def rows_against_reference() -> list[list[str]]:
    r_s, _ = measure([str(SHARED / "tools/easy-reference"), KTH, "100"], 5)
    ub_week = ["--site", str(TRACES / "ub-week")]
    ricc = ["--swf", str(TRACES / "swf/ricc.swf.gz"), "--nodes", "1024", "--cpus", "8"]
    rows = [["R: the reference on kth-sp2", f"{r_s:.3f} s", "", ""]]
    for name, flags, target, times in [
        ("kth-sp2, easy, fifo", ["--swf", KTH, "--scheduler=easy", "--priority=fifo"], 1 / 14, 9),
        ("lab-4000", ["--site", str(TRACES / "lab-4000")], 2, 3),
        ("ub-week, recorded", ub_week, 4, 3),
        ("ub-week, sjp", [*ub_week, "--placement=sjp"], 8, 2),
        ("ricc on 1,024 nodes", ricc, 120, 1),
    ]:
        took_s, peak_mb = measure([SJPSIM, *flags], times)
        rows.append([name, f"{took_s:.3f} s, {peak_mb:.0f} MB", f"{took_s / r_s:.3g} R",
                     f"at most {target:.3g} R"])
    return rows


def rows_of_scaling() -> list[list[str]]:
    synthetic = [SJPSIM, "--workload=slim-fat", "--placement=open"]
    few_s, many_s = (measure([*synthetic, f"--jobs={jobs}"])[0] for jobs in (50_000, 500_000))
    one_s, two_s = (measure([*synthetic, "--seeds=8", f"--threads={n}"])[0] for n in (1, 2))
    return [["500,000 synthetic jobs against 50,000", f"{many_s:.3f} s, {few_s:.3f} s",
             f"{many_s / few_s:.1f} x", "at most 12 x"],
            ["8 replicas, one core against two", f"{one_s:.3f} s, {two_s:.3f} s",
             f"{one_s / two_s:.2f} x", "at least 1.8 x"]]


if __name__ == "__main__":
    timed = rows_against_reference() if has_public_data("timing against R") else []
    print_table(["Work", "Took", "Ratio", "Target"], timed + rows_of_scaling())
