"""A job for each reason that a real Slurm can be made to give, and what must be said of it."""
from dataclasses import dataclass


@dataclass
class Case:
    #: A pattern for what squeue shows.
    reason: str
    #: For sbatch. The last job is the one asked about. Each case has an account, a QOS and a partition, all its NAME.
    jobs: list
    cause: str | None
    #: These must be in the explanation.
    words: str
    #: For sacctmgr and scontrol, before the jobs; and commands for after them.
    qos: str = ""
    account: str = ""
    user: str = ""
    partition: str = ""
    before: str = ""
    after: str = ""
    #: Who must act, if anyone.
    who: str | None = None
    has_start: bool = False


def cap(reason, words, flags="", **limit):
    return Case(reason, [flags, flags], "limit", words, has_start=True, **limit)


def bar(reason, words, flags="", who="owner", **more):
    return Case(reason, [flags], "never", words, who=who, **more)


def bar_later(reason, words, after, flags="", who="owner"):
    """Slurm would refuse such a job, so it waits behind another while the site is changed."""
    return Case(reason, ["-c8", flags], "never", words, after=after, who=who)


GPU = "--gres=gpu:1"
OF_QOS = " of the QOS NAME"
OF_ACCOUNT = " of the account NAME"
OF_USER = " of a user in the account NAME"
OF_PARTITION = " of the partition NAME"

