#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>

#include "cgjob/core/output_format.hpp"
#include "cgjob/keeper/host.hpp"
#include "cgjob/keeper/output_file.hpp"

namespace cgjob::keeper {

// Takes an attempt's stdout and stderr from their pipes to the disk, in bounded memory: when the disk is
// behind or full it stops reading, and the job's writes wait.
class Output {
public:
    struct Kept {
        std::string inline_frames;
        bool in_file = false;
        std::string failure;
    };

    // `on_held` is told when a full disk begins and ends to keep the job waiting.
    Output(Host& host, const Launch& launch, std::function<void(bool)> on_held);

    // The ends that the job writes its stdout and stderr to.
    std::array<sys::Fd, 2> open_pipes();

    // Takes what is in them, once no process is left.
    void close_pipes();

    // Once no process is left. `done` gets the output when it is as safe as a result needs it to be.
    void close(std::function<void(Kept)> done);
    // There is a file that the result will not refer to.
    [[nodiscard]] bool leaves_spare_file() const { return has_file_ && total_ <= largest_inline_output; }

private:
    struct Tap {
        Stream stream;
        sys::Fd pipe;
        std::optional<sys::IoWatch> watch;
        bool enlarged = false;
    };

    std::size_t read(Tap& tap);
    void on_readable(Tap& tap);
    void write();
    void on_written(int error);
    void throttle();
    [[nodiscard]] std::uint64_t space_to_leave() const;
    void count_file();
    void conclude(Kept kept);

    Host& host_;
    AttemptId id_;
    std::optional<std::uint64_t> limit_;
    Account* account_;  // if its user has a quota
    std::uint64_t counted_ = 0;
    std::function<void(bool)> on_held_;
    std::function<void(Kept)> on_closed_;
    std::array<Tap, 2> taps_{{{Stream::out}, {Stream::err}}};

    OutputFile file_;
    sys::Timer write_timer_;
    std::string pending_;  // read, and not yet given to a worker
    std::string writing_;  // a worker's, or waiting for space
    std::string whole_;    // all of it, while it is small enough to go with the result
    std::uint64_t total_ = 0;
    bool has_file_ = false;
    bool worker_busy_ = false;
    bool short_of_space_ = false;
    bool durable_ = false;
    std::string failure_;
};

}  // namespace cgjob::keeper
