SJPSIM(1) "sjp" "User Commands"

# NAME

sjpsim - replay a workload through a simulated Slurm controller

# SYNOPSIS

*sjpsim* [*why*|*advise*|*effect*|*validate*|*tune*] [_options_]++
*sjpsim diff* _before_ _after_++
*sjpsim job* _id_ [*--site* _dir_] [*--json*|*--parsable2*]++
*sjpsim capture* _dir_ [*--since* _date_] [*--until* _date_] [*--anonymize*]

# DESCRIPTION

*sjpsim* shows what a priority weight, a backfill parameter or the sjp job packer would do to a site's
jobs. It needs no Slurm, and the same inputs give the same output. Without a command it prints the
figures of one run, or of several side by side, and what they mean.

# COMMANDS

*capture*
	Write all that *--site* needs from a live cluster, with read-only calls. The period is the last 30
	days by default.

*why*
	Give every second of waiting and every idle CPU-hour and GPU-hour its cause, and name the cap, setting
	or job behind it. It explains the record if the trace has start times and no option changes the run.
	Otherwise, or with *--replay*, it explains a replay.

*job* _id_
	Why that job waited or waits, span by span; when it should start, or who must act; and what would start
	it sooner. It reads *--site* or another trace if one is given, and otherwise asks Slurm's commands, as
	any user may.

*advise*
	Try the likely cures, and print the best with its steps, the way back and who loses. The options
	describe today's set-up. *--steps* prints the steps of every cure that holds.

*effect*
	Replay the jobs with sjp and without it, and print the hours that it saved and whom it delayed. With
	*--journal* and no *--site* or *--slurm-conf*, it asks Slurm for the machine and its limits.

*diff* _before_ _after_
	Set two captures side by side, by cause. List how their policies differ, and say how much of the
	change in waiting is the policy's and how much the load's.

*validate*
	Compare simulated waits with the recorded ones, with the unexplained waiting kept and dropped: overall,
	and on the days and partitions that are furthest off. With *--forecast*, test the forecast of starts
	instead, using at each submission only what was known then.

*tune*
	Search for settings on the earlier part of a trace, judge them on the later part, and print the
	lines for sjp.toml and slurm.conf. The options describe today's set-up.

# WORKLOAD

Any file may be gzipped, and one may be - for standard input.

*--site* _dir_
	slurm.conf and trace.sacct, and assoc.txt, qos.txt, reservations.txt, events.txt and installed.toml
	if they are there. Other options override.

*--sacct* _file_, *--sacct-format* _list_
	The output of *sacct*(1), also as JSON, or a jobcomp/filetxt log; and the columns, if it has no header.

*--timezone* _zone_, *--date-order* *dmy*|*mdy*|*ymd*
	The zone of the trace's times, and the order of its dates where they do not show it.

*--since* _date_, *--until* _date_
	The period to measure. Earlier jobs give the queue, the running jobs and the fair-share usage at
	its start.

*--swf* _file_
	A log in the Standard Workload Format. With no cluster given, it runs on MaxProcs nodes of one CPU.

*--journal* _file_
	The database of *sjpd*(8).

*--workload* *lab*|*slim-fat*|*slim-fat-arrays*|*gpu-mix*
	Synthetic jobs, on a machine of their own. The default is lab.

*--jobs* _n_, *--load* _x_
	How many synthetic jobs, and their CPU time as a share of that machine's.

*--seed* _s_
	The first seed (1).

*--time-scale* _x_
	Multiply the gaps between submissions.

*--time-limits* *recorded*|*exact*|*longest*|*xN*
	The trace's limits, the true run times, or N times those. *longest* is a quarter more than the longest run of
	the user's jobs with the same limit.

*--memory* *recorded*|*used*|*largest*|*xN*
	The trace's requests, each job's MaxRSS, or N times that; never more than the job asked for. *largest* is a
	quarter more than the largest MaxRSS of the user's jobs with the same request.

*--unexplained* *keep*|*drop*
	Whether a replay keeps the recorded waiting that nothing explains. The default is *keep* for an sacct
	trace or a journal with start times, on its own slurm.conf and at its own pace.

*--only-users* _list_
	Apply *--time-limits* and *--memory* to these users alone. A comma in a name is written \\,.

# CLUSTER

*--slurm-conf* _file_
	The machine and its policy.

*--assoc* _file_, *--qos* _file_
	The output of sacctmgr -P show assoc, and of show qos.

