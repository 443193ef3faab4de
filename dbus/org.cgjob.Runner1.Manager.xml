<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!--
  The object /org/cgjob/Runner1 of the name org.cgjob.Runner1. docs/dbus.md describes options,
  selectors, job records, events, the output format and the errors.
-->
<node>
 <interface name="org.cgjob.Runner1.Manager">
  <!-- Stores one job. The reply is sent once the job is on disk. -->
  <method name="Submit">
   <arg type="as" name="argv" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
   <arg type="t" name="id" direction="out"/>
  </method>
  <!-- Submit, for a command that may not be UTF-8. -->
  <method name="SubmitBytes">
   <arg type="aay" name="argv" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
   <arg type="t" name="id" direction="out"/>
  </method>
  <!-- Stores a job for each command, all or none. Their ids run from first to first+count-1. -->
  <method name="SubmitBatch">
   <arg type="aas" name="commands" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
   <arg type="t" name="batch" direction="out"/>
   <arg type="t" name="first" direction="out"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- SubmitBatch of any size: a command with {} in it, and a memfd of NUL-terminated inputs. -->
  <method name="SubmitMap">
   <arg type="aay" name="command" direction="in"/>
   <arg type="h" name="inputs" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
   <arg type="t" name="batch" direction="out"/>
   <arg type="t" name="first" direction="out"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!--
    Stores named jobs, each (name, argv, options), as one batch, all or none. A job's options stand over
    the common ones, and its after-ok and after-end may hold "name:NAME". "ids" is in the order of "jobs".
    With "dry_run" all but the user's max-bytes is checked, nothing is stored, and the reply is empty.
  -->
  <method name="SubmitGraph">
   <arg type="a(saaya{sv})" name="jobs" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
   <arg type="b" name="dry_run" direction="in"/>
   <arg type="t" name="batch" direction="out"/>
   <arg type="at" name="ids" direction="out"/>
  </method>

  <!-- One job's record. What is unknown is left out. -->
  <method name="Get">
   <arg type="t" name="id" direction="in"/>
   <arg type="a{sv}" name="job" direction="out"/>
  </method>
  <!-- The record as it would be if this attempt had been the job's last. -->
  <method name="GetAttempt">
   <arg type="t" name="id" direction="in"/>
   <arg type="u" name="attempt" direction="in"/>
   <arg type="a{sv}" name="job" direction="out"/>
  </method>
  <!-- A job's options in their command-line spelling, with its queue's defaults and without its variables. -->
  <method name="GetOptions">
   <arg type="t" name="id" direction="in"/>
   <arg type="a{sv}" name="options" direction="out"/>
  </method>
  <!--
    A page of the selected jobs with ids above "after", in id order. "next" is the "after" of the
    next page, or 0 on the last. "cursor" is the number of the last event that the page reflects.
  -->
  <method name="List">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="after" direction="in"/>
   <arg type="u" name="limit" direction="in"/>
   <arg type="aa{sv}" name="jobs" direction="out"/>
   <arg type="t" name="next" direction="out"/>
   <arg type="t" name="cursor" direction="out"/>
  </method>
  <!--
    At most "limit" jobs in id order: the active, the next queued and the latest finished.
    "totals" counts all jobs by the name of their state, and finished ones by their result too.
  -->
  <method name="Overview">
   <arg type="u" name="limit" direction="in"/>
   <arg type="aa{sv}" name="jobs" direction="out"/>
   <arg type="a{st}" name="totals" direction="out"/>
   <arg type="t" name="cursor" direction="out"/>
  </method>
  <!--
    Sums up the selected jobs, as inclusive ranges of ids and totals. Until the caller calls Unwatch
    or leaves the bus, or the daemon restarts, they are not removed and OutputGrew names them.
  -->
  <method name="Watch">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="a(tt)" name="selected" direction="out"/>
   <arg type="a(tt)" name="unfinished" direction="out"/>
   <arg type="a{st}" name="totals" direction="out"/>
   <arg type="t" name="cursor" direction="out"/>
  </method>
  <!-- Ends all of the caller's watches. -->
  <method name="Unwatch"/>

  <!--
    A job's output so far; attempt 0 is the latest. Unless "complete", more may come: open it
    again after OutputGrew or the job's next event, and go on from the same position in the output,
    which under log-max is not always the same offset in the file.
  -->
  <method name="OpenOutput">
   <arg type="t" name="id" direction="in"/>
   <arg type="u" name="attempt" direction="in"/>
   <arg type="h" name="output" direction="out"/>
   <arg type="b" name="complete" direction="out"/>
  </method>
  <!-- The output of the last ended attempts of the first "covered" (one or more) of these jobs, joined. -->
  <method name="OpenOutputs">
   <arg type="at" name="ids" direction="in"/>
   <arg type="h" name="output" direction="out"/>
   <arg type="u" name="covered" direction="out"/>
  </method>

  <!-- Finishes a queued job, or begins a running job's stop sequence. A finished job is left. -->
  <method name="Cancel">
   <arg type="t" name="id" direction="in"/>
  </method>
  <!-- Cancel for each selected job; with "now" there is no grace. Counts the unfinished ones. -->
  <method name="CancelJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="b" name="now" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!--
    The next six act on the selected jobs that are in a state to be acted on, and count them. A job that
    the selector names by its single id and that is in no such state is the error WrongState, and then
    nothing changes.
  -->
  <!-- Freezes running jobs. Each reads "paused" once the kernel has confirmed it. -->
  <method name="PauseJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Thaws paused jobs. -->
  <method name="ResumeJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Sends a signal, such as "USR1", to all of each job or to its main process. -->
  <method name="SignalJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="s" name="signal" direction="in"/>
   <arg type="b" name="main_only" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Keeps queued jobs from starting. -->
  <method name="HoldJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Lets held jobs start. -->
  <method name="ReleaseJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Queues finished jobs again, and with them the jobs that failed only for depending on them. -->
  <method name="RetryJobs">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="count" direction="out"/>
  </method>
  <!-- Changes options of a queued job, or the timeout and limits of a running one. -->
  <method name="Edit">
   <arg type="t" name="id" direction="in"/>
   <arg type="a{sv}" name="options" direction="in"/>
  </method>
  <!--
    Erases selected jobs that are finished and not watched, a page at a time like List: call it
    again with "next" as "after" until that is 0.
  -->
  <method name="Clean">
   <arg type="a{sv}" name="selector" direction="in"/>
   <arg type="t" name="after" direction="in"/>
   <arg type="t" name="removed" direction="out"/>
   <arg type="t" name="next" direction="out"/>
  </method>

  <!-- Events numbered above "since": (number, time, job, attempt, kind, state, result, text). -->
  <method name="GetEvents">
   <arg type="t" name="since" direction="in"/>
   <arg type="u" name="limit" direction="in"/>
   <arg type="a(tttussss)" name="events" direction="out"/>
  </method>

  <!-- Stores settings of a queue, making it if it is new. -->
  <method name="SetQueue">
   <arg type="s" name="name" direction="in"/>
   <arg type="a{sv}" name="settings" direction="in"/>
  </method>
  <!-- Forgets these stored settings of a queue, or with none named all, so that the config's apply again. -->
  <method name="ResetQueue">
   <arg type="s" name="name" direction="in"/>
   <arg type="as" name="settings" direction="in"/>
  </method>
  <!-- These pause and resume a queue that exists, and with "freeze" its running jobs too. -->
  <method name="PauseQueue">
   <arg type="s" name="name" direction="in"/>
   <arg type="b" name="freeze" direction="in"/>
  </method>
  <method name="ResumeQueue">
   <arg type="s" name="name" direction="in"/>
  </method>
  <!-- Each queue's name, slots, counts of running and queued jobs, whether it is paused, and settings. -->
  <method name="ListQueues">
   <arg type="aa{sv}" name="queues" direction="out"/>
  </method>
  <!-- Each resource as (name, held, total). Items count in shares, and "memory" in bytes. -->
  <method name="ListResources">
   <arg type="a(stt)" name="resources" direction="out"/>
  </method>

  <!-- Applies the config file, or fails and keeps the old one. -->
  <method name="Reload"/>
  <!-- Begins a stop in the mode "finish", "drain" or "interrupt"; "" is the configured one. -->
  <method name="Shutdown">
   <arg type="s" name="mode" direction="in"/>
  </method>

  <!-- The newest events. After a gap in the numbers, GetEvents has the rest. -->
  <signal name="Events">
   <arg type="a(tttussss)" name="events"/>
  </signal>
  <!-- These watched jobs have more output. -->
  <signal name="OutputGrew">
   <arg type="at" name="ids"/>
  </signal>
  <!-- A stop, unlike a restart, is over. Watchers have two more seconds to read. -->
  <signal name="Stopped"/>

  <!-- "starting", "accepting", "closing" or "stopped". -->
  <property name="State" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <!-- The line that systemctl status shows. -->
  <property name="Status" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="LastEvent" type="t" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  </property>
  <property name="Version" type="s" access="read">
   <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
  </property>
 </interface>
</node>
