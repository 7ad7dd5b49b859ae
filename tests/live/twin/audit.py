"""Holds each job on loan to the terms that it had. It knows only what sacctmgr and squeue print, and nothing of sjp."""
import csv
from collections import Counter

from slurm import run

# A loan must leave these as they are.
KEPT = ("Priority", "UsageFactor", "MaxWall", "MaxTRES", "GraceTime")
# Slurm counts these for each QOS apart, so that any loan escapes them.
POOLED = ("GrpTRES", "GrpTRESMins", "GrpWall", "GrpJobs")
COLUMNS = ("Name", "Preempt", "PreemptMode", "MaxSubmitPU", "MaxTRESPU", *KEPT, *POOLED)


def table(what, columns):
    lines = run(f"sacctmgr -nP show {what} format={','.join(columns)}").stdout.splitlines()
    return list(csv.DictReader(lines, columns, delimiter="|"))


def qos_table():
    return {row["Name"]: row for row in table("qos", COLUMNS)}


def reach():
    """The QOS that each user can have, as pairs."""
    return {(row["User"], qos) for row in table("assoc", ("User", "QOS", "DefaultQOS")) if row["User"]
            for qos in (*row["QOS"].split(","), row["DefaultQOS"]) if qos}


def lost_terms(own, lent, before, after):
    for name, other in before.items():
        if own in other["Preempt"].split(",") and lent not in after[name]["Preempt"].split(","):
            yield f"can no longer be preempted by {name}"
    yield from (f"has another {term}" for term in KEPT if after[lent][term] != before[own][term])
    yield from (f"escapes {term}" for term in POOLED if before[own][term])


class Auditor:
    """Make it before anything is set up for sjp."""

    def __init__(self):
        self.before, self.reach = qos_table(), reach()
        self.after = None
        self.asked = {}
        self.sizes = {}
        self.breaches = set()

    def see_submission(self, name, user, qos):
        self.asked[name] = qos.lower().split(",")
        self.breaches |= {f"{name} took the QOS {one}" for one in self.asked[name] if (user, one) not in self.reach}

    def see_tables(self):
        self.after = qos_table()
        self.breaches |= {f"{user} can reach the QOS {qos}" for user, qos in reach() - self.reach}

    def see_nothing_left(self):
        self.breaches |= {f"after backing out, the QOS {name} is not as it was" for name, row in self.after.items()
                          if name not in self.before or row["Preempt"] != self.before[name]["Preempt"]}

    def see(self, rows):
        rows = [row for row in rows if row["Name"] in self.asked]
        for row in rows:
            size = row["NumCPUs"], row["TimeLimit"]
            if set(row["QOS"].lower().split(",")) <= set(self.asked[row["Name"]]):
                self.sizes[row["key"]] = size
                continue
            found = list(lost_terms(self.asked[row["Name"]][0], row["QOS"], self.before, self.after))
            # What the other kinds of job hold can turn on their nodes.
            if row["Name"].startswith("loan") and self.sizes.setdefault(row["key"], size) != size:
                found.append(f"went from {self.sizes[row['key']]} to {size}")
            self.breaches |= {f"{row['key']}, on loan, {breach}" for breach in found}

    def see_submit_caps(self, rows):
        counts = Counter((row["UserName"], self.asked[row["Name"]][0]) for row in rows if row["Name"] in self.asked)
        for (user, qos), count in counts.items():
            if count > int(self.before.get(qos, {}).get("MaxSubmitPU") or count):
                self.breaches.add(f"{user} has {count} jobs of {qos}, which is past MaxSubmitPU")
