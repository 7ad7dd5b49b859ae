"""What the benchmarks of sjpsim share: running it, the public traces, and printing a table."""

import json
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
SJPSIM = str(Path(os.environ.get("SJP_BUILD", ROOT / "build")) / "bin/sjpsim")
SHARED = ROOT.parent / "shared"
TRACES = SHARED / "data/traces"
WITH_CAPS = ["usc-2025", "iu-mason", "tacc-ls6"]


def has_public_data(what: str) -> bool:
    if not TRACES.is_dir():
        print(f"SKIPPED: {what} needs the public traces in ../shared\n")
    return TRACES.is_dir()


def study(*flags: str) -> dict:
    """Of the model alone, unless the flags say otherwise."""
    return as_by_default("--unexplained=drop", *flags)


def as_by_default(*flags: str) -> dict:
    """What one sjpsim command prints as JSON."""
    command = [SJPSIM, *flags, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return dict(json.loads(done.stdout))


def simulate(*flags: str) -> list[dict]:
    return list(study(*flags)["runs"])


def change(ratio: float) -> str:
    percent = round(100 * (ratio - 1))
    return f"{percent:+}%" if percent else "0%"


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """In Markdown, so that it can go into the manual as it is."""
    widths = [max(len(row[column]) for row in [header, *rows]) for column in range(len(header))]
    for row in [header, ["-" * width for width in widths], *rows]:
        print("| " + " | ".join(cell.ljust(width) for cell, width in zip(row, widths)) + " |")
    print(flush=True)
