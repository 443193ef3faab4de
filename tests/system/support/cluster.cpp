#include "system/support/cluster.hpp"

namespace cgjob::test {
namespace {

const fs::path kWrappers = "/usr/local/bin";
const Words kClients = {"sbatch", "scancel", "scontrol", "squeue"};
const Words kClusterUnits = {"slurmd-n1", "slurmd-n2", "slurmctld", "munge"};

constexpr const char* kWrapper = R"sh(#!/bin/sh
name=${0##*/} work=/srv/test/work
gate() {
    [ -e $work/hold-$1 ] && : >$work/at-$1
    while [ -e $work/hold-$1 ]; do sleep 0.05; done
}
echo "$USER $name $*" >>$work/calls
gate before-$name
/usr/bin/$name "$@"
status=$?
gate after-$name
exit $status
)sh";

bool cluster_is_up = false;

}  // namespace

ClusterTest::ClusterTest() {
    if (!on_cluster()) return;
    if (!cluster_is_up) {
        output_of({.argv = {CGJOB_SOURCE_DIR "/tests/cluster", "start", CGJOB_BINARY_DIR},
                   .env = {{"TESTBED_MODE", emulated() ? "vm" : "namespaces"}}},
                  150s);
    }
    cluster_is_up = true;
    fs::create_directories(spool());
    fs::permissions(spool(), fs::perms::all | fs::perms::sticky_bit);
    share_marker("calls");
    for (const auto& client : kClients) {
        write_file(kWrappers / client, kWrapper);
        fs::permissions(kWrappers / client, static_cast<fs::perms>(0755));
    }
}

void ClusterTest::TearDown() {
    if (HasFailure() && on_cluster())
        fmt::print("--- calls of Slurm's clients\n{:.6000}", read_marker("calls"));
    RunnerTest::TearDown();
    if (!on_cluster()) return;
    for (const auto& client : kClients) fs::remove(kWrappers / client);
    cluster_units(Words{"start"} + kClusterUnits);
    if (slurm({"squeue", "--noheader"}).empty()) return;
    for (const char* partition : {"main", "closed"}) slurm({"scancel", "--partition", partition});
    await("the cluster to be idle", [] { return slurm({"squeue", "--noheader"}).empty(); });
}

// Its daemons would disturb the tests that measure.
void ClusterTest::TearDownTestSuite() {
    if (std::exchange(cluster_is_up, false)) cluster_units(Words{"stop"} + kClusterUnits);
}

bool ClusterTest::on_cluster() {
    const std::string suite = ::testing::UnitTest::GetInstance()->current_test_info()->test_suite_name();
    return !suite.starts_with("Local/");
}

fs::path ClusterTest::spool() {
    return work_folder().parent_path() / "spool";
}

std::string ClusterTest::work_queue(const std::string& settings, const fs::path& folder) {
    if (!on_cluster()) return "[queues.work]\nslots = 4\n" + settings;
    // The emulated machine needs most of a second to run squeue.
    return fmt::format("[queues.work]\nexecutor = \"slurm\"\nspool = \"{}\"\npoll-interval = \"{}\"\n{}",
                       folder.string(), emulated() ? "3s" : "300ms", settings);
}

Id ClusterTest::submit(const std::string& script, const Words& options) const {
    return RunnerTest::submit(script, Words{"--queue", "work"} + options);
}

Id ClusterTest::submit_running(const std::string& script, const Words& options) const {
    const Id id = submit(script, options);
    in_state(id, "running");
    return id;
}

Id ClusterTest::submit_ready(const std::string& script, const Words& options) const {
    fs::remove(marker("ready"));
    const Id id = submit_running(script, options);
    await_marker("ready");
    return id;
}

Id ClusterTest::submit_batch(int count, const std::string& script, const Words& options) const {
    return std::stoull(
        must(Words{"map", "--detach", "--queue", "work"} + options + Words{"--", "sh", "-c", script, "{}"},
             numbered_lines(count)));
}

Outcome ClusterTest::run_job(const Words& options, const Words& argv) const {
    const Words run_it = Words{"cgjob", "run", "--queue", "work"} + options + Words{"--"} + argv;
    return run(command(Words{"sh", "-c", "exec \"$@\" </dev/null", "sh"} + run_it));
}

std::string ClusterTest::await_field(Id id, const std::string& field) const {
    Json value;
    await("the job to have a " + field, [&] { return !(value = show(id).at(field)).is_null(); });
    return value;
}

Words ClusterTest::calls_of(const std::string& program) {
    Words calls = lines_of(read_marker("calls"));
    std::erase_if(
        calls, [&](const std::string& call) { return call.find(' ' + program + ' ') == std::string::npos; });
    return calls;
}

void ClusterTest::hold_up(const std::string& step) {
    write_file(marker("hold-" + step), "");
}

void ClusterTest::await_held_up(const std::string& step) {
    await_marker("at-" + step);
}

void ClusterTest::let_pass(const std::string& step) {
    fs::remove(marker("hold-" + step));
    fs::remove(marker("at-" + step));
}

std::string ClusterTest::slurm(const Words& argv) {
    return output_of({.argv = argv, .env = {{"PATH", "/usr/bin"}}});
}

std::string ClusterTest::slurm_field(const std::string& slurm_id, const std::string& format) {
    return lines_of(slurm({"squeue", "--noheader", "--jobs", slurm_id, "--format", format})).at(0);
}

void ClusterTest::await_tidy() {
    await("the spool to be empty", [] { return fs::is_empty(spool()); });
    await("Slurm to have no job", [] { return slurm({"squeue", "--noheader"}).empty(); });
}

}  // namespace cgjob::test
