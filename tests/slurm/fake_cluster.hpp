#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "cgjob/slurm/protocol.hpp"

namespace cgjob::slurm::test {

// Slurm and a spool, as an agent finds them. Its shims take no claims from each other, so that an attempt
// which the desk lets Slurm start twice also runs twice.
class FakeCluster {
public:
    explicit FakeCluster(std::mt19937& random) : random_(random) {}

    Answer serve(const Request& request);
    // Starts, ends or forgets some jobs.
    void tick();
    [[nodiscard]] bool is_tidy() const;

    bool reachable = true;
    std::map<AttemptId, int> runs;
    int listings = 0;
    // Of held and pending jobs.
    std::size_t submit_limit = SIZE_MAX;
    std::size_t last_array_size = 0;

private:
    enum class State { held, pending, running, completed, cancelled };

    struct Job {
        std::uint64_t array;
        std::optional<std::uint32_t> index;
        std::string token;
        State state = State::held;
    };

    struct Files {
        AttemptId id;
        bool sealed = false;
        bool stop_ordered = false;
        bool discarded = false;
        News news;
    };

    Answer run(const std::vector<std::string>& argv);
    Answer submit(const std::vector<std::string>& argv);
    Answer look(const request::Look& request);
    Files* files_of(const std::string& token, std::uint32_t index);

    std::mt19937& random_;
    std::uint64_t last_id_ = 0;
    std::vector<Job> jobs_;
    std::map<std::string, std::map<std::uint32_t, Files>> folders_;
};

// What each of its jobs prints.
inline const std::string fake_output = "what the job printed";

}  // namespace cgjob::slurm::test
