// What is said to Slurm, and what its answers and the spool's are taken to mean.
#include <gmock/gmock.h>

#include "cgjob/config/config.hpp"
#include "cgjob/slurm/commands.hpp"
#include "cgjob/slurm/outcome.hpp"
#include "core/refusals.hpp"

namespace cgjob::slurm::words_test {

using cgjob::test::is_error;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Expected<config::Config> queue_with(const std::string& settings) {
    return config::parse_config("[queues.hpc]\n" + settings, "my.toml");
}

const std::string on_slurm = "executor = 'slurm'\nspool = '/shared'\n";

TEST(ClusterSettings, HaveDefaultsThatASiteAccepts) {
    const QueueSettings queue = must(resolve_queues(must(queue_with(on_slurm)).queues, {}, 2)).at("hpc");
    EXPECT_EQ(queue.slots, 100);
    EXPECT_EQ(queue.cluster.poll_interval, 30s);
}

TEST(ClusterSettings, ThatCannotWorkAreRefusedByName) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"executor = 'slurm'", "needs a spool"},
        {"executor = 'pbs'", "local, slurm"},
        {"partition = 'long'", "partition: is for a queue whose executor"},
        {"executor = 'slurm'\nspool = 'shared'", "full path"},
        {"executor = 'slurm'\nspool = '/a%j'", "pattern"},
        {on_slurm + "poll-interval = 0", "poll-interval"},
        {on_slurm + "tasks = 4", "tasks"},
        {on_slurm + "sbatch-args = ['--requeue']", "--requeue cannot be given"},
        {on_slurm + "sbatch-args = ['--arr=1-9']", "--array cannot be given"},
        {on_slurm + "sbatch-args = ['--qos', 'long']", "--qos=long"},
        {on_slurm + "sbatch-args = ['-W']", "long option"},
        {on_slurm + "sbatch-args = ['--']", "long option"}};
    for (const auto& [settings, words] : cases)
        EXPECT_TRUE(is_error(queue_with(settings), Errc::invalid_config, words)) << settings;
    EXPECT_TRUE(queue_with(on_slurm + "sbatch-args = ['--exclusive', '--wait-all-nodes=1', '--time=5']"));
}

TEST(Sbatch, IsAskedForNoLessThanTheJobWants) {
    const OptionTexts texts = {
        {"memory", {"1025K"}}, {"cpu-quota", {"10%"}}, {"timeout", {"1s"}}, {"resource", {"gpu=2"}}};
    EXPECT_THAT(
        sbatch_arguments({.sbatch_arguments = {"--mem=9G"}}, must(resolve_options(job_options(), texts))),
        ElementsAre("--mem=9G", "--mem=2M", "--cpus-per-task=1", "--time=1", "--gres=gpu:2"));
}

TEST(Sbatch, IsAskedForTimeForAGraceThatIsLongerThanSlurms) {
    for (const auto& [grace, time] : {std::pair{"30s", "--time=120"}, {"10min", "--time=130"}}) {
        const OptionTexts texts = {{"timeout", {"2h"}}, {"grace", {grace}}};
        EXPECT_THAT(sbatch_arguments({}, must(resolve_options(job_options(), texts))), ElementsAre(time));
    }
}

TEST(Sbatch, GetsOnlyTheIndicesThatAreLeft) {
    const JobArray array{.token = "t", .attempts = {{0, {}}, {2, {}}, {3, {}}, {4, {}}, {9, {}}}};
    EXPECT_THAT(submit_command(array).argv, Contains("--array=0,2-4,9"));
}

TEST(Sbatch, HasItsIdReadFromItsLastLine) {
    EXPECT_EQ(parse_submitted("12\n"), 12);
    EXPECT_EQ(parse_submitted("charged 3 hours\n12;north\n"), 12);
    EXPECT_EQ(parse_submitted("Submitted batch job 12\n"), std::nullopt);
    EXPECT_EQ(parse_submitted(""), std::nullopt);
}

TEST(Squeue, IsTakenWholeOrNotAtAll) {
    const auto rows =
        parse_listing("7|3|PENDING||t|ReqNodeNotAvail, a|b\n8|N/A|COMPLETING|n[1-2]|t|None\n").value();
    EXPECT_EQ(rows.at(0).job_id(), "7_3");
    EXPECT_EQ(rows.at(0).reason, "ReqNodeNotAvail, a|b");
    EXPECT_EQ(rows.at(1).job_id(), "8");
    EXPECT_FALSE(rows.at(1).is_over());
    EXPECT_FALSE(Row{.state = "A_STATE_OF_TOMORROW"}.is_over());
    EXPECT_EQ(parse_listing("JOBID PARTITION NAME\n7|3|PENDING||t|None\n"), std::nullopt);
    EXPECT_EQ(parse_listing("7|3-9|PENDING||t|None\n"), std::nullopt);
}

Verdict verdict_on(const Sighting& sighting, const std::string& state) {
    return judge(ending_from({sighting, state}, WallTime(1h)));
}

TEST(ClusterEnding, IsSlurmsWhereThatCutTheJobShort) {
    Sighting exited{.news = {.ending = Ending{.exit_code = 0}, .in_doubt = true}};
    EXPECT_EQ(verdict_on(exited, "COMPLETED").result, Result::success);
    EXPECT_EQ(verdict_on(exited, "").result, Result::success);
    EXPECT_EQ(verdict_on(exited, "TIMEOUT").result, Result::timeout);
    EXPECT_EQ(verdict_on(exited, "OUT_OF_MEMORY").result, Result::oom);
    for (const char* state : {"CANCELLED", "PREEMPTED", "NODE_FAIL"})
        EXPECT_EQ(verdict_on(exited, state).result, Result::interrupted) << state;
    exited.log =
        "slurmstepd: error: *** JOB 5 ON n1 CANCELLED AT 2027-01-02T13:07:03 DUE TO TIME LIMIT ***\n";
    EXPECT_EQ(verdict_on(exited, "").result, Result::timeout);
}

TEST(ClusterEnding, IsNeverASuccessOnSlurmsWordAlone) {
    EXPECT_EQ(verdict_on({}, "COMPLETED").result, Result::interrupted);
    EXPECT_THAT(verdict_on({.missing = true}, "COMPLETED").detail, HasSubstr("spool is gone"));
    EXPECT_EQ(verdict_on({.sealed = true}, "FAILED").result, Result::spawn_failed);
}

TEST(ClusterEnding, TakesNothingAbsurdFromTheSpool) {
    const Ending forged{.signal = 9999,
                        .spawn_failure = std::string(1 << 20, 'x'),
                        .started_at = WallTime::min(),
                        .emptied_at = WallTime::max()};
    const Ending ending = ending_from({{.news = {.ending = forged}}}, WallTime(1h));
    EXPECT_EQ(ending.signal, std::nullopt);
    EXPECT_EQ(ending.spawn_failure.size(), 1000);
    EXPECT_EQ(ending.started_at, WallTime());
    EXPECT_EQ(ending.emptied_at, WallTime(1h));
    EXPECT_THROW(decode_answer(encode(Answer{.sightings = std::vector<Sighting>(most_looked_at + 1)})),
                 Failure);
}

}  // namespace cgjob::slurm::words_test
