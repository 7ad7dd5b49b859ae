"""Small synthetic sites, on each of which one item of advice should hold. Its name is the function's."""
import random
from collections.abc import Callable, Iterator

from sites import Site, Step

NODES, CPUS = 4, 8
BURSTS, BURST_S = 8, 420
CURES: list[Callable[[Site], None]] = []


def cure(function: Callable[[Site], None]) -> Callable[[Site], None]:
    CURES.append(function)
    return function


def ailing_site(seed: int) -> tuple[Site, str]:
    """Successive seeds go through all the cures."""
    site = Site(random.Random(seed), NODES, CPUS, settings={
        "SchedulerParameters": "bf_interval=15", "PriorityWeightFairshare": 0, "PriorityCalcPeriod": 1})
    for at in bursts():
        site.submit("carol", 1, "-c1 --mem=500M", at=at + site.draw.randint(200, 300), run_s=40)
    chosen = CURES[(seed - 1) % len(CURES)]
    chosen(site)
    return site, chosen.__name__.replace("_", "-")


def bursts() -> Iterator[int]:
    return iter(range(0, BURSTS * BURST_S, BURST_S))


def array(site: Site, user: str, at: int, tasks: int, flags: str, run_s: int) -> None:
    """Its tasks run for up to half as long again."""
    length = f"$(({run_s} + (SLURM_ARRAY_TASK_ID * {site.draw.randint(7, 97)}) % {run_s // 2}))"
    site.steps.append(Step(at, user, f"sbatch -Q -o /dev/null --array=1-{tasks} {flags} --wrap 'exec sleep {length}'"))


def floods(site: Site, flags: str, run_s: int) -> None:
    for at in bursts():
        array(site, "alice", at, site.draw.randint(24, 28), flags, run_s)


@cure
def lending(site: Site) -> None:
    site.has_sjp = True
    # sjpd reads the accounts once a minute.
    site.after_steps = "until ! sjpctl status | grep -q 'loans setup'; do sleep 10; done; sleep 70"
    site.main_words += " AllowQos=normal"
    site.manage("modify qos normal set MaxJobsPerUser=6")
    floods(site, "-t 4", 60)


@cure
def overflow(site: Site) -> None:
    site.manage("modify qos normal set MaxTRESPerUser=cpu=6")
    floods(site, "-t 4", 60)


@cure
def higher_cap(site: Site) -> None:
    site.manage("modify account a1 set GrpTRES=cpu=6")
    floods(site, "-t 4", 60)


@cure
def repeated_cap(site: Site) -> None:
    site.manage("modify qos normal set MaxTRESPerUser=cpu=6", "add qos part MaxTRESPerUser=cpu=6",
                "add qos large MaxTRESPerUser=cpu=14", "add qos spare", "modify user alice set qos+=large")
    site.later_main_words = "QOS=part"
    floods(site, "-t 4 --qos=large", 60)


@cure
def listing(site: Site) -> None:
    site.main_words = "Nodes=n1"
    site.partitions.append("PartitionName=wide Nodes=n[2-3]")
    site.settings["JobSubmitPlugins"] = "lua"
    site.files["job_submit.lua"] = ('function slurm_job_submit(job_desc)\n  job_desc.comment = "seen"\n'
                                    "  return slurm.SUCCESS\nend\n"
                                    "function slurm_job_modify() return slurm.SUCCESS end\n")
    floods(site, "-t 4", 80)


@cure
def sharing(site: Site) -> None:
    site.main_words += " OverSubscribe=EXCLUSIVE"
    floods(site, "-c2 -t 3 --mem=1G", 36)


@cure
def gpu_defaults(site: Site) -> None:
    site.settings |= {"GresTypes": "gpu", "AccountingStorageTRES": "gres/gpu"}
    site.main_words += f" DefCpuPerGPU={CPUS - 1}"
    site.node_words = dict.fromkeys(range(1, NODES + 1), "Gres=gpu:2")
    site.files["gres.conf"] = "Name=gpu File=/dev/null,/dev/zero\n"
    floods(site, "--gres=gpu:1 -t 3 --mem=1G", 36)


def behind_a_wide_job(site: Site) -> None:
    """Short jobs that only backfill can start. They come over a minute after bob's, so no replica puts them first."""
    for at in bursts():
        site.submit("bob", 1, f"-N{NODES} -t 8", at=at, run_s=280)
        site.submit("alice", 2, f"-N{NODES} --ntasks-per-node={CPUS} -t 1", at=at + 75, run_s=15)
        site.submit("alice", 24, "-t 2", at=at + 80, run_s=40)


@cure
def backfill_depth(site: Site) -> None:
    site.settings["SchedulerParameters"] += ",bf_max_job_user=2"
    behind_a_wide_job(site)


@cure
def backfill(site: Site) -> None:
    site.settings["SchedulerType"] = "sched/builtin"
    behind_a_wide_job(site)


def crowded_fat_node(site: Site) -> None:
    """Slurm fills the one node with much memory first, with jobs that need little."""
    site.node_words[1] = "RealMemory=400000"
    for at in bursts():
        site.submit("bob", 14, "-N1 -n1 -t 6 --mem=3G", at=at, run_s=230)
        site.submit("alice", 12, "-N1 -n1 -t 2 --mem=45G", at=at + 90, run_s=45)


@cure
def node_weights(site: Site) -> None:
    crowded_fat_node(site)


@cure
def packing(site: Site) -> None:
    site.has_sjp = True
    crowded_fat_node(site)


@cure
def node(site: Site) -> None:
    site.main_words = "Nodes=n1"
    site.partitions.append("PartitionName=own Nodes=n[2-4] AllowAccounts=a2 AllowGroups=root")
    site.steps = []
    # The new node is on this host too, as the rig's others are.
    site.set_up += ["echo 127.0.0.1 n1-new >>/etc/hosts", "echo NodeName=DEFAULT Port=7099 >>$SLURM_CONF"]
    site.after_steps = "rig start slurmd.n1-new; until sinfo -hn n1-new -p main -o %T | grep -qx idle; do sleep 5; done"
    floods(site, "-t 4", 80)


@cure
def default_memory(site: Site) -> None:
    site.settings |= {"DefMemPerNode": 0, "JobAcctGatherType": "jobacct_gather/linux", "JobAcctGatherFrequency": 20}
    floods(site, "-c2 -t 3", 36)


@cure
def run_minutes(site: Site) -> None:
    site.least_slurm = "24.11"
    site.manage("modify qos normal set MaxJobsPerUser=5")
    floods(site, "-t 2", 52)
    for at in bursts():
        site.submit("bob", 1, "-c2 -t 6", at=at + 100, run_s=200)
