"""against_squeue.py [WORKLOAD...]: holds the forecast against `squeue --start`, on a real, sped-up Slurm.

A workload is one of ./dev trial: causes:SEED or advice:SEED.
"""
import json
import math
import os
import subprocess
import sys
from pathlib import Path
from statistics import geometric_mean, median

LIVE = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(LIVE / "trial"))

from cures import ailing_site  # noqa: E402
from plants import planted_site  # noqa: E402
from play import RIG, Cluster  # noqa: E402
from sites import Step  # noqa: E402

WORKLOADS = ["causes:12", "causes:15", "causes:1", "causes:21", "advice:2"]
ASKED_EVERY_S = 90
LAST_ASKED_AFTER_S = 900
#: Each question has a folder. sjpsim is asked about the last job in the queue, and sjpctl about all.
QUESTION = """mkdir -p asked/{at} && cd asked/{at} && (
  export SLURM_TIME_FORMAT=%s
  last=$(squeue -hr -t PD -S i -o %i | tail -n 1)
  [ -z "$last" ] || sjpsim job $last --json >sjpsim
  sjpctl forecast --json >sjpctl
  squeue --start -hr -o '%i %S' >squeue
  date +%s >done
) >/dev/null 2>&1 &"""


def play(workload: str) -> None:
    """In the rig's sandbox. Prints each answer about a job that then started, as a line of JSON."""
    kind, seed = workload.split(":")
    site = {"causes": planted_site, "advice": ailing_site}[kind](int(seed))[0]
    site.has_sjp = True
    cluster = Cluster(site)
    subprocess.run("rig stop sjpd && rig start sjpd", shell=True, check=True)
    times = range(ASKED_EVERY_S, max(step.at for step in site.steps) + LAST_ASKED_AFTER_S, ASKED_EVERY_S)
    cluster.work(site.steps + [Step(at, "root", QUESTION.format(at=at)) for at in times], False)
    rows = cluster.run("sleep 30; SLURM_TIME_FORMAT=%s sacct -aXnP -S now-1days -o JobID,Start").split()
    started = {job: int(at) for job, at in (row.split("|") for row in rows) if at.isdigit()}
    for done in sorted((RIG / "work/asked").glob("*/done")):
        planned = dict(line.split() for line in (done.parent / "squeue").read_text().splitlines())
        for program in "sjpctl", "sjpsim":
            path = done.parent / program
            answer = json.loads(path.read_text() or "{}") if path.exists() else {}
            for job in answer.get("jobs", [answer["job"]] if "job" in answer else []):
                name = job.get("id") or job["job"]
                if name in planned and name in started:
                    print(json.dumps({
                        "program": program, "start_at": started[name], "likely_at": job["likely_start_at"],
                        "planned_at": int(planned[name]) if planned[name].isdigit() else None}))


def error_s(answers: list[dict], key: str) -> float:
    return float(median(abs(one[key] - one["start_at"]) if one[key] else math.inf for one in answers))


def main() -> None:
    os.environ.setdefault("SJP_BUILD", str(LIVE.parents[1] / "build"))
    print("| Workload | Asked of | Answers | squeue had a start | Median error | squeue's | Ratio "
          "| Error where squeue had none |")
    print("|---|---|---|---|---|---|---|---|", flush=True)
    ratios: dict[str, list[float]] = {"sjpctl": [], "sjpsim": []}
    for workload in sys.argv[1:] or WORKLOADS:
        printed = subprocess.run([LIVE / "rig", "sandbox", sys.executable, "-B", __file__, workload],
                                 stdout=subprocess.PIPE, text=True, check=True).stdout
        for program, found in ratios.items():
            answers = [one for one in map(json.loads, printed.splitlines()) if one["program"] == program]
            both = [one for one in answers if one["planned_at"]]
            alone = [one for one in answers if not one["planned_at"]]
            cells = ["-"] * 3
            if both:
                ours_s, theirs_s = error_s(both, "likely_at"), error_s(both, "planned_at")
                found.append(max(ours_s, 1) / max(theirs_s, 1))
                cells = [f"{ours_s:.0f} s", f"{theirs_s:.0f} s", f"{found[-1]:.2f}"]
            cells.append(f"{error_s(alone, 'likely_at'):.0f} s" if alone else "-")
            print(f"| {workload} | {program} | {len(answers)} | {len(both)} | {' | '.join(cells)} |", flush=True)
    for program, found in ratios.items():
        if found:
            print(f"{program}: {geometric_mean(found):.2f} times the error of squeue --start, as a geometric mean.")


if __name__ == "__main__":
    if os.path.exists("/run/rig-sandbox"):
        play(sys.argv[1])
    else:
        main()
