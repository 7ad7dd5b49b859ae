"""What the programs read from the files that a release wrote."""
import csv
import json
import re
import shutil
import tempfile
import tomllib
from pathlib import Path

from sjpd import attempt

ALL_TIME = ("--since", "2020-01-01T00:00Z", "--until", "2100-01-01T00:00Z")
# What has been taken away on purpose. CHANGELOG.md has the upgrade step of each.
REMOVED = re.compile(r"^gather[.=]|^(sjp_)?gather(ing|ed)?(_|$)")


def output(program, *arguments, **options):
    done = attempt(program, *map(str, arguments), **options)
    assert done.returncode == 0, f"{program} {' '.join(map(str, arguments))}: {done.stderr}"
    return done.stdout


def settings_of(text):
    """The settings in force under this sjp.toml, by their full names."""
    def flattened(table, prefix):
        for key, value in table.items():
            yield from flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]
    return dict(flattened(tomllib.loads(output("sjpd", "-c", "/dev/stdin", "--print-config", input=text)), ""))


def losses(earlier, present, path=()):
    """A line for each value that has gone or changed. New keys are no loss."""
    where = ": ".join(path)
    if isinstance(earlier, dict) and isinstance(present, dict):
        for key in (key for key in earlier if not REMOVED.search(key)):
            if key in present:
                yield from losses(earlier[key], present[key], (*path, key))
            else:
                yield f"{': '.join((*path, key))} is gone"
    elif isinstance(earlier, list) and isinstance(present, list):
        if len(earlier) != len(present):
            yield f"{where} had {len(earlier)} items, and has {len(present)}"
        else:
            for place, (item, now) in enumerate(zip(earlier, present)):
                yield from losses(item, now, (*path, str(place)))
    elif earlier != present or isinstance(earlier, bool) != isinstance(present, bool):
        yield f"{where} was {earlier!r}, and is {present!r}"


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
    return json.loads(output("sjpctl", *command, "--journal", "sjp.db", *ALL_TIME, "--json", cwd=folder))


def journal_of(folder):
    return {"log": from_journal(folder, "log", "-n", 0), "report": from_journal(folder, "report", "--no-replay"),
            "fit": from_journal(folder, "fit"),
            "replay": jobs_of("--journal", "sjp.db", "--slurm-conf", "site/slurm.conf", cwd=folder)}


def survey(release):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(release, f"{scratch}/copy"))
        read = {"journal": journal_of(folder), "site": jobs_of("--site", "site", cwd=folder)}
    read["settings.txt"] = {line: settings_of(line).get(line.partition(" = ")[0])
                            for line in (release / "settings.txt").read_text().splitlines()}
    return read | {file.name: settings_of(file.read_text()) for file in release.glob("*.toml")}
