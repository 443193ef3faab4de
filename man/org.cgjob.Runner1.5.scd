org.cgjob.Runner1(5)

# NAME

org.cgjob.Runner1 - the D-Bus interface of cgjobd

# DESCRIPTION

A runner owns the name *org.cgjob.Runner1* while it is ready: on the system bus,
on its user's bus or, if it is standalone, on the socket _bus_ in its state
folder. A call does not start it.

Options and selectors have the names and spellings of *cgjob*(1), and a queue's
settings those of *cgjob.toml*(5). Their other types, job records, events, the
format of output and the errors are in _share/doc/cgjob/docs/dbus.md_.

# THE MANAGER

The object _/org/cgjob/Runner1_ has the interface *org.cgjob.Runner1.Manager*.

@dbus/org.cgjob.Runner1.Manager.xml@
# JOBS

Each object _/org/cgjob/Runner1/job/ID_ has the interface
*org.cgjob.Runner1.Job*. What is unknown reads as an empty string, or as -1 in a
signed number. Times are microseconds since the epoch. Changes are told only by
the manager's *Events*.

@dbus/org.cgjob.Runner1.Job.xml@
# EXAMPLE

```
busctl --user call org.cgjob.Runner1 /org/cgjob/Runner1 \\
    org.cgjob.Runner1.Manager Submit 'asa{sv}' 2 sleep 60 1 timeout s 30s
```

# SEE ALSO

*cgjob*(1), *cgjobd*(8), *busctl*(1)
