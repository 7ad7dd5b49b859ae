"""twin.py [SEEDS [FIRST]]: plays each seed on a real Slurm without sjp and with it, and names each job harmed."""
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import script

HERE = Path(__file__).resolve().parent


def in_sandbox(program, *arguments):
    done = subprocess.run([HERE.parent / "rig", "sandbox", sys.executable, "-B", HERE / program, *map(str, arguments)],
                          text=True, capture_output=True)
    if done.returncode != 0:
        raise RuntimeError(f"{program} {arguments} broke off:\n{done.stderr}")
    return json.loads(done.stdout)


def amounts(row):
    return dict(item.split("=") for item in row["tres-alloc"].split(","))


def resizing(own, ours):
    """What a job holds may turn on the node only if it takes whole nodes or spreads over several."""
    before, after = amounts(own), amounts(ours)
    if own["TimeLimit"] != ours["TimeLimit"]:
        yield f"had a limit of {ours['TimeLimit']}, not {own['TimeLimit']}"
    # Just after a restart, slurmctld can leave a job's GPUs out of what it shows and bills.
    if before["node"] != after["node"] or ("gres/gpu" in before) != ("gres/gpu" in after):
        return
    if any(before.get(key) != after.get(key) for key in ("cpu", "mem", "gres/gpu")):
        yield f"was resized from {own['tres-alloc']} to {ours['tres-alloc']}"
    elif int(after.get("billing", 0)) > int(before.get("billing", 0)):
        yield f"was billed {after['billing']} in {ours['Partition']}, not {before['billing']} in {own['Partition']}"


def harms(without, with_sjp):
    yield from with_sjp["breaches"]
    for what, error in with_sjp["refused"].items():
        if what not in without["refused"]:
            yield f"{what} was rejected: {error}"
    for key, row in with_sjp["beside room"].items():
        yield f"{key} waited beside room on {row['on']}: {row['admin_comment']}"
    for key, own in without["ran"].items():
        if key.startswith(("fill-", "take")):
            continue
        if key in with_sjp["ran"]:
            yield from (f"{key} {harm}" for harm in resizing(own, with_sjp["ran"][key]))
        elif row := with_sjp["waited"].get(key):
            yield f"{key} never started: {row['Reason']} in {row['Partition']}: {row['admin_comment']}"
        elif not any(what.startswith(own["Name"] + " ") for what in with_sjp["refused"]):
            yield f"{key} was killed"


def play(seed):
    """The harms, and the fields of all marks that were seen."""
    try:
        with ThreadPoolExecutor() as pool:
            without, with_sjp = pool.map(lambda side: in_sandbox("play.py", seed, side), ("without", "with"))
    except RuntimeError as error:
        return [str(error)], []
    found = list(harms(without, with_sjp))
    if with_sjp["beside room"]:
        found += ["the queue was:", *("  " + " ".join(row.values()) for row in with_sjp["queue"])]
    return found, with_sjp["marks"]


def campaign(seeds):
    """Returns the number of seeds that did harm, and in how many seeds each field of a mark was seen."""
    failed, marks = 0, Counter()
    with ThreadPoolExecutor(2 * os.cpu_count()) as pool:
        for seed, (found, seen) in zip(seeds, pool.map(play, seeds)):
            drawn = script.draw(seed)
            traits = filter(None, [drawn.profile, drawn.sharing, *drawn.acts, *drawn.lending])
            print(f"seed {seed} ({', '.join(traits)}):",
                  *(f"\n  {harm}" for harm in found) if found else ["clean"], flush=True)
            failed += bool(found)
            marks.update(seen)
    return failed, marks


def main():
    if not all(word.isdigit() for word in sys.argv[1:]) or len(sys.argv) > 3:
        sys.exit(__doc__)
    count, first = map(int, sys.argv[1:] + ["20", "1"][len(sys.argv) - 1:])
    failed, marks = campaign(range(first, first + count))
    print(f"{failed} of {count} seeds did harm. Seeds with each field in a mark:",
          ", ".join(f"{field} {seeds}" for field, seeds in sorted(marks.items())))
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
