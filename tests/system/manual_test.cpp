#include <regex>

#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(ManPages, Instance::system);

std::string man_page(const std::string& name) {
    const Outcome shown = run({{"man", "--warnings", "--no-hyphenation", name}, {{"MANWIDTH", "100"}}});
    EXPECT_TRUE(exited(shown, 0));
    EXPECT_EQ(shown.err, "");
    return shown.out;
}

// The first group of each match. There must be one.
Words captures(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    Words found(std::sregex_token_iterator(text.begin(), text.end(), expression, 1), {});
    EXPECT_THAT(found, Not(IsEmpty())) << pattern;
    return found;
}

void expect_entries(const std::string& page, const Words& names, const std::string& before) {
    for (const std::string& name : names) {
        EXPECT_TRUE(::testing::Value(page, ContainsRegex(before + name + "[ ,(:\n]"))) << name;
    }
}

TEST_P(ManPages, HaveEveryVerbAndFlagThatHelpHas) {
    const std::string page = man_page("cgjob");
    const Words verbs = captures(must({"--help"}), "\n  ([a-z]+( [a-z]+)?)  ");
    expect_entries(page, verbs, "\n   cgjob ");
    const std::string settings = man_page("cgjob.toml");
    for (const std::string& verb : verbs) {
        const Words flags = captures(shell("cgjob " + verb + " --help").out, "\n +(?:-.,)?--([a-z-]+)");
        if (verb == "queue set") {
            expect_entries(page + settings, flags, "[ -]");
        } else {
            expect_entries(page, flags, "\n +(-., )?--");
        }
    }
}

TEST_P(ManPages, HaveEveryFlagOfTheDaemon) {
    expect_entries(man_page("cgjobd"), captures(output_of({{"cgjobd", "--help"}}), "--([a-z]+)"), "--");
}

TEST_P(ManPages, HaveEveryTableOfTheConfigAndAnExampleThatWorks) {
    const std::string page = man_page("cgjob.toml");
    const std::string reader = read_file(CGJOB_SOURCE_DIR "/src/config/config.cpp");
    for (const std::string& table : captures(reader, R"re(\(file, "([a-z]+)")re"))
        EXPECT_THAT(page, HasSubstr("\n   [" + table));
    expect_entries(page, captures(reader, R"re(\{\{"([a-z-]+)", OptionKind)re"), "\n +");

    start(1, captures(page, "\nEXAMPLE\n([^]*)\nSEE ALSO").at(0));
    EXPECT_EQ(run_job("echo $CUDA_VISIBLE_DEVICES", {"--queue", "gpu", "--resource", "gpu=2"}).out, "0,1\n");
}

TEST_P(ManPages, HaveEveryMemberOfTheLiveObjects) {
    start();
    const std::string job = fmt::format("{}/job/{}", kManagerPath, submit("true"));
    const std::string members = busctl({"introspect", kBusName, kManagerPath, kManagerInterface}).out +
                                busctl({"introspect", kBusName, job, "org.cgjob.Runner1.Job"}).out;
    const std::string page = man_page("org.cgjob.Runner1");
    for (const std::string kind : {"method", "signal", "property"})
        expect_entries(page, captures(members, "\n\\.(\\w+) +" + kind), kind + ' ');
    EXPECT_THAT(page, ContainsRegex("Submit\\(as argv, a\\{sv\\} options\\) -> t id\n +Stores one job"));
}

}  // namespace
}  // namespace cgjob::test
