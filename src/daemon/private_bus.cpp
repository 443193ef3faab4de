#include "cgjob/daemon/private_bus.hpp"

#include "cgjob/daemon/spawn.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/instance.hpp"

namespace cgjob::daemon {

pid_t start_private_bus(const std::string& folder) {
    // The path is relative, as an address holds only about a hundred bytes.
    const sys::Fd config = sys::memory_file(fmt::format(R"(<busconfig>
 <listen>unix:path={}</listen>
 <auth>EXTERNAL</auth>
 <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
 <limit name="max_completed_connections">100000</limit>
 <limit name="max_connections_per_user">100000</limit>
 <limit name="max_incomplete_connections">10000</limit>
 <limit name="max_replies_per_connection">50000</limit>
 <limit name="max_outgoing_unix_fds">1024</limit>
 <limit name="max_incoming_unix_fds">1024</limit>
</busconfig>)",
                                                        sys::bus_socket_name));
    try {
        return spawn({.argv = {"dbus-daemon", "--nofork", "--nosyslog", "--config-file=/proc/self/fd/3"},
                      .folder = folder,
                      .passed_fd = config.get()});
    } catch (const Failure& failure) {
        fail(Errc::unavailable, "{}; a standalone runner needs the program dbus-daemon", failure.what());
    }
}

}  // namespace cgjob::daemon