CASES = {
    "resources": Case("Resources", ["-c8", "-c8"], "full", "too few CPUs", has_start=True),
    "priority": Case("Priority", ["-c4", "-c8", "-c1 -t 900"], "reserved", "room is kept", has_start=True),
    "heldbyuser": Case("JobHeldUser", ["--hold"], None, "held", who="owner"),
    "heldbyadmin": Case("JobHeldAdmin", ["--hold"], None, "held", after="scontrol hold JOB", who="administrator"),
    "begin": Case("BeginTime", ["--begin=now+5hours"], None, "begin time", has_start=True),
    "dependency": Case("Dependency", ["", "-d afterok:FIRST"], None, "afterok:FIRST"),
    "hopeless": Case("DependencyNeverSatisfied", ["--hold", "-d afterok:FIRST"], "never", "afterok:FIRST",
                     after="scancel FIRST", who="owner"),
    "throttle": Case("JobArrayTaskLimit", ["--array=1-2%1"], "throttle", "%N", has_start=True),
    "licence": Case("Licenses", ["-L solver", "-L solver"], "licenses", "solver", has_start=True),
    "maxtime": bar("PartitionTimeLimit", "MaxTime=00:30:00" + OF_PARTITION, partition="MaxTime=30"),
    "minnodes": bar_later("PartitionNodeLimit", "MinNodes=2" + OF_PARTITION,
                          "scontrol update PartitionName=NAME MinNodes=2", "-N1"),
    "down": bar("PartitionDown", "State=DOWN" + OF_PARTITION, partition="State=DOWN", who="administrator"),
    "inactive": bar_later("PartitionInactive", "State=INACTIVE" + OF_PARTITION,
                          "scontrol update PartitionName=NAME State=INACTIVE", who="administrator"),
    "toolarge": bar("PartitionConfig", "no nodes that could hold it", "-n9"),
    "feature": bar_later("BadConstraints", "no node can meet",
                         "scontrol update NodeName=NAME1 ActiveFeatures=other AvailableFeatures=other", "-C NAME"),
    "closedtoaccount": bar_later("AccountNotAllowed|.*account not permitted|None", "does not admit its account",
                                 "scontrol update PartitionName=NAME AllowAccounts=a2"),
    "closedtoqos": bar_later("QOSNotAllowed|.*QOS not permitted", "does not admit its QOS",
                             "scontrol update PartitionName=NAME AllowQos=normal"),
    "lostqos": Case("InvalidQOS", ["-c8", ""], "never", "QOS is not valid", who="owner",
                    after="sacctmgr -iQ modify user alice where account=NAME set qos=normal DefaultQOS=normal"),
    "drained": Case("ReqNodeNotAvail|Nodes required", ["-w NAME1"], "outage", "NAME1, out of service",
                    before="scontrol update NodeName=NAME1 State=DRAIN Reason=test", who="administrator"),
    "drainedbusy": Case("ReqNodeNotAvail|Nodes required|Priority", ["-c8", "-c8"], "outage", "NAME1, out of service",
                        after="scontrol update NodeName=NAME1 State=DRAIN Reason=test", who="administrator"),
    "maintenance": Case("ReqNodeNotAvail", ["-t 600"], "reserved", "the reservation NAME", has_start=True,
                        before="scontrol create reservation ReservationName=NAME Nodes=NAME1 Users=root Flags=MAINT "
                               "StartTime=now+2hours Duration=60"),
    "reservation": Case("Reservation", ["--reservation=NAME"], None, "reservation NAME has not begun", has_start=True,
                        before="scontrol create reservation ReservationName=NAME Nodes=NAME1 Users=alice "
                               "StartTime=now+2hours Duration=600"),
    "usercpus": cap("QOSMaxCpuPerUserLimit", "MaxTRESPerUser=cpu=1" + OF_QOS, qos="MaxTRESPerUser=cpu=1"),
    "usermem": cap("QOSMaxMemoryPerUser", "MaxTRESPerUser=mem=1G" + OF_QOS, qos="MaxTRESPerUser=mem=1G"),
    "usergpus": cap("QOSMaxGRESPerUser", "MaxTRESPerUser=gres/gpu=1" + OF_QOS, GPU, qos="MaxTRESPerUser=gres/gpu=1"),
    "userjobs": cap("QOSMaxJobsPerUserLimit", "MaxJobsPerUser=1" + OF_QOS, qos="MaxJobsPerUser=1"),
    "partitionqos": Case("QOSMaxJobsPerUserLimit", ["--qos=normal"] * 2, "limit", "MaxJobsPerUser=1" + OF_QOS,
                         qos="MaxJobsPerUser=1", partition="QOS=NAME", has_start=True),
    "accountcpus": cap("MaxCpuPerAccount", "MaxTRESPerAccount=cpu=1" + OF_QOS, qos="MaxTRESPerAccount=cpu=1"),
    "accountjobs": cap("MaxJobsPerAccount", "MaxJobsPerAccount=1" + OF_QOS, qos="MaxJobsPerAccount=1"),
    "qoscpus": cap("QOSGrpCpuLimit", "GrpTRES=cpu=1" + OF_QOS, qos="GrpTRES=cpu=1"),
    "qosmem": cap("QOSGrpMemLimit", "GrpTRES=mem=1G" + OF_QOS, qos="GrpTRES=mem=1G"),
    "qosgpus": cap("QOSGrpGRES", "GrpTRES=gres/gpu=1" + OF_QOS, GPU, qos="GrpTRES=gres/gpu=1"),
    "qosbilling": cap("QOSGrpBilling", "GrpTRES=billing=1" + OF_QOS, qos="GrpTRES=billing=1"),
    "qosjobs": cap("QOSGrpJobsLimit", "GrpJobs=1" + OF_QOS, qos="GrpJobs=1"),
    "qosrunmins": cap("QOSGrpCPURunMinutesLimit", "GrpTRESRunMins=cpu=70" + OF_QOS, qos="GrpTRESRunMins=cpu=70"),
    "groupcpus": cap("AssocGrpCpuLimit", "GrpTRES=cpu=1" + OF_ACCOUNT, account="GrpTRES=cpu=1"),
    "groupmem": cap("AssocGrpMemLimit", "GrpTRES=mem=1G" + OF_ACCOUNT, account="GrpTRES=mem=1G"),
    "groupgpus": cap("AssocGrpGRES", "GrpTRES=gres/gpu=1" + OF_ACCOUNT, GPU, account="GrpTRES=gres/gpu=1"),
    "groupjobs": cap("AssocGrpJobsLimit", "GrpJobs=1" + OF_ACCOUNT, account="GrpJobs=1"),
    "grouprunmins": cap("AssocGrpCPURunMinutesLimit", "GrpTRESRunMins=cpu=70" + OF_ACCOUNT,
                        account="GrpTRESRunMins=cpu=70"),
    "maxjobs": cap("AssocMaxJobsLimit", "MaxJobs=1" + OF_USER, user="MaxJobs=1"),
    "qosbudget": bar("QOSGrpCPUMinutesLimit", "GrpTRESMins=cpu=10" + OF_QOS, qos="GrpTRESMins=cpu=10"),
    "budget": bar("AssocGrpCPUMinutesLimit", "GrpTRESMins=cpu=10" + OF_ACCOUNT, account="GrpTRESMins=cpu=10"),
    "wallbudget": bar("AssocGrpWallLimit", "GrpWall=00:10:00" + OF_ACCOUNT, account="GrpWall=10", who="administrator"),
    "qoswall": bar("QOSMaxWallDurationPerJobLimit", "MaxWall=00:30:00" + OF_QOS, qos="MaxWall=30"),
    "userwall": bar("AssocMaxWallDurationPerJobLimit", "MaxWall=00:30:00" + OF_USER, user="MaxWall=30"),
    "jobcpus": bar("QOSMaxCpuPerJobLimit", "MaxTRESPerJob=cpu=1" + OF_QOS, "-c2", qos="MaxTRESPerJob=cpu=1"),
    "jobgpus": bar("QOSMaxGRESPerJob", "MaxTRESPerJob=gres/gpu=1" + OF_QOS, "--gres=gpu:2",
                   qos="MaxTRESPerJob=gres/gpu=1"),
    "userjobcpus": bar("AssocMaxCpuPerJobLimit", "MaxTRESPerJob=cpu=1" + OF_USER, "-c2", user="MaxTRESPerJob=cpu=1"),
    "jobminutes": bar("QOSMaxCpuMinutesPerJobLimit", "MaxTRESMinsPerJob=cpu=10" + OF_QOS,
                      qos="MaxTRESMinsPerJob=cpu=10"),
    "nodecpus": bar("QOSMaxCpuPerNode", "MaxTRESPerNode=cpu=1" + OF_QOS, "-c2", qos="MaxTRESPerNode=cpu=1"),
    "leastcpus": bar("QOSMinCpuNotSatisfied", "MinTRESPerJob=cpu=4" + OF_QOS, qos="MinTRESPerJob=cpu=4"),
    "overcap": bar("QOSMaxCpuPerUserLimit", "MaxTRESPerUser=cpu=1" + OF_QOS, "-c2", qos="MaxTRESPerUser=cpu=1"),
}
