// Each limit is tried from both sides. At these sizes a cost that is not linear overruns the caps.
#include <sys/resource.h>

#include <list>

#include "support/sanitized.hpp"
#include "system/raw_call.hpp"
#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

constexpr std::size_t kMiB = 1 << 20;

// Lets root have more connections than the system bus usually allows.
class RoomyBus {
public:
    RoomyBus() {
        write_file(config_, R"(<busconfig><limit name="max_connections_per_user">9000</limit>)"
                            R"(<limit name="max_completed_connections">9000</limit></busconfig>)");
        output_of({{"systemctl", "reload", "dbus.service"}});
        const std::string pid =
            output_of({{"systemctl", "show", "--value", "--property=MainPID", "dbus.service"}});
        output_of(
            {.argv = {"prlimit", "--nofile=9000:", "--pid", lines_of(pid).at(0)}, .user = "messagebus"});
        getrlimit(RLIMIT_NOFILE, &files_);
        const rlimit raised{files_.rlim_max, files_.rlim_max};
        setrlimit(RLIMIT_NOFILE, &raised);
    }
    RoomyBus(const RoomyBus&) = delete;
    RoomyBus& operator=(const RoomyBus&) = delete;
    ~RoomyBus() {
        setrlimit(RLIMIT_NOFILE, &files_);
        fs::remove(config_);
        run({{"systemctl", "reload", "dbus.service"}});
    }

private:
    fs::path config_ = "/etc/dbus-1/system.d/roomy.conf";
    rlimit files_{};
};

class CapacityTest : public RunnerTest {
protected:
    // With no slots, what is accepted stays queued.
    void SetUp() override {
        drop_in("cgjob.service", sanitized() ? "[Service]\nEnvironment=ASAN_OPTIONS=hard_rss_limit_mb=3000\n"
                                               "WatchdogSec=0"
                                             : "[Service]\nLimitAS=1G");
        start(0);
        daemon_ = daemon_pid();
    }

    void TearDown() override {
        EXPECT_EQ(daemon_pid(), daemon_);
        fs::remove(inputs_);
        RunnerTest::TearDown();
    }

    std::uint64_t queued() const {
        Bus bus = connect();
        return job_total(bus, "queued");
    }

    void expect_over_limit(const std::string& method, const std::vector<Argument>& arguments) const {
        const auto before = queued();
        const Stopwatch stopwatch;
        const Reply reply = raw_call(method, arguments);
        EXPECT_EQ(reply.error, "LimitExceeded") << method << ": " << reply.message;
        EXPECT_LT(stopwatch.elapsed(), 2 * patience());
        EXPECT_EQ(queued(), before);
    }

    static void expect_taken(const std::string& method, const std::vector<Argument>& arguments) {
        const Reply reply = raw_call(method, arguments);
        EXPECT_EQ(reply.error, "") << method << ": " << reply.message;
    }

    static std::vector<Argument> job_with(const Json& entry) {
        return {{"as", Json::array({"true"})}, {"a{sv}", Json::array({entry})}};
    }

    // Of inputs that are all NULs, and so empty.
    std::vector<Argument> map_of(std::size_t count, const std::string& argument = "") const {
        write_file(inputs_, "");
        fs::resize_file(inputs_, count);
        return {{"aay", Json::array({"true", argument})}, {"h", inputs_.string()}, {"a{sv}", Json::array()}};
    }

    static Words numbered(int count, const std::string& before, const std::string& after = "") {
        Words words;
        for (int number = 0; number < count; ++number)
            words.push_back(fmt::format("{}{}{}", before, number, after));
        return words;
    }

    fs::path inputs_ = "/dev/shm/many-inputs";
    pid_t daemon_ = 0;
};

CGJOB_SUITE_OF(Capacity, CapacityTest, Instance::system);

