"""Leads sjpd through each thing that it does to jobs, on a real Slurm, and surveys it on the way."""
import getpass
import json
import os
import subprocess
import sys
from pathlib import Path

import daemon as survey
from offer import Offer
from programs import output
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
        self.offer = Offer()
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

    def ask(self, *words, **options):
        survey.add_command(self.offer, self.daemon, *words, **options)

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
        survey.add_metrics(self.offer, self.daemon)
        self.ask("stats")
        cancel_all()

    def placing(self):
        self.configure({})
        survey.add_lua_calls(self.offer, self.daemon)
        survey.add_sbatch_flags(self.offer, self.daemon)
        started(submit("-c2 --mem=40G -w n1"))
        self.catch_up()
        running = started(marked(submit("-c8 --mem=8G --comment", "billed to x; 50% = sjp: é"), "pin=n1"))
        marked(submit("-H --mem=100G -p slim,fat"), "placed=fat")
        marked(submit("-N2 -p fat --comment=ours"), "skipped=")
        self.configure({"pin.time_aware": True})
        marked(submit("-c2 --mem=2G -t 1-0"), "busy=")
        for command in (["nodes"], ["table"], ["explain", running], ["place", "-c2", "--mem=100G"], ["place", "-N2"]):
            self.ask(*command)
        cancel_all()
        self.catch_up()
        self.ask("explain", running)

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
        for command in (["pins"], ["explain", pinned[0]], ["forecast"], ["forecast", "--set", "PriorityWeightAge=0"]):
            self.ask(*command)
        slurm(f"scontrol update job={pinned[0]} partition=fat")
        marked(pinned[0], "left=changed")
        self.ask("recheck")
        self.ask("undo")
        marked(pinned[1], "left=")
        cancel_all()

    def gathering(self):
        self.configure({"gather.enabled": True})
        fillers = self.fill()
        first = marked(submit("-c12 --mem=12G"), "gathered=yes")
        self.catch_up()
        behind = [marked(submit("-c12 --mem=12G --comment=ours"), "gathered=yes") for _ in range(4)]
        self.catch_up()
        slurm("scancel", fillers["n1"])
        started(first)
        self.ask("release", jobs=behind[1:])
        self.daemon.ask("undo")
        cancel_all()

    def helping(self):
        self.configure({"limits.mode": "flex", "limits.flex_revert_after": 2, "limits.flex_retry_after": 3600})
        started(submit("-c2 --mem=2G -q capped"))
        marked(submit("-c2 --mem=2G -q capped"), "unflexed=")
        self.configure({"limits.mode": "global", "limits.hysteresis": 1, "limits.pulse_seconds": 2})
        submit("-c2 --mem=2G -q capped")
        self.logged("lower_caps")
        cancel_all()

    def steering(self):
        self.config.write_text("general.mod = 1")
        self.daemon.sjpctl("reload")
        self.ask("status")
        survey.add_metrics(self.offer, self.daemon)
        self.configure({"policy.only_accounts": ["a1"], "policy.demand": [[1000, 0.5]]})
        for command in ("status", "stats", "doctor", "pause", "resume", "mode advise", "reload", "log", "report",
                        "fit --since 1d"):
            self.ask(*command.split())
        survey.add_refusals(self.offer, self.daemon)
        survey.add_routes(self.offer, self.daemon)

    def tell(self):
        slurm("sacctmgr -iQ add qos flex")
        slurm("sacctmgr -iQ add qos capped MaxTRESPerUser=cpu=2")
        slurm(f"sacctmgr -iQ modify user {getpass.getuser()} set qos=normal,flex,capped defaultqos=normal")
        marked(submit("-H -p slim,fat --comment=ours"), "skipped=no table")
        self.configure({"general.mode": "observe"})
        with Daemon(state_dir="/run/sjp") as self.daemon:
            for part in (self.observing, self.placing, self.waiting, self.gathering, self.helping, self.steering):
                part()
            self.daemon.process.terminate()
            self.daemon.await_notice("STOPPING=1")
            self.daemon.process.wait(DEADLINE_S)
        for flag in ("--once", "--undo"):
            self.offer.add_json(f"sjpd {flag} --json", json.loads(output("sjpd", flag, "--json")))
        for entry in map(json.loads, (HOST / "decisions.jsonl").read_text().splitlines()):
            self.offer.add_json(f"log_file: {entry['kind']}", entry)
            self.offer.values["log_file: version"] = entry["version"]
        return self.offer
