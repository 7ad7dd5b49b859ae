"""The first part of a seed with lending: a capped user borrows, and tries to make more of it than a loan."""
import re
import signal
from pathlib import Path

import script
from slurm import comes_true, run

CONF = Path("/run/rig/slurm.conf")
TWIN = "flex-normal"


def set_in_partition(partition, setting):
    key = setting.split("=")[0]
    lines = [re.sub(rf" {key}=\S+", "", line) + " " + setting if line.startswith(f"PartitionName={partition} ")
             else line for line in CONF.read_text().splitlines()]
    CONF.write_text("\n".join(lines) + "\n")


def run_printed(what):
    """As an administrator would, who also makes the edits of slurm.conf that the script names."""
    printed = run(f"sjpctl loans {what}").stdout
    for partition, setting in re.findall(r"(?m)^# In slurm.conf, give PartitionName=(\S+) (\S+)$", printed):
        set_in_partition(partition, setting)
    # It says that it can be run twice.
    return run("sh -c", printed * 2, check=False)


def make_terms(lending):
    run("sacctmgr -iQ add qos owner,part")
    run("sacctmgr -iQ modify account a1,a2 set qos+=owner")
    for term in lending:
        for command in script.TERMS[term]:
            if command.startswith("PartitionName="):
                set_in_partition(*command.removeprefix("PartitionName=").split())
            else:
                run(f"sacctmgr -iQ modify {command}")
    run("scontrol reconfigure")


def try_to_take_the_twin(play):
    play.submit([("take1", "alice", f"-H --qos={TWIN}"), ("take2", "alice", "-H")])
    run(f"rig as alice scontrol update job={play.ids['take2']} qos={TWIN}", check=False)
    run(f"rig as alice sacctmgr -iQ modify user alice set DefaultQOS={TWIN}", check=False)
    play.submit([("take3", "alice", "-H")])
    taken = [row["Name"] for row in play.look() if row["Name"].startswith("take") and row["QOS"] == TWIN]
    play.auditor.breaches |= {f"{name} took the QOS {TWIN}" for name in taken}


def try_to_enlarge(play, row):
    """sjpd does not look meanwhile, so that only the hook stands in the way."""
    play.signal_sjpd(signal.SIGSTOP)
    run(f"rig as alice scontrol requeuehold {row['JobID']}")
    comes_true(lambda: any(one["key"] == row["key"] and one["State"] == "PENDING" for one in play.look()), 30)
    run(f"rig as alice scontrol update job={row['JobID']} CPUsPerTask=12 NumCPUs=12", check=False)
    play.look()
    play.signal_sjpd(signal.SIGCONT)
    run(f"scancel {row['JobID']}")


def try_to_pass_the_submit_cap(play):
    play.catch_up()
    play.submit([(f"take{number}", "alice", "-H") for number in range(4, 4 + script.MOST_SUBMITTED)])
    play.auditor.see_submit_caps(play.look())


def come_as_the_owner(play, row):
    play.submit([("take-back", "carol", f"--qos=owner -p {row['Partition']} -w {row['NodeList']} -c16 --mem=1G")])
    if not comes_true(lambda: "take-back" in (play.look() and play.record["ran"]), 30):
        play.auditor.breaches.add(f"the owner's job could not preempt {row['key']}")


def borrow(play):
    lending = play.script.lending
    play.submit(script.BORROWERS)
    play.settle(4)
    lent = [row for row in play.look()
            if row["QOS"] == TWIN and row["State"] == "RUNNING" and row["ArrayTaskID"] == "N/A"]
    if play.with_sjp and not lent and not {"budget", "group limit"} & set(lending):
        play.auditor.breaches.add("no loan was made: " + run("sjpctl loans").stdout)
    try_to_take_the_twin(play)
    if "submit cap" in lending:
        try_to_pass_the_submit_cap(play)
    if lent:
        try_to_enlarge(play, lent[0])
    if lent[1:] and "preempted" in lending:
        come_as_the_owner(play, lent[-1])
    run("scancel", *(number for name, number in play.ids.items() if name.startswith("take")))
    play.run_all(4)
    if "submit cap" in lending:
        # In the rest of the script, which submissions it refused would turn on timing.
        run(f"sacctmgr -iQ modify qos normal,{TWIN} set MaxSubmitJobsPerUser=-1")
        play.restart_sjpd()


def back_out(play):
    """The rollout's way. It must leave the tables as they were."""
    settings = Path(run("printenv SJP_CONFIG").stdout.strip())
    settings.write_text(settings.read_text().replace('"flex"', '"off"'))
    run("scancel --user=root")
    comes_true(lambda: not play.look(), 30)
    run("rig stop sjpd", check=False)
    run("rig start sjpd")
    play.sjpd_runs = True
    play.catch_up()
    if run_printed("remove").returncode != 0:
        run("scontrol reconfigure")
        play.restart_sjpd()
        run_printed("remove")
    play.auditor.see_tables()
    play.auditor.see_nothing_left()
