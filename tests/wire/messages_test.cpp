#include "cgjob/wire/messages.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "core/refusals.hpp"

namespace cgjob::wire::messages_test {

using namespace std::string_literals;

constexpr AttemptId attempt{max_job_id, 3};
constexpr WallTime noon(1'800'000'000s);

const Ending ending = {.cause = StopCause::timeout,
                       .exit_code = 0,
                       .signal = 9,
                       .spawn_failure = "spawn",
                       .out_of_memory = true,
                       .escalated = true,
                       .leftovers = 300,
                       .leftovers_expected = true,
                       .started_at = WallTime(-1s),
                       .signalled_at = noon,
                       .exited_at = noon + 1s,
                       .emptied_at = noon + 2s,
                       .usage = {.cpu_usec = 0, .memory_peak = UINT64_MAX},
                       .output_failure = "output"};

const Launch launch = {.id = attempt,
                       .argv = "a\0\0\xff\0"s,
                       .environment = "A=1\0"s,
                       .cwd = "/caf\xe9",
                       .umask = 027,
                       .stdin_path = "/in",
                       .stdin_passed = true,
                       .stop_signal = 2,
                       .policy = {.timeout = 1h, .grace = 5s, .leftovers = LeftoverPolicy::wait}};

template <class Message>
Message through(const Message& message) {
    if constexpr (std::is_constructible_v<ToKeeper, Message>) {
        return std::get<Message>(decode_to_keeper(encode(ToKeeper(message))).value());
    } else {
        return std::get<Message>(decode_from_keeper(encode(FromKeeper(message))).value());
    }
}

// Hand-made messages, for contents of under 128 bytes.
std::string block(const std::string& content) {
    return static_cast<char>(content.size()) + content;
}

const std::string attempt_41_2 = block(block("\x29") + "\x02");

TEST(Wire, CarriesALaunchWhole) {
    const Launch got = through(launch);
    const auto fields = [](const Launch& it) {
        return std::tie(it.id, it.argv, it.environment, it.cwd, it.umask, it.stdin_path, it.stdin_passed,
                        it.stop_signal, it.policy.timeout, it.policy.grace, it.policy.leftovers);
    };
    EXPECT_EQ(fields(got), fields(launch));
}

TEST(Wire, CarriesEveryOrder) {
    EXPECT_EQ(through(Hello{7}).protocol, 7U);
    EXPECT_EQ(through(Settings{1ULL << 40}).keep_free, 1ULL << 40);
    EXPECT_EQ(through(HoldInput{attempt.job}).job, attempt.job);
    EXPECT_EQ(through(order::DropInput{attempt.job}).job, attempt.job);
    EXPECT_EQ(through(order::Forget{attempt}).id, attempt);
    const auto offer = through(Offer{{.id = attempt, .queue = "gpu"}, 3});
    EXPECT_TRUE(offer.launch.id == attempt && offer.launch.queue == "gpu" && offer.slots == 3);
    const auto stop = through(order::Stop{attempt, StopCause::cancel, true});
    EXPECT_TRUE(stop.id == attempt && stop.cause == StopCause::cancel && stop.without_grace);
    for (const StopDeadline& deadline : {StopDeadline{}, {MonoTime(0s), {}}, {MonoTime(1s), MonoTime(2s)}}) {
        EXPECT_EQ(through(order::Close{deadline}).deadline, deadline);
    }
}

TEST(Wire, CarriesAGreeting) {
    const std::vector<AttemptId> attempts = {attempt, {JobId{1}, 1}};
    const auto got = through(Welcome{4, "1.2.3", true, {KeeperId{UINT64_MAX}, attempts, {JobId{9}}}});
    EXPECT_TRUE(got.protocol == 4 && got.version == "1.2.3" && got.program_replaced);
    EXPECT_EQ(got.greeting.keeper, KeeperId{UINT64_MAX});
    EXPECT_EQ(got.greeting.attempts, attempts);
    EXPECT_EQ(got.greeting.held_inputs, std::vector{JobId{9}});
}

TEST(Wire, CarriesEveryReport) {
    const auto started = through(report::Started{attempt, noon, 4242, "/jobs/job-1.1"});
    EXPECT_TRUE(started.id == attempt && started.at == noon && started.pid == 4242);
    EXPECT_EQ(started.cgroup, "/jobs/job-1.1");
    const auto signalled = through(report::Signalled{attempt, noon});
    EXPECT_TRUE(signalled.id == attempt && signalled.at == noon);
    EXPECT_EQ(through(report::Taken{attempt}).id, attempt);
    EXPECT_EQ(through(OutputGrew{attempt.job}).job, attempt.job);
    EXPECT_TRUE(std::holds_alternative<DiskLow>(decode_from_keeper(encode(FromKeeper(DiskLow{}))).value()));
    EXPECT_EQ(through(report::Ended{.ending = ending}).ending, ending);
}

RC_GTEST_PROP(Wire, CarriesAnyResultAndOutput,
              (int code, bool known, std::uint64_t id, const std::vector<char>& bytes)) {
    const report::Ended sent{.id = {JobId{id}, 1},
                             .ending = {.exit_code = known ? std::optional(code) : std::nullopt},
                             .inline_output = {bytes.begin(), bytes.end()},
                             .output_in_file = known};
    const auto got = through(sent);
    RC_ASSERT(got.id == sent.id && got.ending == sent.ending && got.inline_output == sent.inline_output &&
              got.output_in_file == known);
}

// A running keeper of an earlier release expects these very bytes.
TEST(Wire, KeepsItsEncoding) {
    EXPECT_EQ(encode(ToKeeper(Hello{300})), "\0"s + block("\xac\x02"));
    EXPECT_EQ(encode(ToKeeper(order::Stop{{JobId{41}, 2}, StopCause::timeout, true})),
              "\x04" + block(attempt_41_2 + "\x02\x01"));
}

TEST(Wire, PassesOverAMessageFromALaterRelease) {
    EXPECT_FALSE(decode_to_keeper("\x70" + block("news")).has_value());
    EXPECT_FALSE(decode_from_keeper("\x70" + block("news")).has_value());
}

TEST(Wire, PassesOverFieldsFromALaterReleaseAtAnyDepth) {
    const std::string longer_id = block(block("\x29\x05") + "\x02" + block("more"));
    const auto stop = std::get<order::Stop>(
        decode_to_keeper("\x04" + block(longer_id + "\x02\x01" + block("more"))).value());
    EXPECT_EQ(stop.id, (AttemptId{JobId{41}, 2}));
    EXPECT_EQ(stop.cause, StopCause::timeout);
    EXPECT_TRUE(stop.without_grace);
}

TEST(Wire, TakesFieldsThatAnEarlierReleaseLacksAtTheirDefaults) {
    const std::string shorter_ending = block("\x01" + block("\x03"));
    const auto ended = std::get<report::Ended>(
        decode_from_keeper("\x03" + block(attempt_41_2 + shorter_ending + block("out"))).value());
    EXPECT_EQ(ended.ending, (Ending{.cause = StopCause::cancel, .exit_code = 3}));
    EXPECT_EQ(ended.inline_output, "out");
    EXPECT_FALSE(ended.output_in_file);
}

TEST(Wire, RefusesAMessageThatIsCutShortAnywhere) {
    const std::string order = encode(ToKeeper(launch));
    for (std::size_t size = 0; size < order.size(); ++size) {
        EXPECT_THROW(decode_to_keeper(order.substr(0, size)), Failure) << size;
    }
    const std::string result = encode(FromKeeper(report::Ended{.id = attempt, .ending = ending}));
    for (std::size_t size = 0; size < result.size(); ++size) {
        EXPECT_THROW(decode_from_keeper(result.substr(0, size)), Failure) << size;
    }
}

TEST(Wire, RefusesEndlessNumbersAndImpossibleSizes) {
    EXPECT_THROW(decode_to_keeper(std::string(20, '\xff')), Failure);
    EXPECT_THROW(decode_to_keeper("\x02" + std::string(9, '\xff') + "\x01"), Failure);
}

RC_GTEST_PROP(Wire, ReadsOrRefusesAnyBytes, (const std::vector<std::uint8_t>& noise)) {
    const auto survives = [](const std::string& bytes) {
        for (const auto& error : {test::thrown_by([&] { decode_to_keeper(bytes); }),
                                  test::thrown_by([&] { decode_from_keeper(bytes); })}) {
            RC_ASSERT((!error || error->message.ends_with("malformed")));
        }
    };
    for (char kind = 0; kind < 8; ++kind) survives(kind + block({noise.begin(), noise.end()}));
    for (const auto& whole :
         {encode(ToKeeper(launch)), encode(FromKeeper(report::Ended{.ending = ending}))}) {
        for (std::size_t at = 0; at < std::min(noise.size(), whole.size()); ++at) {
            survives(std::string(whole).replace(at, 1, 1, static_cast<char>(noise[at])));
        }
    }
}

}  // namespace cgjob::wire::messages_test
