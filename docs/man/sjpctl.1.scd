SJPCTL(1) "sjp" "User Commands"

# NAME

sjpctl - ask and steer sjpd, the job packer for Slurm

# SYNOPSIS

*sjpctl* [_options_] _command_ [_arguments_]

# COMMANDS FOR ANYONE

Users other than root and the one that *sjpd* runs as see only their own jobs.

*status*
	The mode, the cluster's figures, their age, and whatever is wrong. It answers even while the
	controller hangs.

*nodes*
	Each node's free CPUs and memory, the free CPUs that the site's mix of jobs can use, and those
	stranded for want of memory.

*table*
	For each size of job, the partitions that it would be offered now, and the loss in each.

*pins*
	Pending jobs that sjp has pinned to a node.

*explain* _job_
	Why a job waits or waited, when it should start or who must act, and what would start it sooner. Also
	what sjp did with it, and what it would decide now: the candidates, their losses and the rule.

*forecast* [_job_] [*--set* _key_=_value_]...
	When pending jobs should start, going by their users' recent run times, and the range in which 8 in 10
	do. Users see their own jobs. Root and sjpd's user may ask how the starts would shift under another
	priority setting or scheduler parameter.

*place* [_sbatch flags_] [_script_]
	Where and when a job that is not submitted would start. A script's #SBATCH lines count. Here *-c* is sbatch's,
	and root may add *--uid* _user_. *--routed-to* _partition_ says where the site's own rule sends it.

*loans*
	The jobs that are on loan, and how many capped jobs have none, by reason.

*stats*
	The count and cost of calls to the controller, placements and changes by outcome, and restarts.

# COMMANDS THAT READ THE JOURNAL

They work without the daemon. Each takes *--since* _time_, *--until* _time_ and *--journal* _file_. A time
is a local date such as 2025-03-01 or 2025-03-01T12:00, today, yesterday, or a span back such as 12h or 7d.

*log* [_job_] [*-n*, *--lines* _count_]
	What sjp did: the newest 50 lines, or all for a count of 0.

*report* [*--no-replay*]
	What sjp did or would have done, the waits and the stranded CPU-hours, beside those of the period
	before. It also gives the causes of waiting, and how much of the work sjp placed. The period is 7 days unless given.
	Last it runs *sjpsim effect*, which tells the hours that sjp saved and whom it delayed. *--no-replay* leaves that out.

*fit* [*--sacct* _file_ [*--sacct-format* _list_]]
	Print a [policy] block with the demand mix of the site's jobs. Without a file it needs *--since*,
	and asks sacct, or the journal if that fails.

# COMMANDS FOR ROOT AND SJPD'S USER

*init*
	Print an _sjp.toml_ to start from, with a comment on each partition that it takes in or leaves out.

*loans* *setup*|*remove*
	Print a shell script that makes or corrects the QOS for loans, or that takes them away. It asks no
	questions, can be run twice, and is empty if there is nothing to do. Edits of slurm.conf are comments in it.

*doctor*
	Check the hook, the guard, the versions, the rights and Slurm's settings. Each finding says how to
	fix it. It runs one *sbatch --test-only*. It exits 1 if sjp cannot work in the present mode.

*mode* *observe*|*advise*|*enforce*
	Switch modes. This lasts through a crash and a reload, until a clean stop or a change of the file's
	mode.

*pause*, *resume*
	While paused, jobs go by the site's own rule, and sjp only takes back what it did. A pause lasts
	through restarts, but not a reboot.

*reload*
	Read the settings again. If the file is bad, the old ones stay.

*set* _key_=_value_...
	Change those settings in sjp.toml, keep the rest of the file as it is, and reload. It prints the command that
	goes back. The values are written as for *sjpsim --set*.

*recheck*
	Read the controller and decide afresh for waiting jobs now.

*release* _job_
	Take sjp's pin off a job.

*evacuate* _names_
	Take the jobs that sjp put there off these partitions and nodes, such as *old,n[1-4]*. Drain them
	first, and run this before you delete them from slurm.conf.

*undo*
	Take back every placement, pin, move, widening and loan on pending jobs. Without a daemon it runs
	*sjpd --undo*.

# OPTIONS

*-c*, *--config* _file_
	The settings, which say where the socket is. Otherwise *$SJP_CONFIG*, otherwise _/etc/sjp/sjp.toml_.

*--state-dir* _folder_
	The socket's folder; the settings are then not needed.

*--demo*
	Ask your own *sjpd --demo*.

*--json*, *--parsable2*
	Print JSON, or fields between | under a header. Times are then seconds since the epoch, and a key
	ends with its unit.

*--help*, *--version*
	Print the usage or the version.

# ENVIRONMENT

*NO_COLOR* turns colour off.

# EXIT STATUS

0 on success, 1 on a failure, 2 on wrong usage.

# EXAMPLES

```
sjpctl place -c 4 --mem=64G -t 2:00:00
sjpctl explain 4711
sjpctl status --json | jq -e .healthy
sjpctl pause && sjpctl undo
```

# SEE ALSO

*sjpd*(8), *sjpsim*(1), *sjp.toml*(5), *sbatch*(1)
