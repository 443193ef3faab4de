#pragma once

#include <array>
#include <optional>
#include <string>

#include "cgjob/core/output_format.hpp"
#include "cgjob/slurm/spool.hpp"
#include "cgjob/sys/event_loop.hpp"

namespace cgjob::shim {

// Takes a job's stdout and stderr from their pipes to the spool. While that is full it stops reading, and the
// job's writes wait.
class Recorder {
public:
    Recorder(sys::EventLoop& loop, slurm::OutputWriter writer);

    // The ends that the job writes its stdout and stderr to.
    std::array<sys::Fd, 2> open_pipes();
    // Once no process is left. False while it waits for room.
    bool finish();
    // Why the output is not whole.
    [[nodiscard]] std::string failure() const;

private:
    struct Tap {
        Stream stream;
        sys::Fd pipe;
        std::optional<sys::IoWatch> watch;
    };

    std::size_t read(Tap& tap);
    void write();
    void publish();

    sys::EventLoop& loop_;
    slurm::OutputWriter writer_;
    std::array<Tap, 2> taps_{{{Stream::out}, {Stream::err}}};
    sys::Timer publish_timer_;
    std::string pending_;
    std::string failure_;
};

}  // namespace cgjob::shim
