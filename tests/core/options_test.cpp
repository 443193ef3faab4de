#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <csignal>

#include "cgjob/core/job_options.hpp"
#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/selector.hpp"
#include "core/refusals.hpp"

namespace cgjob::options_test {

using namespace std::string_literals;
using test::is_error;
using Words = std::vector<std::string>;
using Given = std::vector<std::pair<std::string, OptionValue>>;

Expected<JobOptions> options_from(const Given& given) {
    OptionTexts texts;
    for (const auto& [name, value] : given) {
        if (auto added = add_option(job_options(), texts, name, value); !added) {
            return tl::unexpected(added.error());
        }
    }
    return resolve_options(job_options(), texts);
}

TEST(JobOptions, HaveTheDocumentedDefaults) {
    const JobOptions job = must(options_from({}));
    EXPECT_EQ(job.queue, "default");
    EXPECT_EQ(job.umask, 022U);
    EXPECT_EQ(job.timeout, std::nullopt);
    EXPECT_EQ(job.grace, 10s);
    EXPECT_EQ(job.stop_signal, SIGTERM);
    EXPECT_EQ(job.leftovers, LeftoverPolicy::fail);
    EXPECT_FALSE(job.shell || job.clean_env || job.rerunnable || job.rm);
}

TEST(JobOptions, TakeTheirSpellingOrANaturalType) {
    const Given spelled = {
        {"timeout", "90s"s}, {"grace", "500ms"s}, {"umask", "027"s}, {"stop-signal", "INT"s}, {"rm", "yes"s}};
    const Given natural = {
        {"timeout", 90L}, {"grace", 0.5}, {"umask", 027L}, {"stop-signal", 2L}, {"rm", true}};
    for (const Given& given : {spelled, natural}) {
        const JobOptions job = must(options_from(given));
        EXPECT_EQ(job.timeout, Duration(90s));
        EXPECT_EQ(job.grace, 500ms);
        EXPECT_EQ(job.umask, 027U);
        EXPECT_EQ(job.stop_signal, SIGINT);
        EXPECT_TRUE(job.rm);
    }
}

TEST(JobOptions, ReadATimeoutOfZeroOrInfinityAsNone) {
    EXPECT_EQ(must(options_from({{"timeout", "0"s}})).timeout, std::nullopt);
    EXPECT_EQ(must(options_from({{"timeout", "infinity"s}})).timeout, std::nullopt);
}

TEST(JobOptions, GrowIfTheyAreListsAndAreReplacedIfNot) {
    const JobOptions job = must(
        options_from({{"env", "A=1"s}, {"name", "one"s}, {"env", Words{"B=", "C=a=b"}}, {"name", "two"s}}));
    EXPECT_EQ(job.env, (Words{"A=1", "B=", "C=a=b"}));
    EXPECT_EQ(job.name, "two");
}

TEST(JobOptions, RefuseABadValueByNameAndKeepNothingOfIt) {
    const Given bad = {{"timeout", "soon"s},
                       {"timeout", true},
                       {"timeout", -1L},
                       {"name", 5L},
                       {"name", "a\0b"s},
                       {"name", Words{"a"}},
                       {"shell", 1L},
                       {"umask", "888"s},
                       {"umask", 0.5},
                       {"cwd", ""s},
                       {"queue", "a\nb"s},
                       {"env", "=1"s},
                       {"env", Words{"A=1", "B"}},
                       {"leftovers", "ignore"s}};
    for (const auto& [name, value] : bad) {
        OptionTexts texts;
        EXPECT_TRUE(
            is_error(add_option(job_options(), texts, name, value), Errc::invalid_argument, name + ": "))
            << name;
        EXPECT_TRUE(texts.empty()) << name;
    }
}

TEST(JobOptions, RefuseANameAboveTheLimit) {
    OptionTexts texts;
    EXPECT_TRUE(is_error(add_option(job_options(), texts, "name", std::string(5000, 'n')),
                         Errc::limit_exceeded, "name: "));
    EXPECT_TRUE(texts.empty());
}

TEST(JobOptions, NeverQuoteAVariableThatTheyRefuse) {
    const auto refused = options_from({{"env", "hunter2"s}});
    ASSERT_FALSE(refused);
    EXPECT_EQ(refused.error().message.find("hunter2"), std::string::npos);
}

TEST(JobOptions, ThatAreUnknownGetASuggestion) {
    EXPECT_TRUE(is_error(options_from({{"timout", "1s"s}}), Errc::unknown_option, "mean \"timeout\""));
}

TEST(JobOptions, HaveNamesOfTheirOwn) {
    std::set<std::string_view> names;
    for (const auto& option : job_options()) EXPECT_TRUE(names.insert(option.info.name).second);
}

RC_GTEST_PROP(OptionTexts, ComeBackFromTheirPackedForm, (const Words& words, const std::string& word)) {
    const OptionTexts texts = {{"env", words}, {"environment", {}}, {"name", {word}}};
    RC_ASSERT(unpack_options(pack_options(texts)) == texts);
}

TEST(Commands, ThatNoExecCouldTakeAreRefused) {
    EXPECT_TRUE(check_command(Words{"echo", "", "caf\xe9"}));
    EXPECT_TRUE(is_error(check_command({}), Errc::invalid_argument, "empty"));
    EXPECT_TRUE(is_error(check_command(Words{"", "x"}), Errc::invalid_argument, "empty"));
    EXPECT_TRUE(is_error(check_command(Words{"echo", "a\0b"s}), Errc::invalid_argument, "NUL"));
    EXPECT_TRUE(is_error(check_command(Words(7, std::string(1 << 20, 'x'))), Errc::limit_exceeded,
                         "bytes in a command"));
}

TEST(QueueSettings, GiveTheDefaultQueueASlotPerCpu) {
    const Queues queues = must(resolve_queues({{"plain", {}}}, {}, 6));
    EXPECT_EQ(queues.at("default").slots, 6U);
    EXPECT_EQ(queues.at("plain").slots, 1U);
}

TEST(QueueSettings, ThatAreStoredWinOverTheConfig) {
    const Queues queues = must(resolve_queues({{"default", {{"slots", {"3"}}}}, {"gpu", {{"slots", {"4"}}}}},
                                              {{"gpu", {{"slots", {"0"}}}}}, 6));
    EXPECT_EQ(queues.at("default").slots, 3U);
    EXPECT_EQ(queues.at("gpu").slots, 0U);
}

TEST(QueueNames, MayHaveAccentsButNoControlCharactersOrOuterSpaces) {
    EXPECT_EQ(must(parse_queue_name("día libre")), "día libre");
    for (const auto& name : {""s, " a"s, "a "s, "a\x1b"s, "a\x7f"s, std::string(256, 'q')}) {
        EXPECT_TRUE(is_error(parse_queue_name(name), Errc::invalid_argument)) << name;
    }
}

TEST(Selectors, ReadIdsRangesAndLast) {
    const Selector selector = must(resolve_selector({{"ids", {"7", "3-9, last"}}}));
    EXPECT_EQ(selector.ids, (std::vector<IdRange>{{JobId{7}, JobId{7}}, {JobId{3}, JobId{9}}}));
    EXPECT_TRUE(selector.last);
    EXPECT_FALSE(must(resolve_selector({})).names_ids());
}

TEST(Selectors, ReadListsOfStatesAndResults) {
    const Selector selector =
        must(resolve_selector({{"state", {"queued,running"}}, {"result", {"spawn-failed", "oom"}}}));
    EXPECT_EQ(selector.states, (std::set{JobState::queued, JobState::running}));
    EXPECT_EQ(selector.results, (std::set{Result::spawn_failed, Result::oom}));
    EXPECT_TRUE(is_error(resolve_selector({{"state", {"done"}}}), Errc::invalid_argument, "finished"));
}

TEST(Selectors, RefuseWhatIsNotAnId) {
    for (const char* word : {"", "x", "-3", "3-", "9-3", "1-2-3", "1,", "1.5", "99999999999999999999"}) {
        EXPECT_TRUE(is_error(resolve_selector({{"ids", {word}}}), Errc::invalid_argument, "job id")) << word;
    }
}

TEST(Selectors, NeverTakeAnEmptyListForEveryJob) {
    for (const char* name : {"ids", "state", "result"}) {
        EXPECT_TRUE(is_error(resolve_selector({{name, {}}}), Errc::invalid_argument, "empty")) << name;
    }
}

}  // namespace cgjob::options_test
