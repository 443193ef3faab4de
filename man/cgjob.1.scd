cgjob(1)

# NAME

cgjob - queue commands, and follow and control them

# SYNOPSIS

*cgjob* [_VERB_] [_OPTION_...] [_OPERAND_...]

# DESCRIPTION

*cgjob* is the client of a job queue whose runner, *cgjobd*(8), stores each job
before it is accepted and runs it in a cgroup of its own. A job gets its
arguments exactly, with no shell, and the submitter's folder, umask and
environment. Options that follow the first word of a _COMMAND_ are that
command's own.

An _ID_ may also be a range such as *3-9*, or *last*. A _DURATION_ or a _SIZE_
is spelled as systemd spells it: *90s*, *1h 30min*, *2G*.

# VERBS

Without a verb, *cgjob* lists. *add*, *status*, *kill*, *rm* and *follow* stand
for *submit*, *list*, *cancel*, *clean* and *log -f*.

@verbs@
# OPTIONS OF EVERY VERB

@common-flags@
*-h*, *--help*
	Describe the verb, with examples.

*--version*
	In place of a verb: print the version.

# JOB OPTIONS

@job-flags@
# SELECTORS

They narrow each other, and the ids that are given.

@selector-flags@
# QUEUE SETTINGS

Each key of a *[queues.NAME]* table in *cgjob.toml*(5) is a flag of the same
name, such as *--slots*.

# EXIT STATUS

*run*, and *wait* for one job, exit as the job did. Waiting for several jobs
gives 0 if all succeeded, else 1.

|[ *Status*
:[ *Meaning*
|  1
:  Also: the job left processes behind, or a dependency failed
|  75
:  The *--singleton* is busy
|  124
:  The job's timeout passed, or that of *wait*
|  125
:  An error of cgjob's own
|  126, 127
:  The job could not be started
|  128+N
:  It died of signal N; 137 is also for lack of memory
|  143
:  It was cancelled or interrupted

# ENVIRONMENT

*CGJOB_INSTANCE*
	*system*, *user* or *standalone*, as the options of those names.

*NO_COLOR*
	If it is not empty, nothing is printed in colour.

*NO_COLOR*
	Unless it is empty: use no colour, even on a terminal.

A job finds its id in *CGJOB_ID*, and its attempt's number in *CGJOB_ATTEMPT*.

# SEE ALSO

*cgjobd*(8), *cgjob.toml*(5), *org.cgjob.Runner1*(5)

The manual is in _share/doc/cgjob_, under the prefix that cgjob is installed in.
