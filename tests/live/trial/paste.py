"""Does what the steps that sjpsim prints say, as an administrator who changes no word of them."""
import re
from collections.abc import Callable
from pathlib import Path

Group = tuple[str, list[str]]

# The rig has no systemd.
SYSTEMCTL = 'systemctl() { test "$1" = restart && rig stop "$2" && rig start "$2"; }'


def printed_steps(text: str, number: int, is_advised: bool) -> tuple[list[Group], list[Group]]:
    """The steps of that item and their way back, from the output of `advise --steps`."""
    own = text if is_advised else text[text.index(f"\n{number}. ", text.index("Each change alone:")):]
    forth, back = (own.split(f"\n{title}:\n")[1].split("\n\n")[0] for title in ("The steps", "The way back"))
    return groups_in(forth), groups_in(back)


def groups_in(block: str) -> list[Group]:
    groups: list[Group] = []
    for line in block.splitlines():
        if line.startswith(" " * 6):
            groups[-1][1].append(line[6:])
        elif groups and not groups[-1][1]:
            groups[-1] = (f"{groups[-1][0]} {line.strip()}", [])
        else:
            groups.append((line.strip(), []))
    return groups


def key_of(word: str) -> str:
    return word.split("=")[0].lower()


class Administrator:
    def __init__(self, folder: Path, as_root: Callable[[str], str]) -> None:
        self.conf, self.lua, self.as_root = folder / "slurm.conf", folder / "job_submit.lua", as_root

    def follow(self, groups: list[Group]) -> None:
        for heading, lines in groups:
            if edit := re.search(r"In slurm.conf, (?:for (\w+)=(\S+), )?([a-z ]+):$", heading):
                self.edit_conf(*edit.groups(), lines=lines)
            elif "job_submit.lua" in heading:
                self.edit_lua(heading, "".join(line + "\n" for line in lines))
            elif re.search("[Aa]s root", heading):
                self.as_root("\n".join(["set -e", SYSTEMCTL, *lines]))
            elif lines:
                raise RuntimeError(f"an administrator would not know what to do with: {heading}")

    def edit_conf(self, kind: str | None, name: str, verb: str, lines: list[str]) -> None:
        conf = self.conf.read_text().splitlines()
        keys = [key_of(line) for line in lines]
        added = lines if verb in ("set", "add at the end") else []
        if kind:
            names = self.as_root(f"scontrol show hostnames '{name}'").split() if kind == "NodeName" else [name]
            own = [at for at, line in enumerate(conf) if line.split()[0] in (f"{kind}={one}" for one in names)]
            if len(own) != len(names):
                raise RuntimeError(f"slurm.conf has no {kind}={name}")
            for at in own:
                conf[at] = " ".join([word for word in conf[at].split() if key_of(word) not in keys] + added)
        elif verb in ("set", "take out", "take out any line with this key"):
            conf = [line for line in conf if key_of(line) not in keys] + added
        else:
            conf = [line for line in conf if line.split()[0] not in lines] + added
        self.conf.write_text("\n".join(conf) + "\n")

    def edit_lua(self, heading: str, text: str) -> None:
        if "make the file" in heading:
            self.lua.write_text(text)
        elif "take out" in heading:
            self.lua.write_text(self.lua.read_text().replace(text, ""))
        else:
            self.lua.write_text(self.lua.read_text().replace("  return slurm.", text + "  return slurm.", 1))
