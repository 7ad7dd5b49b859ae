"""follow.py SEED FOLDER: in the rig's sandbox, runs a seed's jobs, pastes the advice, runs them again, and goes back.

FOLDER gets both captures, the advice, and outcome.json.
"""
import json
import shutil
import statistics
import sys
from pathlib import Path
from typing import Any

from cures import ailing_site
from paste import Administrator, printed_steps
from play import RIG, Cluster

#: All that the steps may change, in Slurm's own words.
POLICY = r"""scontrol show config | grep -E '^(Sched|Priority|Def|Enforce|JobSubmit)'
scontrol show partition; sinfo -N -o '%N %w'; sacctmgr -nP show qos; sacctmgr -nP show assoc"""


def mean_wait(cluster: Cluster, since: int) -> float:
    """By sacct, of the jobs submitted since then. All must have completed."""
    rows = cluster.run("SLURM_TIME_FORMAT=%s sacct -aXnP -S now-1days -o Submit,Start,State").splitlines()
    jobs = [row.split("|") for row in rows if int(row.split("|")[0]) >= since]
    if harmed := [job for job in jobs if job[2] != "COMPLETED"]:
        raise RuntimeError(f"jobs did not complete: {harmed[:3]}")
    return statistics.fmean(int(start) - int(submit) for submit, start, _ in jobs)


def follow(seed: int, folder: Path) -> dict[str, Any]:
    site, name = ailing_site(seed)
    cluster = Cluster(site)
    outcome: dict[str, Any] = {"slurm": cluster.run("sinfo --version").split()[-1]}
    if outcome["slurm"] < site.least_slurm:
        return outcome | {"needs": site.least_slurm}

    def run_jobs(label: str) -> int:
        since = int(cluster.run("date +%s"))
        cluster.work(site.steps, False)
        cluster.capture(folder / label, since)
        outcome[f"{label}_s"] = mean_wait(cluster, since)
        return since

    run_jobs("before")
    advice = json.loads(cluster.run("sjpsim advise --site site --json"))
    text = cluster.run("sjpsim advise --site site --steps")
    (folder / "advice.txt").write_text(text)
    number, item = next(((at, one) for at, one in enumerate(advice["advice"], 1) if one["name"] == name), (0, None))
    if not item or not item["holds"]:
        raise RuntimeError(f"{name} does not hold:\n{text}")
    outcome["promised"] = -item["mean_wait_s"]["change"]

    forth, back = printed_steps(text, number, advice["advised"].get("name") == name)
    administrator = Administrator(RIG, cluster.run)
    policy = cluster.run(POLICY)
    administrator.follow(forth)
    cluster.run(site.after_steps)
    since = run_jobs("after")
    diff = json.loads(cluster.run(f"sjpsim diff {folder}/before {folder}/after --json"))
    outcome["by_policy_s"] = diff["by_policy_s"]
    if site.has_sjp:
        outcome["effect"] = json.loads(cluster.run(f"sjpctl report --since {since} --json"))["effect"]

    administrator.follow(back)
    left = set(cluster.run(POLICY).splitlines()) ^ set(policy.splitlines())
    return outcome | {"left_behind": sorted(left)}


def main() -> None:
    folder = Path(sys.argv[2])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "outcome.json").write_text(json.dumps(follow(int(sys.argv[1]), folder)))


if __name__ == "__main__":
    main()
