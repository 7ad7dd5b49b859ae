"""Draws a synthetic site from a seed, and what its users and its administrator do."""
import random
from dataclasses import dataclass

EVERY_KIND = {f"policy.{kind}": True for kind in ("gpus", "gres", "features", "layouts", "multi_node")}
PROFILES = {
    "defaults": {},
    "recommended": EVERY_KIND,
    "phi": {"policy.score": "phi"},
    "wait pins": {"pin.wait_for_room": True},
    "pulse": {"limits.mode": "global", "limits.min_idle_share": 0.05, "limits.hysteresis": 1,
              "limits.pulse_seconds": 2},
    "alternatives": EVERY_KIND | {"topology.alternatives": [
        {"from": "cpu", "to": "spare", "max_time": "2:00:00"},
        {"from": "cpu", "to": "highmem", "min_mem_per_cpu": 4000, "keep_free": 0.25}]},
}
NODES = {"c1": "cpu", "c2": "cpu", "c3": "cpu", "d1": "spare", "d2": "spare", "m1": "highmem", "g1": "gpu"}

# The rarer kinds of job. The others ask for CPUs and memory.
KINDS = (
    "--array=1-4%2 -c4 --mem=8G", "-d afterany:{last} -c4 --mem=8G", "-H -c2 --mem=30G", "-b now+4 -c2 --mem=4G",
    "-n4 --mem-per-cpu=2G", "-N1 -n4 --mem=12G", "-N2 --ntasks-per-node=4 --mem-per-cpu=1G", "-N1 --exclusive",
    "--gres=gpu:a100:1 -c4 --mem=16G", "--gpus=1 --cpus-per-gpu=4 --mem=8G", "-C fast -c4 --mem=8G", "-c4", "",
    "-w c2 -c4 --mem=4G", "-x c1 -c4 --mem=4G", "-p cpu,spare -c8 --mem=60G", "-p cpu -c8 --mem=8G",
    "-p highmem -c2 --mem=100G", "--qos=HIGH -c4 --mem=8G", "--qos=normal,high -c4 --mem=8G",
    "--extra=a -c4 --mem=8G", "-H -w c3 --exclusive", "-n24 --mem-per-cpu=1G", "-N2 -n8 --mem=4G",
    "-C ib -c4 --mem=8G", "-C fast|ib -N2 --mem=4G", "--prefer=ib -c4 --mem=8G", "--hint=nomultithread -c4 --mem=8G",
    "-N1 -n2 --ntasks-per-socket=1 --mem=4G", "--gpus=1 -c2 --mem-per-gpu=10G", "--array=1-3 -N2 --mem=2G")
EDITS = ("AdminComment=ticket", "AdminComment=ticket", "ReqNodeList=c2", "ReqNodeList=c3", "TimeLimit=20",
         "Partition=cpu", "ExcNodeList=c1")
ACTS = ("partition down", "drain node", "reserve", "reconfigure", "edit qos", "edit partition", "retire partition",
        "retire node", "kill sjpd", "stop sjpd")

# What a site that lends may have: `sacctmgr modify` takes each but those for slurm.conf.
MOST_SUBMITTED = 12
CAPS = {
    "cap on CPUs": ["qos normal set MaxTRESPerUser=cpu=16"],
    "cap on jobs": ["qos normal set MaxJobsPerUser=2"],
    "cap on accounts": ["qos normal set MaxTRESPerAccount=cpu=16"],
    "cap in associations": ["user alice,bob,carol set MaxJobs=2"],
    "cap in a partition": ["qos part set MaxTRESPerUser=cpu=16", "PartitionName=cpu QOS=part",
                           "qos high set Flags=OverPartQOS MaxTRESPerUser=cpu=1000"]}
TERMS = CAPS | {
    "factor": ["qos normal set UsageFactor=2 Priority=7"],
    "max wall": ["qos normal set MaxWall=60"],
    "submit cap": [f"qos normal set MaxSubmitJobsPerUser={MOST_SUBMITTED}"],
    "allow qos": ["PartitionName=cpu AllowQos=normal,high,owner"],
    "own list": ["user alice set qos=normal,high"],
    "preempted": ["qos owner set Preempt=normal"],
    "budget": ["qos normal set GrpTRESMins=cpu=1000000"],
    "group limit": ["qos normal set GrpTRES=cpu=200"]}
BORROWERS = [*((f"loan{number}", "alice", "-p cpu -c6 --mem=4G") for number in range(4)),
             ("loan4", "alice", "-p cpu -C fast -c2 --mem=1G"), ("loan5", "alice", "-p cpu --array=1-2 -c2 --mem=1G")]


