<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
 "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!--
  The objects /org/cgjob/Runner1/job/ID. A property is the field of the same name in the job's record
  (docs/dbus.md). What is unknown reads as an empty string, or as -1 in a signed number. Times are
  microseconds since the epoch. Bytes that are not UTF-8 show as U+FFFD; Get has them exactly. Changes
  are told by the manager's Events signal.
-->
<node>
 <interface name="org.cgjob.Runner1.Job">
  <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="false"/>
  <property name="Id" type="t" access="read"/>
  <property name="Name" type="s" access="read"/>
  <property name="Queue" type="s" access="read"/>
  <property name="Batch" type="x" access="read"/>
  <property name="User" type="s" access="read"/>
  <property name="State" type="s" access="read"/>
  <property name="Reason" type="s" access="read"/>
  <property name="Result" type="s" access="read"/>
  <property name="Detail" type="s" access="read"/>
  <property name="ExitCode" type="x" access="read"/>
  <property name="Signal" type="s" access="read"/>
  <property name="Attempt" type="u" access="read"/>
  <property name="Argv" type="as" access="read"/>
  <property name="Cwd" type="s" access="read"/>
  <property name="Cgroup" type="s" access="read"/>
  <property name="Pid" type="x" access="read"/>
  <property name="Resources" type="as" access="read"/>
  <property name="StatusText" type="s" access="read"/>
  <property name="SubmittedAt" type="x" access="read"/>
  <property name="StartedAt" type="x" access="read"/>
  <property name="SignalledAt" type="x" access="read"/>
  <property name="ExitedAt" type="x" access="read"/>
  <property name="FinishedAt" type="x" access="read"/>
  <property name="Escalated" type="b" access="read"/>
  <property name="Leftovers" type="x" access="read"/>
  <property name="CpuUsec" type="x" access="read"/>
  <property name="MemoryPeak" type="x" access="read"/>
  <property name="TasksPeak" type="x" access="read"/>
  <property name="IoReadBytes" type="x" access="read"/>
  <property name="IoWriteBytes" type="x" access="read"/>
  <property name="CpuStallUsec" type="x" access="read"/>
  <property name="MemoryStallUsec" type="x" access="read"/>
  <property name="IoStallUsec" type="x" access="read"/>
  <property name="Ready" type="b" access="read"/>
  <property name="Priority" type="i" access="read"/>
  <property name="WaitingFor" type="s" access="read"/>
  <property name="SlurmId" type="s" access="read"/>
  <property name="Node" type="s" access="read"/>
  <property name="SlurmReason" type="s" access="read"/>
 </interface>
</node>
