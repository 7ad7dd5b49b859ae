"""For each cause of waiting, a few jobs of which the last waits for that cause alone.

Each case has a partition of its own name. Its nodes, of 8 CPUs and 32 GB, have that name as a feature, so that the
cases can share a cluster.
"""
from small_site import job

CONF = "GresTypes=gpu\nLicenses=matlab:1\nAccountingStorageEnforce=limits,qos\n"
QOS = "Name|MaxJobsPU\nnormal|\nsingle|1\n"
# The nodes; and sbatch's flags for each job, beside the same as a row of sacct.
CASES = {
    "limit": (1, [("-c1 --qos=single", job(0, 600, "cpu=1", QOS="single"))] * 2),
    "throttle": (1, [("-c1 --array=1-2%1", job(0, 600, "cpu=1", JobID="900_[1-2%1]"))]),
    "reserved": (1, [("-c4", job(0, 600, "cpu=4")), ("-c8 -t 1", job(0, 1, "cpu=8")),
                     ("-c2 -t 900", job(0, 900, "cpu=2"))]),
    "partition": (1, [("-c8", job(0, 600, "cpu=8"))] * 2),
    "memory": (1, [("-c1 --mem=30G", job(0, 600, "cpu=1,mem=30G"))] * 2),
    "gpus": (1, [("-c1 --gres=gpu:1", job(0, 600, "cpu=1,gres/gpu=1"))] * 2),
    "licenses": (1, [("-c1 -L matlab", job(0, 600, "cpu=1,license/matlab=1"))] * 2),
    "fragmented": (2, [("-c5", job(0, 600, "cpu=5"))] * 3),
    "full": (1, [("-c8", job(0, 600, "cpu=8"))] * 2),
}


def machine_of(cause):
    nodes = f"{cause}[1-{CASES[cause][0]}]"
    shape = f"CPUs=8 RealMemory=32000 Features={cause}" + " Gres=gpu:1" * (cause == "gpus")
    elsewhere = f"NodeName=spare {shape}\nPartitionName=other Nodes=spare\n" * (cause == "partition")
    return f"NodeName={nodes} {shape}\nPartitionName={cause} Nodes={nodes}\n{elsewhere}"


def jobs_of(cause):
    return [row | {"Partition": cause, "Constraints": cause} for _, row in CASES[cause][1]]
