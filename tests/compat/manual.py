"""What a release's manual shows: commands, scripts, settings, and the flags, fields and metrics that it names."""
import contextlib
import json
import re

from sjpd import Daemon
from stored import output

STUDY = "--workload slim-fat --jobs 200 --load 3 --seeds 2"
STUDIES = (f"{STUDY} --placement open,sjp --by account", f"why {STUDY}")
QUESTIONS = ("status", "stats", "nodes", "table", "place -c2 --mem=8G")


def pages_of(checkout):
    """rollout.md installs things, and `./dev rollout upgrade` stands for it."""
    paths = [checkout / "README.md", *sorted((checkout / "docs").glob("*.md"))]
    return "\n".join(path.read_text() for path in paths if path.name != "rollout.md")


def blocks_in(pages, language):
    return list(dict.fromkeys(re.findall(rf"(?s)```{language}\n(.*?)```", pages)))


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def flags_of(*command):
    usage = output(*command, "--help").partition("\nExample")[0]
    yield f"flags of {' '.join(command)}", set(re.findall(r"--[a-z][\w-]*", usage))
    for name in re.findall(r"(?m)^  ([a-z]+)  ", usage) if len(command) == 1 else ():
        yield from flags_of(*command, name)


@contextlib.contextmanager
def offered_names():
    """Gives a function that asks the programs for their names, by where they appear."""
    names = {topic: flags for program in ("sjpsim", "sjpctl", "sjpd") for topic, flags in flags_of(program)}
    names |= {f"sjpsim {call}": keys_in(json.loads(output("sjpsim", *call.split(), "--json"))) for call in STUDIES}
    with Daemon("--demo") as demo:
        def ask():
            """A metric or a field may appear only once the demo has come to it."""
            found = {f"sjpctl {call}": keys_in(demo.ask(*call.split())) for call in QUESTIONS}
            found["metrics"] = set(re.findall(r"(?m)^# TYPE (\w+)", demo.get("metrics")))
            for topic, more in found.items():
                names[topic] = names.get(topic, set()) | more
            return names
        yield ask


def shown_in(checkout):
    pages = pages_of(checkout)
    code = " ".join(re.findall(r"(?s)```.*?```|`[^`]*`", pages))
    words = set(re.findall(r"[\w-]+", code))
    with offered_names() as ask:
        names = {topic: sorted(offered & words) for topic, offered in ask().items() if offered & words}
    return {"commands": [block for block in blocks_in(pages, "sh") if re.search(r"\bsjp(sim|ctl|d) ", block)],
            "scripts": [block for block in blocks_in(pages, "lua") if "function slurm_job_submit" in block],
            "settings": blocks_in(pages, "toml"), "names": names}
