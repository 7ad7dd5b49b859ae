"""What a running sjpd offers: to sjpctl, on its socket, over HTTP and through the hook."""
import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from sjpd import DEADLINE_S

HERE = Path(__file__).resolve().parent
FROM_THE_JOURNAL = ("log", "report", "fit")
# The fields under /api belong to the page, and may change.
ROUTES = ("", "metrics", "live.css", "live.js", "chart.js", "api/view", "api/trend", "api/job?id=1", "api/job?id=x",
          "absent")
# Labels whose values are sjp's own words, and the same on every run.
FIXED_LABELS = ("mode", "state", "actor", "call")

SBATCH_FLAGS = {
    "a1": "-A --account", "normal": "-q --qos", "fat": "-p --partition", "n[1-2]": "-w --nodelist -x --exclude",
    "2": "-n --ntasks -c --cpus-per-task --ntasks-per-node --mincpus -N --nodes -G --gpus --gpus-per-node "
         "--gpus-per-task --gpus-per-socket -B --extra-node-info --sockets-per-node --cores-per-socket "
         "--threads-per-core --tmp --ntasks-per-core --ntasks-per-socket -S --core-spec --thread-spec --cpus-per-gpu",
    "2G": "--mem --mem-per-cpu --mem-per-gpu", "1-2:30:00": "-t --time", "gpu:a100:2": "--gres",
    "0-3": "-a --array", "afterok:1": "-d --dependency", "now+1hour": "-b --begin", "nomultithread": "--hint",
    "word": "-C --constraint --prefer --reservation -L --licenses -J --job-name -o --output -e --error -i --input "
            "-D --chdir --wrap --comment --mail-user --wckey",
    "ALL": "--export --mail-type", "append": "--open-mode", "USR1@60": "--signal", "block": "-m --distribution",
    "": "--exclusive -H --hold -O --overcommit --requeue --no-requeue --parsable --test-only --nice -Q --quiet "
        "-v --verbose -W --wait -k --no-kill --get-user-env",
}


def reply_to(daemon, line):
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(DEADLINE_S)
        connection.connect(f"{daemon.state_dir}/sjpd.sock")
        connection.sendall(line.encode() + b"\n")
        return json.loads(connection.makefile().readline())


def add_command(offer, daemon, name, *arguments, jobs=()):
    """Runs it in all three ways. One that can be done to a job only once takes three `jobs`."""
    each = [[*arguments, job] for job in jobs] or [list(arguments)] * 3
    topic = " ".join([name, *(word for word in arguments if word == "--set")])
    offer.add_json(f"sjpctl {topic} --json", json.loads(daemon.sjpctl(name, *each[0], "--json").stdout))
    offer.add_table(f"sjpctl {topic} --parsable2", daemon.text(name, *each[1], "--parsable2"))
    if name not in FROM_THE_JOURNAL:
        words = [word for word in each[2] if word != "--set"]
        reply = reply_to(daemon, json.dumps({"protocol": 1, "command": name, "arguments": words}))
        offer.add_json(f"socket: {topic}", reply)
        offer.values[f"socket: protocol of the reply to {topic}"] = reply["protocol"]


def add_refusals(offer, daemon):
    for words in (["explain", "999999"], ["mode", "fast"], ["absent"]):
        reply = reply_to(daemon, json.dumps({"protocol": 1, "command": words[0], "arguments": words[1:]}))
        offer.add_json("socket: a refusal", reply)
        offer.values[f"refusal of {' '.join(words)}"] = {"kind": reply.get("kind"),
                                                         "exit status": daemon.sjpctl(*words).returncode}


def add_sbatch_flags(offer, daemon):
    calls = [f"{flag} {value}".strip() for value, flags in SBATCH_FLAGS.items() for flag in flags.split()]
    statuses = {call: daemon.sjpctl("place", *call.split()).returncode for call in calls + ["-c2 --mem=4096M"]}
    statuses["--uid"] = daemon.sjpctl("place", "--uid", str(os.geteuid())).returncode
    offer.values["exit status of sjpctl place"] = statuses


def add_routes(offer, daemon):
    for route in ROUTES:
        try:
            reply = build_opener(ProxyHandler({})).open(daemon.url + route, timeout=DEADLINE_S)
        except HTTPError as refusal:
            reply = refusal
        with reply:
            offer.values.setdefault("HTTP", {})[f"/{route}"] = f"{reply.status} {reply.headers.get_content_type()}"


def add_metrics(offer, daemon):
    text = daemon.get("metrics")
    metrics = offer.values.setdefault("metrics", {})
    for name, kind in re.findall(r"(?m)^# TYPE (\w+) (\w+)", text):
        metrics.setdefault(name, {})["type"] = kind
    for name, labels in re.findall(r"(?m)^(\w+)\{(.*)\} ", text):
        for label, value in re.findall(r'(\w+)="([^"]*)"', labels):
            values = metrics[name].setdefault(f"label {label}", {})
            if label in FIXED_LABELS or name in ("sjp_data_age_seconds", "sjp_poll_interval_seconds"):
                values[value] = True


def add_lua_calls(offer, daemon):
    for lua in ("lua5.1", "lua5.4"):
        with tempfile.TemporaryDirectory() as scratch:
            lines = subprocess.check_output([lua, HERE / "calls.lua", "/run/rig/hook", daemon.state_dir, scratch,
                                             str(os.geteuid())], text=True).splitlines()
        offer.values[lua] = dict(line.split("\t") for line in lines)
