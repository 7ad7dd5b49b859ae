"""record.py BUILD/bin CHECKOUT NAME: records in releases/NAME what a release stores and what its manual shows.

BUILD is the release's own build, and CHECKOUT its source. A file that is there already stays as it is.
"""
import json
import re
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))

import manual  # noqa: E402
import stored  # noqa: E402
import story  # noqa: E402
from sjpd import PROGRAMS, attempt  # noqa: E402

RETIRED = ["cadence.max_actions_per_interval = 5", "cohorts.a = 1", "runtime_model.a = 1", "topology.speed.a = 1",
           'limits.state_file = "unused"']


def extreme_settings():
    """Lines of sjp.toml with each choice, and both ends of each range, as the complaints name them."""
    for key, default in stored.settings_of("").items():
        wrong = "[-1]" if isinstance(default, list) else "-1"
        complaint = attempt("sjpd", "-c", "/dev/stdin", "--check-config", input=f"{key} = {wrong}").stderr
        if key == "topology.alternatives":
            values = ['[{from = "slim", to = "fat"}]']
        elif key == "policy.demand":
            values = ["[[1, 0], [1e9, 1]]"]
        elif ends := re.search(r"from (\S+) to (\S+)", complaint):
            values = [f"[{ends[1]}, {ends[2]}]"] if isinstance(default, list) else ends.groups()
        elif "one of" in complaint:
            values = re.findall(r'"[^"]+"', complaint)
        else:
            values = {bool: [json.dumps(not default)], str: ['"text"'], list: ['["a", "b"]']}[type(default)]
        yield from (f"{key} = {value}" for value in values)
    yield from (f'general.{key} = ""' for key in ("disable_file", "log_file", "text_log"))
    yield from RETIRED


def marks():
    """One of each form that the jobs have had: the same keys and words, whatever the numbers."""
    comments = story.slurm("squeue --noheader --states=all --Format=admin_comment:").splitlines()
    for entry in map(json.loads, (story.HOST / "decisions.jsonl").read_text().splitlines()):
        comments += [entry["detail"].get(side, {}).get("admin_comment", "") for side in ("before", "after")]
    return sorted({re.sub(r"\d+", "", comment): comment for comment in comments if "sjp:" in comment}.values())


def store_files(release):
    (release / "marks.txt").write_text("\n".join(marks()) + "\n")
    (release / "settings.txt").write_text("\n".join(extreme_settings()) + "\n")
    with closing(sqlite3.connect(story.HOST / "sjp.db")) as journal:
        journal.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    (release / "sjp.db").write_bytes((story.HOST / "sjp.db").read_bytes())
    stored.output("sjpsim", "capture", "site", "--since", "1d", cwd=release)
    (release / "sjp.toml").write_text(stored.output("sjpd", "--print-config"))


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    checkout, release = Path(sys.argv[1]).resolve(), HERE / "releases" / sys.argv[2]
    if not release.exists():
        story.enter_rig()
        story.Story().tell()
        release.mkdir()
        store_files(release)
    for name, survey in (("stored", lambda: stored.survey(release)), ("manual", lambda: manual.shown_in(checkout))):
        if not (file := release / f"{name}.json").exists():
            file.write_text(json.dumps(survey(), indent=1, sort_keys=True) + "\n")
    for file in filter(Path.is_file, release.rglob("*")):
        for path in (HERE.parents[1], Path(PROGRAMS).parent, Path.home(), "/tmp"):
            if f"{path}/".encode() in file.read_bytes():
                sys.exit(f"{file} names {path}: do not commit this record")


main()