@dataclass
class Script:
    profile: str
    settings: dict
    conf: list
    order: str
    # "preempt", "oversubscribe" or "": whether a job can start on a node that is full.
    sharing: str
    # Each a list of (name, user, flags). The late ones come while sjpd's table shows room that has gone.
    early: list
    late: list
    last: list
    seen_full: list
    edits: list
    acts: list
    node: str
    freed: list
    # Keys of TERMS. Empty where sjp does not lend.
    lending: list


def draw_conf(draws, sharing):
    billing = "TRESBillingWeights=CPU=1.0,Mem=0.25G"
    over = " OverSubscribe=FORCE:2" if sharing == "oversubscribe" else ""
    weights = draws.choice(((1, 1, 1), (10, 20, 10), (10, 10, 50)))
    conf = [
        "SchedulerParameters=bf_interval=1,sched_interval=1,batch_sched_delay=0", "GresTypes=gpu", "DefMemPerCPU=2000",
        "AccountingStorageTRES=gres/gpu", f"EnforcePartLimits={draws.choice(('NO', 'ANY', 'ALL'))}",
        "NodeName=DEFAULT CPUs=16",
        f"NodeName=c[1-2] RealMemory=64000 Features=fast,ib Weight={weights[0]}",
        f"NodeName=c3 RealMemory=128000 Weight={weights[1]}",
        f"NodeName=d[1-2] RealMemory={draws.choice((64000, 256000))} Features=ib Weight={weights[2]}",
        "NodeName=m1 RealMemory=512000", "NodeName=g1 RealMemory=128000 Gres=gpu:a100:2",
        "PartitionName=DEFAULT DefaultTime=60 MaxTime=1-0 PriorityTier=10",
        f"PartitionName=cpu Nodes=c[1-3] Default=YES {billing}{over}",
        f"PartitionName=spare Nodes=d[1-2] {billing}{over}",
        "PartitionName=highmem Nodes=m1 DefMemPerCPU=20000 TRESBillingWeights=CPU=1.0,Mem=0.05G",
        "PartitionName=gpu Nodes=g1 TRESBillingWeights=CPU=1.0,GRES/gpu=16"]
    if sharing == "preempt":
        conf = [line + " PreemptMode=OFF" * line.startswith("PartitionName=DEFAULT") for line in conf]
        conf += ["PreemptType=preempt/partition_prio", "PreemptMode=CANCEL",
                 "PartitionName=scavenger Nodes=ALL PriorityTier=1 PreemptMode=CANCEL"]
    return conf


def draw_jobs(draws, prefix, count):
    def flags():
        if draws.random() < 0.5:
            return draws.choice(KINDS)
        cpus = draws.choice((1, 2, 4, 8, 12))
        return f"-c{cpus} --mem={min(cpus * draws.choice((1, 2, 4, 8, 30)), 120)}G" + draws.choice(("", " -N1"))
    return [(f"{prefix}{number}", draws.choice(("alice", "bob", "carol")), flags()) for number in range(count)]


def draw_lending(draws, sharing):
    chances = {"budget": 0.1, "group limit": 0.1, "preempted": 0 if sharing else 0.6}
    return [draws.choice(list(CAPS)),
            *(term for term in TERMS if term not in CAPS and draws.random() < chances.get(term, 0.5))]


def draw(seed):
    draws = random.Random(seed)
    profile = list(PROFILES)[seed % len(PROFILES)]
    settings = dict(PROFILES[profile])
    if profile not in ("defaults", "phi") and draws.random() < 0.5:
        settings |= EVERY_KIND
    sharing = draws.choice(("", "", "", "preempt", "oversubscribe"))
    lending = draw_lending(draws, sharing) if seed % 2 else []
    conf = draw_conf(draws, sharing)
    if lending:
        settings |= {"limits.mode": "flex", "limits.min_idle_share": 0.05}
    if "preempted" in lending:
        conf += ["PreemptType=preempt/qos", "PreemptMode=REQUEUE"]
        settings |= {"limits.recall": draws.random() < 0.5}
    late = draw_jobs(draws, "late", 8)
    # Where jobs can start on a full node, the twins may differ in which of them still wait to be edited.
    edits = [] if sharing else [(job[0], draws.choice(EDITS)) for job in draws.sample(late, 4)]
    return Script(profile=profile, settings=settings, conf=conf, sharing=sharing, lending=lending,
                  order=draws.choice(("before", "before", "before", "after")),
                  early=draw_jobs(draws, "early", 8), late=late, last=draw_jobs(draws, "last", 4),
                  seen_full=draws.choice(([], ["c1", "c2", "c3"], ["c1", "c2", "c3"])), edits=edits,
                  acts=draws.sample(ACTS, 2), node=draws.choice(("c1", "c3", "d1", "d2")),
                  freed=draws.sample(("c1", "c2", "c3"), 2) + draws.sample(("d1", "d2", "m1"), draws.randrange(2)))
