"""./dev replay, end to end, on a trace whose waits can be worked out by hand."""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[3]

# Each job takes the whole node for 300 s, so they wait 0, 300 and 600 s, less their offsets.
TRACE = "JobID|Account|Submit|Elapsed|Timelimit|NNodes|ReqCPUS|ReqTRES\n" + "".join(
    f"{n}|physics|2024-01-01T00:00:0{n}|00:05:00|01:00:00|1|4|cpu=4,mem=1000M,gres/gpu=1\n" for n in (1, 2, 3))
CONF = """SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
NodeName=n1 CPUs=4 RealMemory=8000 Gres=gpu:2
PartitionName=main Nodes=n1 Default=YES
"""

with tempfile.TemporaryDirectory() as folder:
    Path(folder, "trace.sacct").write_text(TRACE)
    Path(folder, "slurm.conf").write_text(CONF)
    printed = subprocess.run(
        [CHECKOUT / "dev", "replay", "--site", folder, "--out", f"{folder}/out", "--speed", "50", "--json", "--sjp"],
        env=os.environ | {"SJP_BUILD": sys.argv[1]}, stdout=subprocess.PIPE, check=True).stdout
    log = Path(folder, "out/sjp.log").read_text()

# sjpd kept up with the sped-up clock: it saw the last job, which its GPU left to the site's rule.
assert "job 3 placement (declined): left to the site's rule: gpu" in log, log
overall = json.loads(printed)["validation"][0]
assert overall["jobs"] == 3, overall
# A slow machine submits late and ends jobs late, by 50 s for each real second.
assert 100 < overall["recorded_mean_wait_s"] < 900, overall
assert 100 < overall["simulated_mean_wait_s"] < 900, overall
assert overall["recorded_makespan_s"] >= 900, overall
