"""Each plant changes a site so that one cause has most of its waiting, and says which."""
from sites import Planted, draw_site

PLANTS = []


def plant(function):
    PLANTS.append(function)
    return function


def planted_site(seed):
    """Successive seeds go through all the plants."""
    site = draw_site(seed)
    chosen = PLANTS[(seed - 1) % len(PLANTS)]
    return site, chosen.__name__, chosen(site)


def quarter(site):
    return f"-c{site.cpus // 4}"


def whole(site):
    return f"-N1 -c{site.cpus}"


@plant
def user_cap(site):
    cap = site.cpus // 4 * site.draw.randint(2, 4)
    site.manage(f"modify qos normal set MaxTRESPerUser=cpu={cap}")
    site.submit("alice", 3 * cap * 4 // site.cpus, quarter(site))
    return Planted("limit", f"MaxTRESPerUser=cpu={cap} of the QOS normal", "QOSMaxCpuPerUserLimit")


@plant
def licence_in_slurmdbd(site):
    site.settings["AccountingStorageTRES"] = "license/solver@flex"
    count = site.draw.randint(1, 3)
    site.manage(f"add resource name=solver server=flex count={count} type=license cluster=rig percentallowed=100")
    site.set_up.append("until scontrol show licenses | grep -q solver; do sleep 3; done")
    site.submit("alice", 3 * count, "-L solver@flex")
    return Planted("licenses", "solver@flex", "Licenses")


@plant
def maintenance(site):
    site.act(0, "scontrol create reservation ReservationName=repairs Nodes=ALL Users=root Flags=MAINT "
                "StartTime=now+9minutes Duration=3")
    site.submit("alice", site.draw.randint(3, 6), f"{quarter(site)} -t 30", at=10, run_s=60)
    return Planted("reserved", "the reservation repairs", "ReqNodeNotAvail|Priority")


@plant
def cap_lifted_since(site):
    site.manage("modify qos normal set MaxJobsPerUser=2")
    site.submit("alice", 6, quarter(site))
    site.act(700, "sacctmgr -iQ modify qos normal set MaxJobsPerUser=-1")
    return Planted("limit", "", "QOSMaxJobsPerUserLimit", hidden=True)


@plant
def drained_nodes(site):
    site.act(0, f"scontrol update NodeName=n[2-{site.nodes}] State=DRAIN Reason=trial")
    site.submit("alice", site.nodes, f"-N1 -c{site.cpus - 2}", at=10)
    site.act(600, f"scontrol update NodeName=n[2-{site.nodes}] State=RESUME")
    return Planted("outage", "out of service", "Resources|Priority|Nodes required|ReqNodeNotAvail")


@plant
def budget(site):
    site.settings |= {"AccountingStorageEnforce": "safe,qos", "PriorityDecayHalfLife": 0,
                      "PriorityUsageResetPeriod": "NONE"}
    minutes = site.cpus // 4 * 13
    site.manage(f"modify account a1 set GrpTRESMins=cpu={minutes}")
    site.submit("alice", site.draw.randint(4, 6), f"{quarter(site)} -t 6", run_s=280)
    site.submit("carol", 1, "-c1", at=900, run_s=30)
    return Planted("never", f"GrpTRESMins=cpu={minutes} of the account a1", "AssocGrpCPUMinutesLimit", stuck=True)


@plant
def scarce_feature(site):
    site.node_words[site.draw.randint(1, site.nodes)] = "Features=fast"
    site.submit("alice", 6, f"-c{site.cpus // 2 - 1} -N1 -C fast")
    return Planted("constraint", "fast", "Resources|Priority")


@plant
def exclusive_user(site):
    site.main_words += " ExclusiveUser=YES"
    site.submit("alice", 1, f"-N{site.nodes}", run_s=500)
    site.submit("bob", site.draw.randint(2, 4), quarter(site), at=30, run_s=100)
    return Planted("reserved", "ExclusiveUser", "Resources|Priority|ReqNodeNotAvail|Nodes required")


@plant
def named_node(site):
    site.submit("alice", 3, f"{whole(site)} -w n{site.nodes}")
    return Planted("constraint", "", "Resources|Priority|ReqNodeNotAvail", hidden=True)


@plant
def association_of_a_partition(site):
    site.partitions.append("PartitionName=debug Nodes=ALL")
    site.manage("add user alice account=a1 partition=debug MaxJobs=1")
    site.submit("alice", 3, "-p debug")
    site.submit("alice", 3, quarter(site))
    return Planted("limit", "MaxJobs=1 of a user in the account a1 and the partition debug", "AssocMaxJobsLimit")


@plant
def narrow_partition(site):
    site.main_words = "Nodes=n1"
    site.partitions.append(f"PartitionName=wide Nodes=n[2-{site.nodes}]")
    site.submit("alice", 6, f"-c{site.cpus // 2 - 1}")
    return Planted("partition", "wide", "Resources|Priority")


@plant
def large_default_memory(site):
    site.settings["DefMemPerNode"] = 3000 * site.cpus
    site.submit("alice", 3 * site.nodes, quarter(site))
    return Planted("memory", f"DefMemPerNode={3000 * site.cpus}", "Resources|Priority")


@plant
def licence_not_in_accounting(site):
    site.settings["Licenses"] = "solver:2"
    site.submit("alice", 6, "-L solver")
    return Planted("licenses", "", "Licenses", hidden=True)


@plant
def partition_qos(site):
    jobs = site.draw.randint(1, 3)
    site.manage(f"add qos part MaxJobsPerUser={jobs}", "add qos large MaxJobsPerUser=50 Flags=OverPartQOS",
                "modify user bob set qos+=large")
    site.set_up.append("until scontrol update PartitionName=main QOS=part 2>/dev/null; do sleep 3; done")
    site.submit("bob", 5, "--qos=large")
    site.submit("alice", 3 * jobs, "-c1")
    return Planted("limit", f"MaxJobsPerUser={jobs} of the QOS part", "QOSMaxJobsPerUserLimit")


@plant
def scarce_gpus(site):
    site.settings |= {"GresTypes": "gpu", "AccountingStorageTRES": "gres/gpu"}
    site.node_words[1] = "Gres=gpu:2"
    site.files["gres.conf"] = "NodeName=n1 Name=gpu File=/dev/null,/dev/zero\n"
    site.submit("alice", 6, "--gres=gpu:1")
    return Planted("gpus", "", "Resources|Priority")


@plant
def max_cpus_per_node(site):
    site.main_words += f" MaxCPUsPerNode={site.cpus // 2 + 1}"
    site.submit("alice", 3 * site.nodes, f"-N1 -c{site.cpus * 3 // 8}")
    return Planted("reserved", f"MaxCPUsPerNode={site.cpus // 2 + 1}", "Resources|Priority")


@plant
def partition_down_for_a_while(site):
    site.act(0, "scontrol update PartitionName=main State=DOWN")
    site.submit("alice", 4, quarter(site), at=10, run_s=100)
    site.act(site.draw.randint(500, 600), "scontrol update PartitionName=main State=UP")
    return Planted("never", "", "PartitionDown", hidden=True)


@plant
def run_minutes(site):
    # Without the factor, a second job would fit at once.
    cap = site.cpus // 4 * 150
    site.manage(f"add qos dear UsageFactor=2 GrpTRESRunMins=cpu={cap}", "modify user alice set qos+=dear")
    site.submit("alice", 3, f"{quarter(site)} --qos=dear -t 60")
    return Planted("limit", f"GrpTRESRunMins=cpu={cap} of the QOS dear", "QOSGrpCPURunMinutesLimit")


@plant
def shallow_backfill(site):
    site.settings["SchedulerParameters"] += ",bf_max_job_user=1,bf_max_job_assoc=2"
    site.submit("bob", 1, f"-N{site.nodes} -t 20", run_s=600)
    site.submit("alice", 2, f"{whole(site)} -t 2", at=30, run_s=30)
    site.submit("alice", 8, "-c1 -t 2", at=90, run_s=30)
    return Planted("latency", "bf_max_job_assoc=2", "Resources|Priority")


@plant
def over_max_time(site):
    site.main_words += " MaxTime=60"
    site.submit("alice", site.draw.randint(2, 4), f"{quarter(site)} -t 120")
    site.submit("carol", 1, "-c1", at=600, run_s=30)
    return Planted("never", "MaxTime", "PartitionTimeLimit", stuck=True)


@plant
def account_cap(site):
    cap = site.cpus // 4 * site.draw.randint(3, 4)
    site.manage(f"modify account a1 set GrpTRES=cpu={cap}")
    for user in "alice", "bob":
        site.submit(user, 5, quarter(site))
    return Planted("limit", f"GrpTRES=cpu={cap} of the account a1", "AssocGrpCpuLimit")


@plant
def jobs_exclusive_by_user(site):
    site.submit("alice", 1, f"-N{site.nodes} --exclusive=user", run_s=500)
    site.submit("bob", 3, quarter(site), at=30, run_s=100)
    return Planted("reserved", "", "Resources|Priority|ReqNodeNotAvail|Nodes required", hidden=True)


@plant
def heterogeneous_job(site):
    site.submit("alice", site.nodes - 1, f"{whole(site)} -t 12", run_s=600)
    # Enough of them to outweigh the small jobs that their plans hold up.
    for _ in range(4):
        site.act(20, f"sbatch -Q -o /dev/null -t 3 {whole(site)} : -t 3 {whole(site)} --wrap 'exec sleep 20'")
    return Planted("full", "heterogeneous", "Resources|Priority|None")


@plant
def full_under_accrual_limit(site):
    site.settings |= {"PriorityWeightAge": 1000000, "PriorityWeightFairshare": 0}
    site.manage("modify qos normal set MaxJobsAccruePerUser=1")
    everything = f"-N{site.nodes} --ntasks-per-node={site.cpus}"
    site.submit("root", 1, everything, run_s=400)
    site.submit("alice", 3, everything, at=30, run_s=150)
    site.submit("bob", 1, everything, at=150, run_s=150)
    return Planted("full", "", "Resources|Priority")
