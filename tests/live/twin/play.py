"""play.py SEED with|without: plays the seed's script on a private Slurm, and prints what became of the jobs."""
import json
import os
import re
import signal
import sys
import time
from pathlib import Path

import borrowing
import script
from audit import Auditor
from slurm import comes_true, queue, run, start

RIG = Path("/run/rig")
BRISK = {"cadence.node_poll_interval": 0.5, "cadence.score_interval": 0.5, "cadence.queue_poll_interval": 0.5,
         "cadence.act_interval": 0.5, "recheck.interval": 1, "recheck.settle_max": 1, "pin.release_after": 3,
         "pin.max_age": 60, "limits.flex_revert_after": 3}
# Longer than sjpd takes, under those settings, to release a pin and decide again.
QUIET_S = 7


class Play:
    def __init__(self, seed, with_sjp):
        self.script = script.draw(seed)
        self.with_sjp = self.sjpd_runs = with_sjp
        self.ids = {}
        self.auditor = None
        # The partitions and nodes that a job's owner has asked for since its submission.
        self.asked = {}
        self.record = {"refused": {}, "ran": {}, "waited": {}, "beside room": {}, "marks": set()}

    def start(self):
        (RIG / "gres.conf").write_text("NodeName=g1 Name=gpu Type=a100 File=/dev/null,/dev/zero\n")
        (RIG / "machine.conf").write_text("\n".join(self.script.conf) + "\n")
        order = self.script.order if self.with_sjp else "none"
        (RIG / "site.lua").write_text(f'local order = "{order}"\n'
                                      + Path(__file__).with_name("job_submit.lua").read_text())
        start(["--dbd", "--machine", RIG / "machine.conf", "--lua", RIG / "site.lua"],
              BRISK | self.script.settings if self.with_sjp else None)
        run("sacctmgr -iQ add qos high")
        run("sacctmgr -iQ modify account a1,a2 set qos=normal,high defaultqos=normal")
        if self.script.profile == "pulse":
            run("sacctmgr -iQ modify qos normal set MaxTRESPerUser=cpu=16")
        if self.script.lending:
            borrowing.make_terms(self.script.lending)
        self.auditor = Auditor()
        self.restart_sjpd()
        if self.with_sjp and self.script.lending:
            borrowing.run_printed("setup").check_returncode()
            self.restart_sjpd()
        self.auditor.see_tables()

    def restart_sjpd(self):
        """It reads the accounts at its start, and then only once a minute."""
        if self.sjpd_runs:
            run("rig stop sjpd")
            run("rig start sjpd")
            self.catch_up()

    def catch_up(self):
        def read_at():
            status = json.loads(run("sjpctl status --json", check=False).stdout or "{}")
            return status["now_at"] - status["cluster"]["queue_age_s"] if status.get("cluster") else 0
        now = time.time()
        if self.sjpd_runs and not comes_true(lambda: read_at() > now, 60):
            raise TimeoutError("sjpd does not read the queue")

    def signal_sjpd(self, number):
        if self.sjpd_runs:
            os.kill(int(run("rig pid sjpd").stdout), number)

    def look(self):
        rows = queue()
        self.auditor.see(rows)
        for row in rows:
            self.record["marks"] |= set(re.findall(r"(\w+)=", row["admin_comment"]))
            if row["State"] == "RUNNING":
                self.record["ran"].setdefault(row["key"], row)
        return rows

    def settle(self, quiet_s):
        seen, since = None, 0

        def is_quiet():
            nonlocal seen, since
            now = sorted((row["key"], row["State"], row["Partition"], row["ReqNodes"]) for row in self.look())
            if now != seen:
                seen, since = now, time.monotonic()
            return time.monotonic() - since >= quiet_s
        # A job that is moved to and fro for good is then judged as it stands.
        comes_true(is_quiet, 6 * quiet_s)

    def submit(self, jobs):
        for name, user, flags in jobs:
            flags = flags.format(last=max(self.ids.values(), key=int, default=1))
            done = run(f"rig as {user} sbatch --parsable -o /dev/null -J {name} {flags}", "--wrap", "exec sleep 900",
                       check=False)
            if done.returncode == 0:
                self.ids[name] = done.stdout.strip()
                self.asked[name] = {"ReqNodeList": (re.findall(r"-w (\w+)", flags) or [""])[0]}
                self.auditor.see_submission(name, user, (re.findall(r"--qos=(\S+)", flags) or ["normal"])[0])
            elif not name.startswith("take"):
                self.record["refused"][f"{name} ({flags})"] = done.stderr.strip()

    def submit_filler(self, node):
        # Those that can be preempted last longest, so that nothing draws a pin to them.
        yields = self.script.sharing == "preempt" and node in ("c1", "c2")
        run(f"sbatch -o /dev/null -J fill-{node} -A a1 -q high -w {node} -c16 --mem=1G -t {700 if yields else 600} -p",
            "scavenger" if yields else script.NODES[node], "--wrap", "exec sleep 900", check=False)

    def end(self, rows):
        ids = [self.ids[row["Name"]] + row["key"].removeprefix(row["Name"]) if row["Name"] in self.ids
               else row["JobID"] for row in rows if row["State"] == "RUNNING"]
        run("scancel", *ids, check=False)

    def refill(self, node):
        """While sjpd does not look, the node empties and gets one job that others could preempt or join."""
        self.signal_sjpd(signal.SIGSTOP)
        self.end(row for row in self.look() if row["NodeList"] == node)
        self.submit_filler(node)
        self.settle(3)
        self.signal_sjpd(signal.SIGCONT)

    def fill(self, nodes):
        for node in nodes:
            self.submit_filler(node)
        names = {f"fill-{node}" for node in nodes}
        if not comes_true(lambda: names <= {row["Name"] for row in queue() if row["State"] == "RUNNING"}, 60):
            raise TimeoutError(f"the nodes do not fill: {queue()}")

    def edit(self):
        for name, change in self.script.edits:
            if name not in self.ids:
                continue
            key, value = change.split("=")
            done = run(f"scontrol update job={self.ids[name]} {change}", check=False)
            if done.returncode != 0:
                self.record["refused"][f"{change} for {name}"] = done.stderr.strip()
            elif key in ("Partition", "ReqNodeList"):
                self.asked[name][key] = value

    def retire(self, edit_line):
        """As the manual says, only once it has been drained for a while."""
        self.settle(QUIET_S)
        conf = RIG / "slurm.conf"
        conf.write_text("".join(map(edit_line, conf.read_text().splitlines(keepends=True))))
        run("rig stop slurmctld")
        run("rig start slurmctld")

    def retire_node(self, node):
        def without_node(line):
            if line.startswith(f"NodeName={node} "):
                return ""
            for nodes in ("c[1-3]", "d[1-2]"):
                rest = [other for other in script.NODES if other[0] == nodes[0] and other != node]
                line = line.replace(f"Nodes={nodes}", "Nodes=" + ",".join(rest))
            return line
        run(f"scontrol update node={node} state=drain reason=retired")
        self.look()
        run(f"scancel -w {node}")
        run(f"rig kill slurmd.{node}")
        self.retire(without_node)

    def act(self, act):
        """Returns the command that takes it back, if there is one. The other act may have retired its object."""
        node = self.script.node
        commands = {
            "partition down": ("scontrol update partition=spare state=down",
                               "scontrol update partition=spare state=up"),
            "drain node": (f"scontrol update node={node} state=drain reason=repair",
                           f"scontrol update node={node} state=resume"),
            "reserve": (f"scontrol create reservation=kept nodes={node} users=root start=now duration=60 "
                        "flags=ignore_jobs", "scontrol delete reservation=kept"),
            "reconfigure": ("scontrol reconfigure", ""),
            "edit qos": ("sacctmgr -iQ modify qos high set MaxJobsPerUser=20", ""),
            "edit partition": ("scontrol update partition=spare MaxTime=10",
                               "scontrol update partition=spare MaxTime=1-0")}
        if act in commands:
            run(commands[act][0], check=False)
            return commands[act][1]
        if act == "retire partition":
            run("scontrol update partition=spare state=drain")
            self.retire(lambda line: "" if line.startswith("PartitionName=spare") else line)
        elif act == "retire node":
            self.retire_node(node)
        elif self.sjpd_runs:
            self.sjpd_runs = False
            run(f"rig {act}")
            if act == "kill sjpd":
                run("sjpd --after-crash", check=False)
        return ""

    def probe(self):
        """Slurm is the judge: a job that starts once it has its own partitions and nodes back was kept from room."""
        self.signal_sjpd(signal.SIGSTOP)
        probed = {}
        self.record["queue"] = self.look()
        for row in self.record["queue"]:
            if row["State"] != "PENDING" or row["Name"] not in self.asked:
                continue
            own = {"Partition": row["Comment"]} | self.asked[row["Name"]]
            has_own = set(own["Partition"].split(",")) <= set(row["Partition"].split(","))
            if not has_own or row["ReqNodes"] != own["ReqNodeList"]:
                probed[row["key"]] = row
                run(f"scontrol update job={row['JobID']}", *map("=".join, own.items()), check=False)
        if probed:
            comes_true(lambda: self.look() and probed.keys() & self.record["ran"].keys(), 5)
        self.record["beside room"] = {key: row | {"on": self.record["ran"][key]["NodeList"]}
                                      for key, row in probed.items() if key in self.record["ran"]}
        self.signal_sjpd(signal.SIGCONT)

    def run_all(self, patience_s):
        """Ends each job as soon as it is seen to run, until none is left or none starts."""
        for row in self.look():
            if row["Reason"] in ("JobHeldUser", "JobHeldAdmin") and self.was_held(row["Name"]):
                run(f"scontrol release {row['JobID']}", check=False)
        while comes_true(lambda: not (rows := self.look()) or any(row["State"] == "RUNNING" for row in rows),
                         patience_s) and (rows := self.look()):
            self.end(rows)
        self.record["waited"] |= {row["key"]: row for row in self.look()}
        for user in ("alice", "bob", "carol"):
            run(f"scancel --state=PENDING --user={user}")

    def was_held(self, name):
        jobs = self.script.early + self.script.late + self.script.last
        return any(job[0] == name and "-H" in job[2] for job in jobs)

    def play(self):
        self.start()
        if self.script.lending:
            borrowing.borrow(self)
        self.submit(self.script.early)
        self.run_all(QUIET_S + 3)

        self.fill(self.script.seen_full)
        self.catch_up()
        self.signal_sjpd(signal.SIGSTOP)
        self.fill([node for node in script.NODES if node not in self.script.seen_full])
        self.submit(self.script.late)
        self.edit()
        self.look()
        self.signal_sjpd(signal.SIGCONT)
        self.catch_up()
        self.submit(self.script.last)
        self.settle(1)

        undoing = [self.act(act) for act in self.script.acts]
        if self.script.sharing:
            self.refill("c2")
        else:
            for node in self.script.freed:
                run(f"scancel --name=fill-{node}")
        if self.with_sjp:
            self.settle(QUIET_S)
            self.probe()
        for command in filter(None, undoing):
            run(command, check=False)
        self.run_all(QUIET_S + 3)
        if self.with_sjp and self.script.lending:
            borrowing.back_out(self)
        return self.record | {"breaches": self.auditor.breaches}


if __name__ == "__main__":
    print(json.dumps(Play(int(sys.argv[1]), sys.argv[2] == "with").play(), default=sorted))