TEST_P(Capacity, OfACommand) {
    const auto job = [](const Words& words) -> std::vector<Argument> {
        return {{"as", words}, {"a{sv}", Json::array()}};
    };
    expect_over_limit("Submit", job({"true", std::string(6 * kMiB, 'x')}));
    expect_over_limit("Submit", job({"true", std::string(30 * kMiB, 'x')}));
    expect_taken("Submit", job(Words(6 * kMiB / 32, std::string(31, 'x'))));
    expect_over_limit("Submit", job(Words{"true"} + Words(1'000'000, "")));
    expect_taken("Submit", job(Words{"true"} + Words(999'999, "")));
    EXPECT_EQ(show(2).at("argv").size(), 1'000'000);
}

TEST_P(Capacity, OfAJobsOptions) {
    for (const char* key : {"env", "environment"}) {
        expect_over_limit("Submit", job_with(option_entry(key, "s", "A=" + std::string(6 * kMiB, 'x'))));
    }
    const Json variables = option_entry("env", "as", numbered(100'000, "V", "=" + std::string(48, 'x')));
    expect_taken("Submit", job_with(variables));
    // A job must not grow past the limit by steps.
    expect_over_limit("Edit", {{"t", 1}, {"a{sv}", Json::array({variables})}});
}

TEST_P(Capacity, OfListsInOptionsAndSelectors) {
    expect_taken("Submit", job_with(option_entry("name", "s", "first")));
    expect_taken("Submit", job_with(option_entry("after-ok", "as", Words(100'000, "1"))));
    expect_taken("HoldJobs", {{"a{sv}", Json::array({option_entry("ids", "as", Words(100'000, "1"))})}});
    expect_over_limit("Submit", job_with(option_entry("resource", "as", numbered(300'000, "r"))));
    expect_over_limit("Submit", job_with(option_entry("env", "as", Words(1'000'001, "A="))));
}

TEST_P(Capacity, OfNamesAndKeys) {
    for (const char* key : {"name", "key", "singleton"}) {
        expect_over_limit("Submit", job_with(option_entry(key, "s", std::string(4097, 'x'))));
        expect_taken("Submit", job_with(option_entry(key, "s", std::string(4096, 'x'))));
    }
}

TEST_P(Capacity, OfABatch) {
    expect_over_limit("SubmitMap", map_of(10'000'001));
    expect_over_limit("SubmitMap", map_of(256 * kMiB + 1));
    expect_over_limit("SubmitMap", map_of(std::size_t{1} << 40));
    expect_over_limit("SubmitMap", map_of(2049, std::string(kMiB, 'x')));
    EXPECT_LT(bytes_under(state_folder()), 64 * kMiB);

    const int count = std::min(scaled(500'000), 10'000'000);
    expect_taken("SubmitMap", map_of(count));
    EXPECT_EQ(queued(), count);
}

TEST_P(Capacity, OfACommandHoldsBeforeItIsExpanded) {
    std::string placeholders;
    for (int count = 0; count < 10'000; ++count) placeholders += "{}";
    const auto map = map_of(0, placeholders);
    write_file(inputs_, std::string(kMiB, 'x'));
    expect_over_limit("SubmitMap", map);
}

TEST_P(Capacity, OfAGraph) {
    std::vector<Argument> graph = {{"a(saaya{sv})", Json::array()}, {"a{sv}", Json::array()}, {"b", 0}};
    Json& jobs = graph.front().value;
    // A chain, given last link first.
    for (int number = 100'000; number >= 0; --number) {
        const Json after = option_entry("after-ok", "s", number > 0 ? "name:" + str(number - 1) : "none");
        jobs.push_back(Json::array({str(number), Json::array({"true"}), Json::array({after})}));
    }
    expect_over_limit("SubmitGraph", graph);
    const int count = std::min(scaled(20'000), 100'000);
    jobs.erase(jobs.begin(), jobs.end() - count);
    expect_taken("SubmitGraph", graph);
    EXPECT_EQ(queued(), count);
}

TEST_P(Capacity, OfAGraphCountsTheCommonOptionsForEachJob) {
    Json jobs = Json::array();
    for (const auto& name : numbered(2000, "job"))
        jobs.push_back(Json::array({name, Json::array({"true"}), Json::array()}));
    const Json large = option_entry("env", "s", "A=" + std::string(5 * kMiB, 'x'));
    expect_over_limit("SubmitGraph", {{"a(saaya{sv})", jobs}, {"a{sv}", Json::array({large})}, {"b", 0}});
}

TEST_P(Capacity, OfARetryOfASingletonsBatchAfterAnEarlierRun) {
    for (int run = 0; run < 2; ++run) {
        must({"map", "--detach", "--singleton", "nightly", "--", "true"}, numbered_lines(40'000));
        must({"cancel", "--all"});
    }
    must({"retry", "--batch", "2"});
    must({"retry", "--batch", "1"});
    EXPECT_EQ(queued(), 40'000);
}

TEST_P(Capacity, OfQueues) {
    const auto tables = [](int count) {
        return fmt::format("{}", fmt::join(numbered(count, "[queues.q", "]"), "\n"));
    };
    configure(0, tables(998));
    must({"reload"});
    expect_taken("SetQueue", {{"s", "last"}, {"a{sv}", Json::array()}});
    expect_over_limit("SetQueue", {{"s", "extra"}, {"a{sv}", Json::array()}});
    expect_taken("SetQueue", {{"s", "last"}, {"a{sv}", Json::array({option_entry("slots", "u", 2)})}});
    configure(0, tables(1001));
    EXPECT_TRUE(refused(cgjob({"reload"}), "queues"));
    EXPECT_EQ(connect().call("ListQueues").at(0).size(), 1000);
}

TEST_P(Capacity, OfWatchers) {
    const RoomyBus roomy;
    submit("true");
    std::list<Bus> watchers;
    const auto watch = [](Bus& bus) { return bus.call("Watch", "a{sv}", 0).error; };
    while (watchers.size() < 4096) ASSERT_EQ(watch(watchers.emplace_back(connect())), "") << watchers.size();
    Bus extra = connect();
    EXPECT_EQ(watch(extra), "LimitExceeded");
    EXPECT_EQ(extra.call("Submit", "asa{sv}", 1, "true", 1, "watch", "b", 1).error, "LimitExceeded");
    EXPECT_EQ(queued(), 1);
    EXPECT_EQ(watch(watchers.front()), "");
    watchers.pop_back();
    EXPECT_TRUE(eventually([&] { return watch(extra).empty(); }));
}

TEST_P(Capacity, OfPassedInputs) {
    const auto job = job_with(option_entry("stdin-fd", "h", "/dev/null"));
    for (int count = 0; count < 1000; ++count) ASSERT_EQ(raw_call("Submit", job).error, "") << count;
    expect_over_limit("Submit", job);
    must({"cancel", "1"});
    EXPECT_TRUE(eventually([&] { return raw_call("Submit", job).error.empty(); }));
}

TEST_P(Capacity, OfFiles) {
    const auto padded = [](const std::string& text, std::size_t size) {
        return text + "\n#" + std::string(size - text.size() - 3, 'x') + '\n';
    };
    const std::string jobs = "[jobs.a]\ncommand = [\"true\"]";
    const std::string config = "[queues.default]\nslots = 0";
    write_file(marker("jobs.toml"), padded(jobs, 16 * kMiB + 1));
    write_file(config_file(), padded(config, 16 * kMiB + 1));
    EXPECT_TRUE(refused(cgjob({"apply", "jobs.toml"}), "jobs.toml"));
    EXPECT_TRUE(refused(cgjob({"reload"}), "config.toml"));
    const std::string cap =
        sanitized() ? "export ASAN_OPTIONS=hard_rss_limit_mb=2000; " : "ulimit -v 1500000; ";
    for (const char* endless : {"cgjob apply /dev/zero", "cgjob map -0 -- true </dev/zero"}) {
        const Outcome outcome = shell(cap + endless);
        EXPECT_TRUE(refused(outcome)) << endless;
        EXPECT_THAT(outcome.err, Not(HasSubstr("alloc")));
    }

    write_file(marker("jobs.toml"), padded(jobs, 16 * kMiB));
    write_file(config_file(), padded(config, 16 * kMiB));
    EXPECT_TRUE(exited(shell("cgjob apply jobs.toml && cgjob reload", 3 * patience()), 0));
    EXPECT_EQ(queued(), 1);
}

CGJOB_SUITE_OF(LargeMap, CapacityTest, Instance::system);

TEST_P(LargeMap, BeyondOneBusMessageIsStoredWholeOrNotAtAll) {
    const std::string padding(10'000, 'x');
    const std::string inputs = fmt::format("{}\n", fmt::join(numbered(4000, padding), "\n"));
    ASSERT_GT(inputs.size(), 32 * kMiB);
    const Words map = {"map", "--detach", "--", "echo"};
    EXPECT_TRUE(refused(cgjob(map, inputs + std::string(7 * kMiB, 'x')), "command"));
    EXPECT_EQ(queued(), 0);

    EXPECT_TRUE(must(map, inputs) == numbered_lines(4000));
    EXPECT_TRUE(show(4000).at("argv") == Json::array({"echo", padding + "3999"}));
}

TEST_P(LargeMap, WhoseClientDiesWhileReadingLeavesNothing) {
    const Outcome outcome = shell(
        "mkfifo inputs; cgjob map --detach -- true <inputs & "
        "{ yes an-input | head -c 40M; kill -KILL $!; } >inputs; wait $!");
    EXPECT_TRUE(exited(outcome, 128 + SIGKILL));
    EXPECT_EQ(submit("true"), 1);
}

TEST_P(LargeMap, ThatIsCutOffWhileBeingStoredLeavesNothing) {
    const auto before = bytes_under(state_folder());
    Process client = cgjob_in_background({"map", "--detach", "--", "true", std::string(1000, 'x')},
                                         numbered_lines(500'000));
    await(
        "a part of the batch to be on disk", [&] { return bytes_under(state_folder()) > before + 4 * kMiB; },
        3 * patience());
    client.signal(SIGKILL);
    crash_daemon();
    daemon_ = daemon_pid();
    EXPECT_EQ(queued(), 0);
    EXPECT_THAT(all_jobs(), IsEmpty());
    EXPECT_TRUE(eventually([&] { return bytes_under(state_folder()) < before + kMiB; }));
}

}  // namespace
}  // namespace cgjob::test
