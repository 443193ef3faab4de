cgjobd(8)

# NAME

cgjobd - the daemon of the cgjob job queue

# SYNOPSIS

*cgjobd* [*--system* | *--user* | *--standalone*] [*--detach* | *--salvage*]

# DESCRIPTION

*cgjobd* stores jobs, decides when they run and serves *org.cgjob.Runner1*(5).
The jobs are children of another process, the keeper, and so outlive a restart
or a crash of the daemon.

Under systemd it is not run by hand: *systemctl* [*--user*] *start*, *reload*,
*restart* or *stop cgjob*. A restart keeps running jobs. A stop ends them as
*[stop]* in *cgjob.toml*(5) says, and keeps the queue. If the daemon is down,
*cgjob shutdown* still ends the jobs. Jobs on a Slurm cluster run on through a
stop.

# OPTIONS

*--system*, *--user*
	Be the system's or a user's runner under systemd.

*--standalone*
	Run without systemd, in the foreground, with a keeper and a bus of its own.
	It restarts the daemon and reaps orphans, so it can be a container's first
	process. It needs *dbus-daemon*(1) and a cgroup v2 directory that it can
	write.

*--detach*
	With *--standalone*: go to the background once ready.

*--salvage*
	Rebuild a damaged store from what can be read, keep the damaged one, and
	exit.

*--help*, *--version*
	Print that, and exit.

# SIGNALS

*TERM*, *INT*
	Stop. A second one begins the jobs' stop sequence at once. A standalone runner
	also stops on *RTMIN+3*, as systemd does.

*HUP*
	Read the config again.

*USR2*
	Let a new daemon take over the running jobs. For a standalone runner, this is
	the restart; under systemd, use *systemctl restart*.

# EXIT STATUS

0 after a stop. 78 for a fault that a restart cannot mend: an invalid config, or
a store that is damaged or from a newer release. 1 for any other.

# ENVIRONMENT

*CGJOB_CGROUP*
	The cgroup that a standalone runner makes its own under. By default it is
	the nearest that it can write, from its own upwards.

*PATH*, *SLURM_CONF*, *SLURM_CONF_SERVER*
	Passed on to Slurm's clients, for a queue that runs on a cluster.

# FILES

_/var/lib/cgjob_
	The system runner's jobs and their output.

_$XDG_STATE_HOME/cgjob/MACHINE_
	Those of a user or standalone runner. _MACHINE_ is the machine id, or without
	one the host name. A detached runner logs to _runner.log_ there.

# SEE ALSO

*cgjob*(1), *cgjob.toml*(5), *org.cgjob.Runner1*(5), and _runner.md_ and
_containers.md_ in _share/doc/cgjob/docs_
