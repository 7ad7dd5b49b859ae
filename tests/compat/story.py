"""Leads sjpd through each thing that it does to jobs, on a real Slurm, so that it stores one of each."""
import getpass
import json
import os
import subprocess
import sys
from pathlib import Path

from sjpd import DEADLINE_S, PROGRAMS, Daemon, wait_for

HERE = Path(__file__).resolve().parent
HOST = Path("/run/rig/host")
BRISK = {"policy.score": "phi",
         "cadence.node_poll_interval": 0.5, "cadence.score_interval": 0.5, "cadence.queue_poll_interval": 0.5,
         "cadence.act_interval": 0.5, "recheck.interval": 1, "recheck.settle_max": 1, "pin.max_age": 120,
         "general.mode": "enforce"}


def enter_rig():
    """Starts this script again, beside a private Slurm."""
    if not os.path.exists("/run/rig-sandbox"):
        programs = Path(PROGRAMS).resolve()
        os.environ["SJP_BUILD"] = str(programs.parent)
        os.execv(HERE.parent / "live/rig", ["rig", "run", "--dbd", "--hook", "--lua", HERE / "job_submit.lua",
                                            "--set", "JobAcctGatherType=jobacct_gather/linux",
                                            "--set", "JobAcctGatherFrequency=1",
                                            "--machine", HERE / "machine.conf",
                                            sys.executable, "-B", sys.argv[0], programs, *sys.argv[1:]])


def slurm(command, *more):
    return subprocess.check_output([*command.split(), *more], text=True, cwd="/run/rig/work").strip()


def submit(flags, *more):
    return slurm(f"sbatch --parsable -o /dev/null {flags}", *more, "--wrap", "exec sleep 3600")


def field(job, name):
    return slurm(f"squeue --noheader --states=all --jobs={job} --Format={name}:")


def started(job):
    wait_for(lambda: field(job, "State") == "RUNNING")
    return job


def marked(job, text):
    try:
        wait_for(lambda: text in field(job, "admin_comment"))
    except TimeoutError:
        raise TimeoutError(f"no mark with {text}: {slurm('scontrol show job', job)}") from None
    return job


def cancel_all():
    slurm("scancel --me")
    wait_for(lambda: not slurm("squeue --noheader"))


class Story:
    def __init__(self):
        self.config = Path(os.environ["SJP_CONFIG"])
        self.paths = [line for line in self.config.read_text().splitlines() if "general.mode" not in line]
        self.daemon = None

    def configure(self, settings):
        lines = [f"{key} = {json.dumps(value)}" for key, value in (BRISK | settings).items()]
        self.config.write_text("\n".join(self.paths + lines))
        if self.daemon:
            self.daemon.ask("reload")
            self.catch_up()

    def catch_up(self):
        """Until the table comes from reads made after now."""
        def read_at():
            status = self.daemon.ask("status")
            return status["now_at"] - max(status["cluster"]["queue_age_s"], status["cluster"]["nodes_age_s"])
        now = self.daemon.ask("status")["now_at"]
        wait_for(lambda: read_at() > now + 1)

    def logged(self, kind):
        wait_for(lambda: any(row["kind"] == kind and row["outcome"] == "applied" for row in self.daemon.ask("log")))

    def fill(self):
        """Takes every CPU. n2 will be free first."""
        jobs = {node: submit(f"-c16 --mem=1G -w {node} -p {'slim' if node < 'n3' else 'fat'}",
                             "-t", "2:00:00" if node == "n2" else "1-0") for node in ("n1", "n2", "n3", "n4")}
        for job in jobs.values():
            started(job)
        self.catch_up()
        return jobs

    def observing(self):
        for flags in ("-c2 --mem=40G -w n1", "-c8 --mem=8G", "-H --mem=100G -p fat", "-N2"):
            submit(flags)
            self.catch_up()
        cancel_all()

    def placing(self):
        self.configure({})
        started(submit("-c2 --mem=40G -w n1"))
        self.catch_up()
        started(marked(submit("-c8 --mem=8G --comment", "billed to x; 50% = sjp: é"), "pin=n1"))
        marked(submit("-H --mem=100G -p slim,fat"), "placed=fat")
        marked(submit("-N2 -p fat --comment=ours"), "skipped=")
        self.configure({"pin.time_aware": True})
        marked(submit("-c2 --mem=2G -t 1-0"), "busy=")
        cancel_all()

    def waiting(self):
        self.configure({})
        fillers = self.fill()
        moved = marked(submit("-c16 --mem=16G --comment=ours"), "skipped=no room")
        slurm("scancel", fillers["n4"])
        started(marked(moved, "moved="))

        self.configure({"policy.always_place": True, "starvation.budget_hours.fat": 0.001})
        marked(marked(submit("-c2 --mem=40G"), "room=no"), "widened=")

        self.configure({"pin.wait_for_room": True})
        slurm("scontrol requeue", moved)
        pinned = [marked(submit("-c16 --mem=16G -p slim"), "eta=") for _ in range(2)]
        self.catch_up()
        slurm(f"scontrol update job={pinned[0]} partition=fat")
        marked(pinned[0], "left=changed")
        self.daemon.ask("recheck")
        self.daemon.ask("undo")
        marked(pinned[1], "left=")
        cancel_all()

    def helping(self):
        self.configure({"limits.mode": "flex", "limits.flex_revert_after": 2, "limits.flex_retry_after": 3600})
        started(submit("-c2 --mem=2G -q capped"))
        marked(submit("-c2 --mem=2G -q capped"), "unflexed=")
        self.configure({"limits.mode": "global", "limits.hysteresis": 1, "limits.pulse_seconds": 2})
        submit("-c2 --mem=2G -q capped")
        self.logged("lower_caps")
        cancel_all()

    def tell(self):
        slurm("sacctmgr -iQ add qos flex")
        slurm("sacctmgr -iQ add qos capped MaxTRESPerUser=cpu=2")
        slurm(f"sacctmgr -iQ modify user {getpass.getuser()} set qos=normal,flex,capped defaultqos=normal")
        marked(submit("-H -p slim,fat --comment=ours"), "skipped=no table")
        self.configure({"general.mode": "observe"})
        with Daemon(state_dir="/run/sjp") as self.daemon:
            for part in (self.observing, self.placing, self.waiting, self.helping):
                part()
            self.daemon.process.terminate()
            self.daemon.await_notice("STOPPING=1")
            self.daemon.process.wait(DEADLINE_S)
