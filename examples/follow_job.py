#!/usr/bin/python3
"""Submits a command once for a key, and prints each of the job's events until it is finished.

    follow_job.py --user|--system KEY COMMAND [ARG...]

It misses no event when the daemon restarts. Run again with the same key, it finds the same job.
It exits with 0 if the job succeeded. It needs python3-gi.
"""

import os
import sys
from typing import Any, Optional

from gi.repository import Gio, GLib  # type: ignore[import]

NAME = "org.cgjob.Runner1"
PATH = "/org/cgjob/Runner1"
MANAGER = f"{NAME}.Manager"
BUSES = {"--user": Gio.BusType.SESSION, "--system": Gio.BusType.SYSTEM}
# After one of these, the same call is worth sending again.
PASSING_ERRORS = {
    "org.freedesktop.DBus.Error.NameHasNoOwner",
    "org.freedesktop.DBus.Error.NoReply",
    "org.freedesktop.DBus.Error.ServiceUnknown",
    f"{NAME}.Error.Unavailable",
}


class Follower:
    def __init__(self, bus: Gio.DBusConnection, key: str, argv: list[str]) -> None:
        self.bus = bus
        self.argv = argv
        self.options = {"key": GLib.Variant("s", key), "cwd": GLib.Variant("s", os.getcwd())}
        self.cursor: Optional[int] = None
        self.job: Optional[int] = None

    def call(self, method: str, signature: str, *arguments: object) -> Any:
        request = GLib.Variant(f"({signature})", arguments)
        flags = Gio.DBusCallFlags.NO_AUTO_START
        return self.bus.call_sync(NAME, PATH, MANAGER, method, request, None, flags, -1, None).unpack()

    def catch_up(self) -> Optional[str]:
        """Prints the new events, and returns the job's result once it has one. Safe to repeat."""
        if self.cursor is None:
            _jobs, _totals, self.cursor = self.call("Overview", "u", 1)
        if self.job is None:
            # If the reply is lost, the key keeps the next try from making a second job.
            (self.job,) = self.call("Submit", "asa{sv}", self.argv, self.options)
        # Read before the events, so that a finished job's last one is among them.
        record: dict[str, str] = self.call("Get", "t", self.job)[0]
        while events := self.call("GetEvents", "tu", self.cursor, 1000)[0]:
            for self.cursor, _time, job, _attempt, kind, _state, result, text in events:
                if job == self.job:
                    print(f"{self.cursor} job {job} {kind} {result}{text}".rstrip(), flush=True)
        return record["result"] if record["state"] == "finished" else None


def report_absence(_bus: Gio.DBusConnection, _name: str) -> None:
    print("waiting for the runner", file=sys.stderr)


def follow(bus: Gio.DBusConnection, key: str, argv: list[str]) -> str:
    # Signals only wake the loop. The events are read by number, so none is lost with a signal.
    bus.signal_subscribe(NAME, MANAGER, "Events", PATH, None, Gio.DBusSignalFlags.NONE, lambda *_: None)
    Gio.bus_watch_name_on_connection(bus, NAME, Gio.BusNameWatcherFlags.NONE, lambda *_: None, report_absence)
    follower = Follower(bus, key, argv)
    while True:
        try:
            if result := follower.catch_up():
                return result
        except GLib.Error as error:
            if Gio.DBusError.get_remote_error(error) not in PASSING_ERRORS:
                sys.exit(error.message)
            GLib.timeout_add(500, lambda: GLib.SOURCE_REMOVE)
        GLib.MainContext.default().iteration(may_block=True)


if __name__ == "__main__":
    if len(sys.argv) < 4 or sys.argv[1] not in BUSES:
        sys.exit(__doc__)
    outcome = follow(Gio.bus_get_sync(BUSES[sys.argv[1]]), sys.argv[2], sys.argv[3:])
    sys.exit(0 if outcome == "success" else f"the job's result is {outcome}")
