SJPD(8) "sjp" "System Manager's Manual"

# NAME

sjpd - pack Slurm jobs so that less of a cluster is stranded

# SYNOPSIS

*sjpd* [_options_]

# DESCRIPTION

*sjpd* runs beside *slurmctld*(8), as SlurmUser. It reads the nodes and the queue, and writes the table
from which the submit hook, _sjp.lua_, chooses each new job's partitions and node. It stays in the
foreground.

*observe*
	The default. Nothing is changed; the journal records what would have been done.

*advise*
	The hook sets the partitions of new jobs.

*enforce*
	The hook also pins jobs to nodes. *sjpd* releases pins that do not start, moves waiting jobs when
	room opens, and widens starved ones.

Whenever *sjpd* is down or its table is stale, jobs go by the site's own rule. It waits for a controller
that does not answer. With a backup controller, run it on both hosts: only the one beside the active
controller writes to Slurm.

# OPTIONS

*-c*, *--config* _file_
	The settings. Otherwise *$SJP_CONFIG*, otherwise _/etc/sjp/sjp.toml_, which alone may be absent.

*--mode* _mode_
	In place of the file's mode, also after a reload.

*--state-dir* _folder_
	In place of *general.state_dir*. Only one *sjpd* can use a folder, or a journal.

*--dry-run*
	Decide and journal, but write neither to Slurm nor a table for the hook.

*--once*
	Read, act and write the table once, then end. Pins and limit help are off, since nothing would be
	there to take them back. The table goes stale after *pin.max_age*.

*--undo*
	Take back every placement, pin, move, widening and limit change on pending jobs, then end. The marks on the
	jobs are enough for this; raised QOS caps need the journal.

*--after-crash*
	The same, unless the mode is observe. The unit runs this when sjpd has failed.

*--json*
	Print the result of *--once* or *--undo* as JSON.

*--listen* [_host_:]_port_
	Serve the read-only live view at / and Prometheus metrics at /metrics. The host is 127.0.0.1 unless
	given. There is no login and no TLS.

*--allow-host* _name_
	Answer requests for this host name too. IP addresses, localhost and the machine's own name are
	always answered. May be repeated.

*--demo*
	Run over a simulated cluster with a synthetic workload, with no Slurm and no root. It serves the
	live view on port 9464, or on any if that is taken, and answers *sjpctl --demo*.

*--speed* _n_
	How many times faster than real time the demo runs, from 1 to 1000; 60 by default.

*--print-config*
	Print the settings in force, and end.

*--check-config*
	Check the settings, and end.

*--help*, *--version*
	Print the usage, or the versions of sjp and of its libslurm.

# SIGNALS

*SIGHUP*
	Read the settings again. If the file is bad, the old ones stay.

*SIGTERM*, *SIGINT*
	Withdraw the table, release pins, give jobs their own partitions back, undo limit help, and end. It
	gives up after 10 seconds without progress, or 80 in all. The next start takes back whatever is left.

# ENVIRONMENT

*SJP_CONFIG*
	See *-c*.

*SLURM_CONF*
	The cluster's slurm.conf.

# FILES

_/etc/sjp/disable_
	While it exists, nothing new is done.

_/etc/default/sjpd_, _/etc/sysconfig/sjpd_
	Read by sjpd.service: SJPD_OPTIONS holds more flags.

_/run/sjp/table_, _/run/sjp/sjpd.sock_
	The table for the hook, and the socket for *sjpctl*.

_/var/lib/sjp/sjp.db_
	The journal, in SQLite.

_/var/log/sjp/sjp.log_, _/var/log/sjp/decisions.jsonl_
	The logs.

# EXIT STATUS

0 on success, 1 on a failure, 2 on wrong usage.

# SEE ALSO

*sjpctl*(1), *sjpsim*(1), *sjp.toml*(5), and rollout.md and operations.md in _/usr/share/doc/sjp_.
