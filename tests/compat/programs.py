"""What the programs offer without a Slurm: their flags, the settings, and sjpsim's output."""
import json
import re
import tempfile
import tomllib
from pathlib import Path

from offer import Offer
from sjpd import Daemon, attempt

# Synthetic. One row has never started, and one job fits no node.
SLURM_CONF = """SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
PreemptType=preempt/qos
NodeName=n1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=n1 Default=YES MaxTime=1-0
"""
SACCT = """JobID|User|Account|Partition|Submit|Start|Elapsed|Timelimit|ReqTRES|State
1|ann|a|main|2025-03-01T10:00:00|2025-03-01T10:00:01|00:10:00|01:00:00|cpu=8,mem=3G,node=1|COMPLETED
2|ann|a|main|2025-03-01T10:00:10|2025-03-01T10:10:04|00:07:01|01:00:00|cpu=3,mem=15G,node=1|COMPLETED
3|bo|b|main|2025-03-01T10:00:20|2025-03-01T10:17:06|00:03:00|02:00:00|cpu=2,mem=8G,node=1|COMPLETED
4|bo|b|main|2025-03-01T10:00:30|2025-03-01T10:30:00|00:03:00|02:00:00|cpu=64,mem=8G,node=1|COMPLETED
5|bo|b|main|2025-03-01T10:00:40|None|00:00:00|02:00:00|cpu=1,mem=1G,node=1|CANCELLED
"""
SWF = "; MaxProcs: 4\n1 0 0 100 2 -1 -1 2 200 -1 1 1 1 -1 1 -1 -1 -1\n"

# The words that flags take, which the help does not list in a form that can be read.
CALLS = [f"--jobs 20 {flags}" for flags in (
    "--workload lab --load 0.5 --seed 7 --threads 1", "--workload slim-fat --placement recorded,static,open,sjp,pooled",
    "--sweep time-limits=recorded,exact,x2 --time-scale 0.5", "--sweep scheduler=slurm,easy",
    "--sweep priority=multifactor,fifo", "--placement sjp --sweep fallback=recorded,static,open",
    "--nodes 40 --cpus 16 --gpus 4 --mem 250G --slurm-version 24.11", "--no-backfill", "--compare-backfill",
    "--set PriorityWeightAge=5 --set bf_window=60 --set pin.min_gain=2 --set backfill=off --set nodes=30",
    "--sweep age", "--sweep fairshare", "--sweep jobsize", "--sweep partition", "--sweep qos",
    "--by account,partition,width,mem_per_cpu", "--slowdown-threshold 10 --stranded-mb-per-cpu 1000",
    "--report report.html", "--no-such-flag")] + ["--swf log.swf", "--sacct absent"]

TUNE = "tune --workload slim-fat --jobs 300 --load 3 --seeds 2 --search-seeds 1 --rounds 1 --also priority,backfill"
STUDIES = {
    "sjpsim": ("--jobs 61 --compare-backfill --seeds 3", "--site . --placement recorded,sjp",
               "--workload slim-fat --jobs 301 --load 3 --placement open,sjp --seeds 3"),
    "sjpsim --sweep": ("--jobs 61 --sweep jobsize=0,1000 --seeds 3",),
    "sjpsim --seeds 1": ("--jobs 61",),
    "sjpsim --by": ("--jobs 61 --by account --seeds 3", "--site . --by mem_per_cpu"),
    "sjpsim validate": ("validate --site . --seeds 3",),
    "sjpsim tune": (TUNE,),
}


def output(program, *arguments, **options):
    done = attempt(program, *map(str, arguments), **options)
    assert done.returncode == 0, f"{program} {' '.join(map(str, arguments))}: {done.stderr}"
    return done.stdout


def add_flags(offer, *command):
    usage = output(*command, "--help").partition("\nExample")[0]
    flags = offer.values[f"flags of {' '.join(command)}"] = {}
    # Newer releases of CLI11 set the long flags in a column of their own.
    for names, value in re.findall(r"(?m)^ {2,12}(-\S+)( (?!Excludes|Needs)\S)?", re.sub(r", +--", ",--", usage)):
        flags |= dict.fromkeys(names.split(","), "takes a value" if value else "stands alone")
    if len(command) == 1:
        for name in re.findall(r"(?m)^  ([a-z]+)  ", usage):
            add_flags(offer, *command, name)


def settings_of(text):
    """The settings in force under this sjp.toml, by their full names."""
    def flattened(table, prefix):
        for key, value in table.items():
            yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
    return dict(flattened(tomllib.loads(output("sjpd", "-c", "/dev/stdin", "--print-config", input=text)), ""))


def add_sjpsim(offer, folder):
    for name, text in {"slurm.conf": SLURM_CONF, "trace.sacct": SACCT, "log.swf": SWF}.items():
        (folder / name).write_text(text)
    offer.values["exit status of sjpsim"] = {
        call: attempt("sjpsim", *call.split(), cwd=folder).returncode for call in CALLS}
    for topic, calls in STUDIES.items():
        for call in calls:
            offer.add_json(f"{topic} --json", json.loads(output("sjpsim", *call.split(), "--json", cwd=folder)))
        offer.add_table(f"{topic} --parsable2", output("sjpsim", *calls[0].split(), "--parsable2", cwd=folder))
    output("sjpsim", "--jobs", 20, "--jobs-out", folder / "jobs.csv")
    offer.add_table("sjpsim --jobs-out", (folder / "jobs.csv").read_text(), ",")


def survey():
    offer = Offer()
    for program in ("sjpsim", "sjpctl", "sjpd"):
        add_flags(offer, program)
        offer.values[f"{program} --version"] = bool(re.match(rf"{program} \d+\.\d+", output(program, "--version")))
    offer.values["defaults of sjp.toml"] = settings_of("")
    with tempfile.TemporaryDirectory() as folder:
        add_sjpsim(offer, Path(folder))
    with Daemon("--demo", "--speed", "2.5") as demo:
        offer.add_json("sjpctl status --json, of sjpd --demo", {"demo_speed": demo.ask("status")["demo_speed"]})
    return offer
