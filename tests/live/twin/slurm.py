"""Slurm's commands, inside the rig's sandbox."""
import json
import subprocess
import time

FIELDS = ("Name", "ArrayTaskID", "JobID", "State", "Reason", "Partition", "ReqNodes", "tres-alloc", "TimeLimit",
          "Comment", "admin_comment", "NodeList", "SchedNodes", "PriorityLong", "QOS", "UserName", "NumCPUs")


def run(command, *more, check=True):
    done = subprocess.run([*command.split(), *more], text=True, capture_output=True, stdin=subprocess.DEVNULL)
    if check and done.returncode != 0:
        raise RuntimeError(f"{command} {' '.join(more)}: {done.stdout}{done.stderr}")
    return done


def start(flags, settings):
    """Without `settings`, there is no sjp."""
    for key, value in (settings or {}).items():
        flags += ["--sjp", f"{key}={json.dumps(value, separators=(', ', ' = '))}"]
    subprocess.run(["rig", "up", *flags, *(["--sjpd", "enforce"] if settings is not None else [])], check=True)


def queue():
    """The jobs that have not ended, a task of an array by itself."""
    lines = run("squeue --noheader --all --array", "--Format=" + ",".join(f"{name}:|" for name in FIELDS)).stdout
    rows = [dict(zip(FIELDS, line.split("|"))) for line in lines.splitlines()]
    for row in rows:
        row["key"] = row["Name"] + ("" if row["ArrayTaskID"] == "N/A" else f"_{row['ArrayTaskID']}")
    return rows


def comes_true(condition, within_s):
    deadline = time.monotonic() + within_s
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.25)
    return True
