-- What Lua 5.1 to 5.4 have in common, and what slurmctld adds and expects.
std = "min"
read_globals = { "slurm" }
globals = { "slurm_job_submit", "slurm_job_modify" }
ignore = { "212/_.*" }
