"""Sites small enough to work out by hand. Times are in minutes."""
import csv

from sjpsim import Test, study

MIDNIGHT = 1709510400
HEAD = "SelectType=select/cons_tres\nSelectTypeParameters=CR_Core_Memory\n"
ONE_NODE = "NodeName=n1 CPUs=8 RealMemory=32000\nPartitionName=main Nodes=ALL Default=YES PriorityTier=2\n"
LIMITS = "AccountingStorageEnforce=limits\n"
FAIR = "PriorityType=priority/multifactor\nPriorityWeightFairshare=10000\n"


def stamp(minutes):
    return MIDNIGHT + 60 * minutes


def job(at, run, tres="cpu=8", **more):
    """A row of sacct. It asks for 1 GB unless it says otherwise."""
    return {"User": "ann", "Account": "lab", "Partition": "main", "QOS": "normal", "Submit": stamp(at),
            "ElapsedRaw": 60 * run, "TimelimitRaw": run, "NNodes": 1,
            "ReqTRES": tres if "mem=" in tres else f"{tres},mem=1G"} | more


class Replay(Test):
    def replay(self, conf, jobs, *flags, **files):
        """Each job's start and end. The study is left in `self.result`, and the schedule in `self.rows`."""
        rows = [{"JobID": number} | one for number, one in enumerate(jobs, 1)]
        columns = list(dict.fromkeys(column for row in rows for column in row))
        self.write("trace.sacct", "".join("|".join(str(row.get(column, "")) for column in columns) + "\n"
                                          for row in [dict(zip(columns, columns)), *rows]))
        self.write("slurm.conf", HEAD + conf)
        for name, content in files.items():
            self.write(f"{name}.txt", content)
        self.result = study("--site", self.folder, "--jobs-out", self.folder / "jobs.csv", *flags)
        self.figures = self.result["runs"][0]
        self.warnings = "\n".join(self.result["warnings"])
        self.rows = sorted(csv.DictReader((self.folder / "jobs.csv").read_text().splitlines()),
                           key=lambda row: row["job_id"])
        return [tuple((int(row[key]) - MIDNIGHT) // 60 for key in ("start", "end")) for row in self.rows]

    def starts(self, *arguments, **files):
        return [start for start, _ in self.replay(*arguments, **files)]
