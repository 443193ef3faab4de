#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/config/job_file.hpp"

namespace cgjob::cli {

extern const TableFlags job_flags;

// From the current folder.
std::string absolute_path(const std::string& path);
// With the paths among them made absolute.
OptionTexts anchored(OptionTexts options);

struct Graph {
    std::optional<std::uint64_t> batch;  // none if no job is new
    std::vector<JobId> ids;              // in the order of the jobs
};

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
    // Without a command, for a graph.
    explicit Submission(OptionTexts options);

    // The new jobs are watched from their first moment.
    void watch() { watch_ = true; }

    [[nodiscard]] bool keyed() const { return options_.contains("key"); }
    // Whether a job that it was answered with is new, and not one that its key has led to.
    [[nodiscard]] bool made(Client& client, JobId id) const;

    JobId send(Client& client, const sys::Fd& input = {});
    // A job for each of the NUL-terminated inputs, of which there is at least one.
    Batch send_map(Client& client, const sys::Fd& inputs);
    Graph send_graph(Client& client, std::span<const config::NamedJob> jobs, bool dry_run);

private:
    void write_options(sys::Message& request, const sys::Fd& input);

    std::vector<sys::Bytes> command_;
    OptionTexts options_;
    std::string token_;
    bool watch_ = false;
    std::optional<WallTime> first_sent_;
};

}  // namespace cgjob::cli