*--reservations* _file_, *--events* _file_
	The output of sacctmgr -P show reservation, and of show event, which lists the outages.

*--nodes* _n_, *--cpus* _c_, *--gpus* _g_, *--mem* _mb_
	Replace the machine with like nodes in one partition, and keep the policy.

*--slurm-version* _v_
	The release whose choice of nodes to follow.

*--add* _line_
	One more NodeName=, PartitionName= or ReservationName= line. New nodes join the Partitions= of their line.

# POLICY

*--scheduler* *slurm*|*easy*
	What slurmctld does (the default), or textbook EASY backfill.

*--no-backfill*
	Strict priority order.

*--priority* *multifactor*|*fifo*
	Override PriorityType.

*--placement* _list_
	A run for each of: *recorded* (the trace's partition; the default), *static* (slim or fat by memory
	per CPU), *open* (every partition that is big enough), *sjp*, and *pooled* (one node as large as all).

*--fallback* _name_
	The site's rule for jobs that sjp declines: recorded, static or open.

*--own-partitions* _list_
	Partitions that users ask for with -p. Their jobs keep them, and no other job is sent there.

*--also-in* _list_
	Partitions that every job lists besides its own, if they could take it. With FROM:TO, only the jobs that list
	the first partition list the second.

*--config* _file_
	The sjp.toml to use in place of the defaults.

*--set* _key_=_value_
	A key of slurm.conf, a scheduler parameter, qos.NAME.KEY, account.NAME.KEY, partition.NAME.KEY, node.NAME.KEY, section.key of sjp.toml, or the name
	of an option such as time-limits or nodes. It may be repeated.

# COMPARING

*--compare-backfill*
	Run with backfill off, then on.

*--sweep* _key_=_v1,v2,..._
	A run for each value. Alone, age, fairshare, jobsize, partition or qos tries that weight at 0, 1000,
	10000 and 100000. Several sweeps give every combination.

*--try* _changes_
	A run to compare with today's: what *--set* and *--add* take, with ; between them. It may be repeated.

*--against* _dir_
	A run of the same jobs under that folder's slurm.conf, qos.txt and assoc.txt.

*--seeds* _n_
	Replicas of each run, which give paired differences with 95% intervals (1; for advise, effect and diff up to 6, and for tune or *--try* 10).

*--threads* _n_
	The most runs at once. There are never more than the CPUs and the memory that
	the process may use allow.

*--on-slurm* _dir_, *--sbatch*=_flags_
	Run as job arrays with these flags, and keep the results in _dir_. The same command resumes.

# TUNING

*--also* *priority*,*backfill*
	Search those settings of slurm.conf too.

*--objective* _list_
	The figures whose geometric mean to lower (mean_wait_s,work_weighted_wait_s).

*--search-share* _x_, *--search-seeds* _n_, *--rounds* _n_
	The share of the jobs to search on (0.6), the replicas of a candidate (3), and the most rounds (3).

# OUTPUT

*--json*, *--parsable2*
	One JSON object, or rows with | between the fields.

*--by* _list_
	Also waits by account, user, qos, partition, day, width or mem_per_cpu.

*--jobs-out* _file_
	The schedule of a single run, as CSV.

*--replica* _n_
	Begin with this replica, counted from 0.

*--report* _file_
	Charts, in one HTML file that opens offline.

*--slowdown-threshold* _s_
	Shorter jobs count as this long in bounded slowdown (60).

*--stranded-mb-per-cpu* _mb_
	The free memory that a free CPU needs to be of use (4267).

*--help*, *--version*
	Print the usage or the version.

# ENVIRONMENT

*NO_COLOR*
	Turns off colour and the progress bar, which appear only on a terminal.

*TZ*
	The zone of a trace's times, unless *--timezone* gives one. A capture is always in UTC.

# EXIT STATUS

0 on success, 1 on a failure, 2 on wrong usage.

# EXAMPLES

```
sjpsim capture site --since 30d
sjpsim why --site site
sjpsim advise --site site --report advice.html
sjpsim validate --site site --seeds 10
sjpsim validate --forecast --site site
sjpsim job 4711
sjpsim --site site --placement recorded,open,sjp --seeds 10 --report sjp.html
sjpsim --site site --sweep bf_window=1440,4320,10080 --seeds 10
sjpsim tune --site site --also backfill
```

# SEE ALSO

*sjpctl*(1), *sjpd*(8), and simulation.md in the manual, which defines the figures and says how far to
trust them.
