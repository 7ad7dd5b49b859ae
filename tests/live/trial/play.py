"""play.py SEED FOLDER: in the rig's sandbox, runs a seed's site on a real, sped-up Slurm, and captures it.

FOLDER also gets squeue.json, with the reasons that squeue gave meanwhile.
"""
import json
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

from plants import planted_site

SPEED = 25
SAMPLE_S = 30
PATIENCE_S = 7200
RIG = Path("/run/rig")


class Cluster:
    """This process stays on the real clock, and the commands run on the cluster's."""

    def __init__(self, site):
        for name, content in (site.files | {"machine.conf": site.slurm_conf()}).items():
            (RIG / name).write_text(content)
        os.environ["SJPD_PRELOAD"] = f"{os.environ['SJP_BUILD']}/tests/bin/libfaketime_waits.so"
        subprocess.run(["rig", "up", "--dbd", "--speed", str(SPEED), "--machine", RIG / "machine.conf",
                        *(["--sjpd", "observe"] if site.has_sjp else [])], check=True, stdout=sys.stderr)
        for command in site.set_up:
            self.run(command)
        if site.later_main_words:
            self.run(f"sed -i '/^PartitionName=main/s/$/ {site.later_main_words}/' $SLURM_CONF; scontrol reconfigure")

    def run(self, command, user="root"):
        done = subprocess.run(["rig", "as", user, "sh", "-c", command], text=True, capture_output=True,
                              stdin=subprocess.DEVNULL, timeout=PATIENCE_S / SPEED)
        if done.returncode != 0:
            raise RuntimeError(f"{command}: {done.stdout}{done.stderr}")
        return done.stdout

    def queue(self):
        return [line.split("|") for line in self.run("squeue --all --noheader --format='%T|%r'").splitlines()]

    def work(self, steps, leaves_pending):
        """Takes the steps, each at its time. Returns how often squeue gave each reason for a pending job."""
        began = time.monotonic()
        steps = sorted(steps, key=lambda step: step.at)
        reasons = Counter()
        sample_at = SAMPLE_S
        while sample_at < PATIENCE_S:
            due_at = min(steps[0].at, sample_at) if steps else sample_at
            time.sleep(max(began + due_at / SPEED - time.monotonic(), 0))
            if due_at < sample_at:
                step = steps.pop(0)
                self.run(step.command, step.user)
                continue
            sample_at += SAMPLE_S
            jobs = self.queue()
            reasons.update(reason for state, reason in jobs if state == "PENDING")
            if not steps and all(state == "PENDING" and leaves_pending for state, _ in jobs):
                return reasons
        raise RuntimeError(f"the queue did not empty: {self.queue()}")

    def capture(self, folder, since="6h"):
        """slurmdbd hears of a job's end a little after the controller."""
        pending = len(self.queue())
        self.run(f"until [ $(sacct -aXn -S now-1days -E now -o State | grep -cE 'RUNNING|PENDING') = {pending} ]; "
                 "do sleep 5; done")
        self.run(f"sjpsim capture site --since {since}")
        shutil.copytree(RIG / "work/site", folder, dirs_exist_ok=True)


def main():
    site, _, planted = planted_site(int(sys.argv[1]))
    cluster = Cluster(site)
    reasons = cluster.work(site.steps, planted.stuck)
    cluster.capture(sys.argv[2])
    seen = {"reasons": reasons, "slurm": cluster.run("sinfo --version").split()[-1]}
    Path(sys.argv[2], "squeue.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main()
