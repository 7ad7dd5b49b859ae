"""On a real Slurm, a job pends for each reason. Its owner is told no less than squeue says, by sjpctl and by sjpsim."""
import json
import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

if not os.path.exists("/run/rig-sandbox"):
    os.environ["SJP_BUILD"] = str(Path(sys.argv[1]).resolve().parent)
    os.execv(Path(__file__).resolve().parents[1] / "rig", ["rig", "sandbox", sys.executable, "-B", *sys.argv])

import suite  # noqa: E402
from reasons import CASES  # noqa: E402
from sjpd import PROGRAMS, wait_for  # noqa: E402

CONF = """AccountingStorageEnforce=associations,limits,qos,safe
AccountingStorageTRES=gres/gpu
GresTypes=gpu
Licenses=solver:1
PriorityWeightFairshare=0
PriorityWeightJobSize=0
SchedulerParameters=bf_interval=1,sched_interval=2,default_queue_depth=500
"""


def run(command, user="root"):
    done = subprocess.run(["rig", "as", user, "sh", "-c", command], capture_output=True, text=True, check=False)
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout.strip()


def ask(command, user="alice"):
    return json.loads(run(f"/run/bin/{command} --json", user))


def reasons():
    return dict(line.split("|", 1) for line in run("squeue -ahr -t PD -o '%i|%r'").splitlines())


def set_up_accounts():
    names = ",".join(CASES)
    lines = [f"add qos {names}", f"add account {names}", f"add user alice,bob account={names} qos=normal,{names}"]
    for name, case in CASES.items():
        lines += [f"modify {what} set {limit}" for what, limit in [
            (f"qos {name}", case.qos), (f"account {name}", case.account),
            (f"user alice where account={name}", case.user)] if limit]
    run("\n".join(f"sacctmgr -iQ {line} || exit" for line in [*lines, "add qos last"]))
    wait_for(lambda: "QOS=last" in run("scontrol show assoc_mgr flags=qos"))
    run("\n".join(f"scontrol update PartitionName={name} {case.partition.replace('NAME', name)} || exit"
                  for name, case in CASES.items() if case.partition))


def submit(name, case):
    """Returns the last job, and what fills in a text of the case. Bob's jobs are those ahead of Alice's."""
    jobs = []

    def filled(text):
        return text.replace("NAME", name).replace("FIRST", "".join(jobs[:1])).replace("JOB", "".join(jobs[-1:]))
    run(filled(case.before))
    for at, flags in enumerate(case.jobs, 1):
        user = "bob" if case.cause in ("full", "reserved") and at < len(case.jobs) else "alice"
        jobs.append(run(filled(f"sbatch --parsable -p NAME -A NAME -q NAME -t 60 --mem=1G {flags} --wrap=true"), user))
        if at == 1 < len(case.jobs) and "--hold" not in flags:
            wait_for(lambda: jobs[0] not in reasons())
    run(filled(case.after))
    return jobs[-1] + ("_2" if case.cause == "throttle" else ""), filled


class Reasons(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        Path("/run/reasons.conf").write_text(CONF + "".join(
            f"NodeName={name}1 CPUs=8 RealMemory=32000 Gres=gpu:2 Features={name}\n"
            f"PartitionName={name} Nodes={name}1 AllowGroups=lab\n" for name in CASES), encoding="utf-8")
        subprocess.run("rig up --cloud --dbd --machine /run/reasons.conf --sjpd observe "
                       "--set PrivateData=cloud,jobs --sjp cadence.queue_poll_interval=1 >&2", shell=True, check=True)
        # A user may not be able to reach the build.
        os.mkdir("/run/bin")
        for program in "sjpctl", "sjpsim":
            shutil.copy(f"{PROGRAMS}/{program}", "/run/bin")
        set_up_accounts()
        cls.jobs = {name: submit(name, case) for name, case in CASES.items()}

        def wrong():
            shown = reasons()
            return {name: shown.get(job) for name, (job, _) in cls.jobs.items()
                    if not re.match(CASES[name].reason, shown.get(job, ""))}
        try:
            wait_for(lambda: not wrong())
        except TimeoutError:
            raise AssertionError(f"squeue gives other reasons: {wrong()}") from None
        # sjpd reads the accounts as it starts, and then only once a minute.
        subprocess.run("rig stop sjpd && rig start sjpd", shell=True, check=True)
        wait_for(lambda: ask("sjpctl status")["cluster"])
        running = set(run("squeue -aht R,CF -o %i").split())
        wait_for(lambda: running <= set(run("sacct -aXn -S now-1hour -E now -s R -o JobID").split()))

    def check(self, answer_for):
        for name, case in CASES.items():
            job, filled = self.jobs[name]
            with self.subTest(name):
                answer = wait_for(lambda: (found := answer_for(job))["slurm_reason"] == reasons()[job] and found)
                told = answer["outlook"]
                self.assertIn(answer["slurm_reason"].removeprefix("None"), told)
                self.assertIn(filled(case.words), told)
                self.assertEqual(answer["cause"], case.cause, told)
                self.assertIn(case.who or "nobody", answer["must_act"] or "nobody", told)
                self.assertEqual(answer["likely_start_at"] is not None, case.has_start, told)
                self.assertNotRegex(told, "at once|next pass")

    def test_sjpctl_explain(self):
        self.check(lambda job: ask(f"sjpctl explain {job}"))

    def test_sjpsim_job(self):
        self.check(lambda job: ask(f"sjpsim job {job}")["job"])

    def test_a_user_gets_the_forecast_of_their_own_jobs_and_learns_of_no_other(self):
        job, _ = self.jobs["priority"]
        bobs = str(int(job) - 1)
        wait_for(lambda: ask(f"sjpctl explain {job}", "root")["kept_for"] == bobs)
        answer = ask(f"sjpctl explain {job}")
        self.assertEqual((answer["kept_for"], answer["ahead"], answer["jobs_ahead"]), (None, [], 1))
        self.assertEqual(answer["kept_nodes"], "priority1")
        self.assertNotRegex(json.dumps(answer), f"job {bobs}\\b|bob")
        rows = ask("sjpctl forecast")["jobs"]
        self.assertEqual({row["user"] for row in rows}, {"alice"})
        self.assertAlmostEqual(next(row for row in rows if row["job"] == job)["likely_start_at"],
                               answer["likely_start_at"], delta=600)
        for words, refusal in [(bobs, "not yours"), ("--set bf_window=60", "permission denied")]:
            self.assertIn(refusal, run(f"! /run/bin/sjpctl forecast {words} 2>&1", "alice"))

    def test_place_tells_when_a_new_job_would_start(self):
        now = int(run("date +%s"))
        place = "sjpctl --json place -t 10 --mem=1G -A resources -q normal -p"
        starts = {name: json.loads(run(f"/run/bin/{place} {name}", "alice"))["likely_start_at"]
                  for name in ("resources", "heldbyuser", "down")}
        self.assertGreater(starts["resources"], now + 600)
        self.assertLess(starts["heldbyuser"], now + 120)
        self.assertIsNone(starts["down"])


suite.main()
