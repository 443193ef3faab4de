cgjob.toml(5)

# NAME

cgjob.toml - the config of a cgjob runner

# SYNOPSIS

_/etc/cgjob/config.toml_++
_$XDG_CONFIG_HOME/cgjob/config.toml_

# DESCRIPTION

The first file is the system runner's, and the second a user or standalone
runner's. The file and all of its tables are optional. *cgjob reload* applies
it, or fails with the line of the mistake and keeps the old config.

A _DURATION_ or a _SIZE_ is a string such as "90s" or "2G", or a number of
seconds or bytes. The job files of *cgjob apply* are another format, whose keys
are the job options of *cgjob*(1).

# TABLES

## [queues.NAME]

The queue *default* is always there, with a slot for each CPU. What *cgjob queue
set* has stored wins over this file, until *cgjob queue reset*.

With *executor* = "slurm" and a *spool*, a queue hands its jobs to a Slurm
cluster. Its *slots*, 100 unless set, are then the cap on the jobs that wait or
run there.

@queue-keys@
## [resources.NAME]

What jobs ask for with *--resource*, in whichever queue. It has either a *count*
or *items*.

@resource-keys@
## [stop]

A stop of the runner lets running jobs *finish*, runs the queued ones too
(*drain*), or does neither (*interrupt*).

@stop-keys@
## [disk]

*keep-free* = _SIZE_
	Take no jobs or output with less of the disk free. Default: *128M*, or an
	eighth of a small disk.

## [retention]

Without this table nothing is erased unasked.

@retention-keys@
## [users]

For each user of the system runner but root.

@quota-keys@
# EXAMPLE

```
[queues.gpu]
slots = 4
timeout = "12h"

[resources.gpu]
items = ["0", "1"]
env = "CUDA_VISIBLE_DEVICES"

[disk]
keep-free = "64M"

[retention]
age = "30d"
```

# SEE ALSO

*cgjob*(1), *cgjobd*(8), and _scheduling.md_, _slurm.md_ and _runner.md_ in
_share/doc/cgjob/docs_
