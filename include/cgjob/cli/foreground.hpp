#pragma once

#include <exception>
#include <string_view>

#include "cgjob/cli/frame_reader.hpp"
#include "cgjob/cli/watcher.hpp"

namespace cgjob::cli {

// Makes jobs end as a foreground command would: on an interrupt, or when their output has nowhere to go.
// Interrupts must have been caught since before the submission.
class Foreground {
public:
    // Jobs that are not its `own`, as a key has led to them, are left to go on instead.
    Foreground(Client& client, Watcher& watcher, bool own) : client_(client), watcher_(watcher), own_(own) {}

    // The first interrupt cancels the jobs, and a later one takes away their grace.
    void heed_interrupts();

    void write(Stream stream, std::string_view bytes);
    [[nodiscard]] OutputSink sink();
    // Nothing more will be written.
    [[nodiscard]] bool output_cut() const { return write_failure_ || reader_patience_ <= 0s; }

    // Once the jobs are finished: throws why their output could not be written, or else returns the
    // status to exit with.
    [[nodiscard]] int conclude(int status) const;

private:
    void cancel();

    Client& client_;
    Watcher& watcher_;
    bool own_;
    int interrupts_heeded_ = 0;
    bool cancelled_ = false;
    // After an interrupt, a reader that is slow or stuck holds up the exit no longer than this.
    Duration reader_patience_ = 1s;
    std::exception_ptr write_failure_;
};

}  // namespace cgjob::cli
