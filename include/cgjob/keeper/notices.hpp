#pragma once

#include <string>

#include "cgjob/core/notice_pacer.hpp"
#include "cgjob/keeper/host.hpp"
#include "cgjob/sys/notify_socket.hpp"

namespace cgjob::keeper {

// One attempt's NOTIFY_SOCKET.
class Notices {
public:
    Notices(Host& host, AttemptId id, std::string cgroup, uid_t user);

    // Sets the variable in a packed environment.
    void name_in(std::string& environment) const;

    void repeat_report() const { host_.tell(pacer_.said()); }
    // Once no process is left: tells what was still waiting, and returns all that was said.
    report::Notice conclude();

private:
    [[nodiscard]] bool may_speak(const ucred& sender) const;
    void tell();

    Host& host_;
    std::string cgroup_;
    uid_t user_;
    NoticePacer pacer_;
    sys::Timer timer_;
    sys::NotifySocket socket_;
};

}  // namespace cgjob::keeper
