"""A small synthetic site and its work, drawn from a seed. Times are seconds on the cluster's clock."""
import random
from dataclasses import dataclass, field


@dataclass
class Step:
    at: int
    user: str
    command: str


@dataclass
class Planted:
    """What `why` should say, and the reasons that squeue shows if the plant has taken."""
    cause: str
    behind: str
    reasons: str
    #: A capture cannot show it. `cause` is then the only one that Slurm's Reason could justify.
    hidden: bool = False
    #: Some jobs never start, and are still pending in the capture.
    stuck: bool = False


@dataclass
class Site:
    draw: random.Random
    nodes: int
    cpus: int
    #: Settings of slurm.conf, and more words for the nodes' and the default partition's lines.
    settings: dict
    node_words: dict = field(default_factory=dict)
    main_words: str = "Nodes=ALL"
    partitions: list = field(default_factory=list)
    files: dict = field(default_factory=dict)
    #: Commands for root, before the work begins.
    set_up: list = field(default_factory=list)
    steps: list = field(default_factory=list)
    #: Words for the default partition's line that need the set-up first.
    later_main_words: str = ""
    #: sjpd runs, in observe mode.
    has_sjp: bool = False
    least_slurm: str = ""
    #: A command for root, between the steps of the advice and the second run of the jobs.
    after_steps: str = "sleep 10"

    def slurm_conf(self):
        lines = [f"{key}={value}" for key, value in self.settings.items()]
        lines += [f"NodeName=n{node} CPUs={self.cpus} RealMemory={4000 * self.cpus} {self.node_words.get(node, '')}"
                  for node in range(1, self.nodes + 1)]
        return "\n".join([*lines, f"PartitionName=main Default=YES {self.main_words}", *self.partitions, ""])

    def manage(self, *commands):
        self.set_up += [f"sacctmgr -iQ {command}" for command in commands]

    def submit(self, user, jobs, flags, at=0, run_s=None):
        for _ in range(jobs):
            length_s = run_s or self.draw.randint(200, 320)
            limit = "" if "-t " in flags else f"-t {length_s // 60 + self.draw.randint(2, 4)}"
            self.steps.append(Step(at, user, f"sbatch -Q -o /dev/null {limit} {flags} --wrap 'exec sleep {length_s}'"))

    def act(self, at, command):
        self.steps.append(Step(at, "root", command))


def draw_site(seed):
    draw = random.Random(seed)
    site = Site(draw, nodes=draw.randint(3, 5), cpus=draw.choice([8, 16, 32]), settings={
        "SelectTypeParameters": draw.choice(["CR_Core_Memory", "CR_CPU_Memory"]),
        "SchedulerParameters": f"bf_interval={draw.choice([15, 30])}",
        "PriorityWeightAge": draw.choice([1000, 100000]),
        "PriorityWeightFairshare": draw.choice([0, 1000]),
        "PriorityCalcPeriod": 1,
        "MinJobAge": 3600})
    # Small jobs of another account, which are no part of the plant.
    for _ in range(draw.randint(2, 4)):
        site.submit("carol", 1, "-c1 --mem=500M", at=draw.randint(30, 500), run_s=draw.randint(30, 90))
    return site
