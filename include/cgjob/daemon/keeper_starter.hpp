#pragma once

#include "cgjob/daemon/connection.hpp"

namespace cgjob::daemon {

// Asks for a keeper; whether one came is seen at its socket.
class KeeperStarter {
public:
    KeeperStarter(sys::Instance instance, int state_directory, Connection& connection)
        : instance_(instance), state_directory_(state_directory), connection_(connection) {}

    void start(bool during_stop);

private:
    void start_unit(bool during_stop);
    void start_process() const;

    sys::Instance instance_;
    int state_directory_;
    Connection& connection_;
    sys::Slot request_;
};

}  // namespace cgjob::daemon
