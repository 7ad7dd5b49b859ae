SJP.TOML(5) "sjp" "File Formats Manual"

# NAME

sjp.toml - settings of the Slurm job packer

# SYNOPSIS

_/etc/sjp/sjp.toml_

# DESCRIPTION

*sjpd*(8) and *sjpctl*(1) read the file of *-c*, else of *$SJP_CONFIG*, else the one above, which alone
may be absent. It is TOML, and every key is optional. An unknown key or a wrong value is an error, with
the line and the nearest valid key.

*sjpd --check-config* checks a file, *sjpd --print-config* prints the settings in force, and
*sjpctl reload* applies an edit. *sjpctl set* makes one. Each key below is shown with its default. The rules cited are those of
internals/placement-rules.md in the manual.
; The build puts here what is generated from settings.hpp.
; End of what is generated from settings.hpp.
# RETIRED KEYS

These keys of slurmjobpacker only warn, so that its file can be used as it is:
*cadence.max_actions_per_interval*, *[cohorts]*, *[runtime_model]* and *[topology.speed]*.
*limits.state_file* is accepted and unused.

# EXAMPLE

Place one account's jobs, and leave a partition alone:

```
[general]
mode = "enforce"

[topology]
exclude_partitions = ["debug"]

[policy]
only_accounts = ["physics"]
```

# SEE ALSO

*sjpd*(8), *sjpctl*(1)
