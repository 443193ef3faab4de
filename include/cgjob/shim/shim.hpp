#pragma once

#include <list>
#include <optional>

#include "cgjob/keeper/child.hpp"
#include "cgjob/shim/recorder.hpp"

namespace cgjob::shim {

// What the keeper is to a local job, for one attempt on a node: its parent and subreaper, with its timeout,
// its stop sequence and its output. It takes its orders from the spool, and leaves its news there.
class Shim {
public:
    // The attempt must be claimed.
    Shim(const slurm::Folder& folder, std::uint32_t index);

    // Until no process is left and the ending is in the spool.
    Ending run();

private:
    void watch_signals();
    void read_orders();
    void spawn();
    void reap();
    void advance();
    void note_stop_began();
    void tell_so_far();
    void conclude();

    const slurm::Folder& folder_;
    std::uint32_t index_;
    off_t spec_offset_ = 0;
    sys::EventLoop loop_;
    std::list<sys::SignalWatch> signal_watches_;
    sys::Timer deadline_timer_;
    sys::Timer orders_timer_;
    Recorder recorder_;
    Launch launch_;
    std::optional<Supervision> supervision_;
    std::optional<keeper::Child> main_;  // until it is reaped
    bool has_processes_ = false;
    bool told_to_stop_ = false;
    Ending ending_;
    slurm::News news_;
};

}  // namespace cgjob::shim
