"""trial.py [SEEDS [FIRST]]: plants a cause of waiting on a real Slurm for each seed, and asks sjpsim why of a capture.

The captures stay in trial/ of the build folder.
"""
import csv
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from plants import PLANTS, planted_site

HERE = Path(__file__).resolve().parent
#: More than this share of the waiting under another cause is a wrong answer, though it be not the first.
MOST_STRAY = 0.25


@dataclass
class Verdict:
    #: right, missed (unexplained, though the capture shows it), wrong, or void (the plant did not take).
    name: str
    text: str


def build_folder():
    return Path(os.environ.get("SJP_BUILD", HERE.parents[2] / "build"))


def output_of(*command):
    done = subprocess.run(list(map(str, command)), text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done.stdout


def sjpsim(*arguments):
    return output_of(build_folder() / "bin/sjpsim", *arguments)


def judge(planted, reasons, why):
    seen = sum(count for reason, count in reasons.items() if re.match(planted.reasons, reason))
    if 2 * seen <= sum(reasons.values()):
        return Verdict("void", f"squeue gave {reasons}")
    shares = {cause: wait_s / (sum(why["wait_s"].values()) or 1) for cause, wait_s in why["wait_s"].items()}
    first = max(shares, key=shares.get)
    behind = max((one for one in why["behind"] if one["cause"] == first), key=lambda one: one["wait_s"],
                 default={"what": ""})["what"]
    text = f"{first} {shares[first]:.0%}" + (behind and f", {behind}")
    if not planted.hidden:
        is_right = first == planted.cause and planted.behind in behind
        return Verdict("right" if is_right else "missed" if first == "unexplained" else "wrong", text)
    is_by_reason = first == planted.cause and re.search(planted.reasons, behind)
    stray = max(share for cause, share in shares.items() if cause not in (first, "unexplained"))
    is_right = shares[first] > 0 and (first == "unexplained" or is_by_reason) and stray <= MOST_STRAY
    return Verdict("right" if is_right else "wrong", text)


def replay_error(folder):
    """How far the model alone puts each job from its real wait, summed, as a share of those waits."""
    sjpsim("--site", folder, "--unexplained", "drop", "--jobs-out", folder / "replay.csv")
    with open(folder / "trace.sacct") as record, open(folder / "replay.csv") as replay:
        real = {row["JobID"]: (datetime.fromisoformat(row["Start"]) - datetime.fromisoformat(row["Eligible"])).seconds
                for row in csv.DictReader(record, delimiter="|") if row["Start"][0].isdigit()}
        replayed = {row["job_id"]: int(row["start"]) - int(row["eligible"]) for row in csv.DictReader(replay)}
    error_s = sum(abs(replayed.get(job, 0) - wait_s) for job, wait_s in real.items())
    return error_s / max(sum(real.values()), 60 * len(real))


def ask_why(folder, planted):
    seen = json.loads((folder / "squeue.json").read_text())
    verdict = judge(planted, seen["reasons"], json.loads(sjpsim("why", "--site", folder, "--json"))["why"])
    verdict.text = f"on {seen['slurm']}: {verdict.name}: {verdict.text}"
    if not planted.hidden:
        verdict.text += f"; the replay is {replay_error(folder):.0%} off"
    return verdict


def play(seed):
    _, name, planted = planted_site(seed)
    folder = build_folder() / f"trial/{seed}"
    try:
        output_of(HERE.parent / "rig", "sandbox", sys.executable, "-B", HERE / "play.py", seed, folder)
        verdict = ask_why(folder, planted)
    except RuntimeError as error:
        verdict = Verdict("void", f"broke off:\n{error}")
    return Verdict(verdict.name, f"({name}{', hidden' if planted.hidden else ''}) {verdict.text}")


def campaign(seeds, play_one=play, at_once=os.cpu_count()):
    verdicts = []
    with ThreadPoolExecutor(at_once) as pool:
        for seed, verdict in zip(seeds, pool.map(play_one, seeds)):
            print("seed", seed, verdict.text, flush=True)
            verdicts.append(verdict.name)
    return verdicts


def seeds_given(usual_count, usage):
    if not all(word.isdigit() for word in sys.argv[1:]) or len(sys.argv) > 3:
        sys.exit(usage)
    count, first = map(int, sys.argv[1:] + [usual_count, 1][len(sys.argv) - 1:])
    return range(first, first + count)


def main():
    verdicts = campaign(seeds_given(len(PLANTS), __doc__))
    count = len(verdicts)
    counts = (f"{verdicts.count(name)} {name}" for name in ("right", "missed", "wrong", "void"))
    print(f"Of {count} trials:", ", ".join(counts))
    sys.exit(0 if verdicts.count("right") == count else 1)


if __name__ == "__main__":
    main()
