"""What the programs read from the files that a release wrote."""
import csv
import json
import shutil
import tempfile
from pathlib import Path

from offer import Offer
from programs import output, settings_of

# The studies whose results are in the store.
STUDIES = ("--site site --placement recorded,sjp --seeds 2", "--jobs 40 --sweep jobsize=0,100000 --seeds 2")


def releases():
    found = sorted((Path(__file__).resolve().parent / "releases").iterdir())
    assert found
    return found


def jobs_of(*inputs, cwd):
    """What the inputs say of each job. When and where it starts is the simulator's to improve."""
    study = json.loads(output("sjpsim", *inputs, "--json", "--jobs-out", "jobs.csv", cwd=cwd))
    jobs = {}
    for job in csv.DictReader((cwd / "jobs.csv").read_text().splitlines()):
        sizes = [share.partition(":")[2] for share in job["allocation"].split("+")]
        jobs[job["job_id"]] = " ".join([*(job[key] for key in ("submit", "eligible", "time_limit", "user", "account")),
                                        f"{int(job['end']) - int(job['start'])}s", *sizes])
    return {"cluster": study["cluster"], "rows": study["trace"]["rows"], "jobs": jobs}


def from_journal(folder, *command):
    return json.loads(output("sjpctl", *command, "--journal", "sjp.db", "--since", "2020-01-01T00:00Z",
                             "--until", "2100-01-01T00:00Z", "--json", cwd=folder))


def journal_of(folder):
    return {"log": from_journal(folder, "log", "-n", 0), "report": from_journal(folder, "report"),
            "fit": from_journal(folder, "fit"),
            "replay": jobs_of("--journal", "sjp.db", "--slurm-conf", "site/slurm.conf", cwd=folder)}


def results_of(study, folder):
    # With no sbatch to be found, a result that is not in the store is an error.
    text = output("sjpsim", *study.split(), "--on-slurm", "results", "--json", cwd=folder, env={"PATH": str(folder)})
    return [{key: run[key] for key in ("samples", "wait_by", "unschedulable_jobs")} for run in json.loads(text)["runs"]]


def survey(release):
    offer = Offer()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(release, f"{scratch}/copy"))
        offer.values["journal"] = journal_of(folder)
        offer.values["site"] = jobs_of("--site", "site", cwd=folder)
        offer.values["result store"] = {study: results_of(study, folder) for study in STUDIES}
    offer.values["sjp.toml"] = {line: settings_of(line).get(line.partition(" = ")[0])
                                for line in (release / "settings.txt").read_text().splitlines()}
    return offer
