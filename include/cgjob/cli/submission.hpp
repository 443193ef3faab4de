#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {

extern const TableFlags job_flags;

struct Batch {
    std::uint64_t number = 0;
    IdRange ids;
};

// A command with its options and all that it inherits from this process. However often it is sent, it is
// stored once.
class Submission {
public:
    // Throws what is wrong with the command.
    explicit Submission(const Invocation& invocation);

    // The new jobs are watched from their first moment.
    void watch() { watch_ = true; }

    JobId send(Client& client, const sys::Fd& input = {}) const;
    // A job for each of the NUL-terminated inputs, of which there is at least one.
    Batch send_map(Client& client, const sys::Fd& inputs) const;

private:
    void write_options(sys::Message& request, const sys::Fd& input) const;

    std::vector<sys::Bytes> command_;
    OptionTexts options_;
    std::string token_;
    bool watch_ = false;
};

}  // namespace cgjob::cli
