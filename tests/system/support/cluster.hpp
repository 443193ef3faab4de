// For tests of a queue that runs on the Slurm cluster of tests/cluster.
#pragma once

#include "system/support/users.hpp"

namespace cgjob::test {

// Slurm's clients are wrapped, so that a test can see each call and hold it up. The runner's queue `work`
// runs on the cluster, except in the instantiations that are named Local.
class ClusterTest : public UsersTest {
public:
    static void TearDownTestSuite();

protected:
    ClusterTest();
    void TearDown() override;

    static bool on_cluster();
    static fs::path spool();
    // `settings` are the queue's, and may be followed by more tables.
    static std::string work_queue(const std::string& settings = {}, const fs::path& folder = spool());
    void start(const std::string& settings = {}) { Runner::start(4, work_queue(settings)); }

    // In the queue `work`.
    Id submit(const std::string& script, const Words& options = {}) const;
    Id submit_running(const std::string& script, const Words& options = {}) const;
    // For a job that begins by making the file `ready`.
    Id submit_ready(const std::string& script, const Words& options = {}) const;
    // Returns the first id.
    Id submit_batch(int count, const std::string& script, const Words& options = {}) const;
    Outcome run_job(const Words& options, const Words& argv) const;
    std::string result_of(Id id) const { return finished(id).at("result"); }
    // Waits until the field is not null.
    std::string await_field(Id id, const std::string& field) const;

    // "USER PROGRAM ARGUMENTS" of each call so far.
    static Words calls_of(const std::string& program);
    // A step is "before-" or "after-" and a client's name.
    static void hold_up(const std::string& step);
    static void await_held_up(const std::string& step);
    static void let_pass(const std::string& step);

    // Of the real clients, as root.
    static std::string slurm(const Words& argv);
    static std::string slurm_field(const std::string& slurm_id, const std::string& format);
    static void cluster_units(const Words& arguments) { output_of({Words{"systemctl"} + arguments}); }
    // Until Slurm has no job that is alive, and the spool is empty.
    static void await_tidy();
};

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define CGJOB_CLUSTER_SUITE(Suite) using Suite = SuiteOf<ClusterTest, struct Suite##Tag>
#define CGJOB_RUN_AS(Prefix, Suite, ...)                                    \
    INSTANTIATE_TEST_SUITE_P(Prefix, Suite, ::testing::Values(__VA_ARGS__), \
                             ::testing::PrintToStringParamName())

}  // namespace cgjob::test
