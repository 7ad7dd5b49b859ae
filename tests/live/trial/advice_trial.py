"""advice_trial.py [SEEDS [FIRST]]: for each seed, pastes an item of advice into a real Slurm, and sets the gain beside
the promise.

The captures and the advice stay in advice-trial/ of the build folder.
"""
import json
import os
import sys
from typing import Any

from cures import CURES, ailing_site
from trial import HERE, Verdict, build_folder, campaign, output_of, seeds_given


def judge(outcome: dict[str, Any]) -> Verdict:
    """The promise is kept if the gain is within five points of it, or a quarter."""
    if "needs" in outcome:
        return Verdict("skipped", f"on {outcome['slurm']}: it needs Slurm {outcome['needs']}")
    promised, before_s, after_s = (outcome[key] for key in ("promised", "before_s", "after_s"))
    gained = 1 - after_s / before_s
    name = "worse" if gained < 0 else "kept" if abs(gained - promised) <= max(0.05, promised / 4) else "missed"
    text = (f"promised {promised:.0%}, gained {gained:.0%} ({before_s:.0f} s, then {after_s:.0f} s); "
            f"diff says {-outcome['by_policy_s'] / before_s:.0%}")
    if effect := outcome.get("effect"):
        text += f"; report says {-effect['mean_wait_s']['change']:.0%}"
    if outcome["left_behind"]:
        name, text = "void", f"{text}; the way back left {outcome['left_behind']}"
    return Verdict(name, f"on {outcome['slurm']}: {name}: {text}")


def play(seed: int) -> Verdict:
    folder = build_folder() / f"advice-trial/{seed}"
    try:
        output_of(HERE.parent / "rig", "sandbox", sys.executable, "-B", HERE / "follow.py", seed, folder)
        verdict = judge(json.loads((folder / "outcome.json").read_text()))
    except RuntimeError as error:
        verdict = Verdict("void", f"broke off:\n{error}")
    return Verdict(verdict.name, f"({ailing_site(seed)[1]}) {verdict.text}")


def main() -> None:
    # A trial mostly sleeps.
    verdicts = campaign(seeds_given(len(CURES), __doc__), play, 2 * (os.cpu_count() or 1))
    print(f"Of {len(verdicts)} trials:",
          ", ".join(f"{verdicts.count(name)} {name}" for name in ("kept", "missed", "worse", "void", "skipped")))
    sys.exit(0 if set(verdicts) <= {"kept", "skipped"} else 1)


if __name__ == "__main__":
    main()
