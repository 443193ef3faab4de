#include <cstring>
#include <regex>

#include "system/support/tmux.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Reading, Instance::system);

TEST_P(Reading, ListFitsATerminalAndCutsNothingInAPipe) {
    start();
    const std::string long_word(300, 'x');
    finished(submit("exit 2", {"--name", "日本語のとても長い名前をつけた仕事"}));
    finished(submit(": " + long_word, {"--name", "plain"}));
    for (const int columns : {30, 50, 80, 140}) {
        const Words lines = lines_of(Tmux(command({}), "cgjob list --all", columns).final_screen());
        EXPECT_THAT(Words(lines.begin(), lines.begin() + 4),
                    ElementsAre(MatchesRegex("ID  STATE .*COMMAND"), StartsWith(" 1  failure 2  "),
                                MatchesRegex(" 2  success .*sh -c .*…"), "exited 0"))
            << columns;
    }
    EXPECT_THAT(must({"list"}),
                AllOf(HasSubstr("日本語のとても長い名前をつけた仕事"), HasSubstr(long_word + "'\n"),
                      HasSubstr("default"), Not(HasSubstr("…"))));
    EXPECT_THAT(must({"show", "2"}), HasSubstr(long_word + "'\n"));
}

TEST_P(Reading, ColourIsOnlyForATerminalThatWantsIt) {
    start();
    finished(submit("false"));
    for (const std::string verb : {"cgjob list", "cgjob show 1"}) {
        EXPECT_THAT(Tmux(command({}), verb).final_screen(true), HasSubstr("\x1b[31m"));
        for (const auto& script : {"NO_COLOR=1 " + verb, "TERM=dumb " + verb, verb + " | cat"})
            EXPECT_THAT(Tmux(command({}), script).final_screen(true),
                        AllOf(HasSubstr("failure 1"), Not(HasSubstr("\x1b"))))
                << script;
    }
    const auto coloured = ContainsRegex("\x1b\\[3[1-6]m");
    EXPECT_TRUE(Tmux(command({}), "cgjob top").shows(coloured, true));
    EXPECT_TRUE(Tmux(command({}), "NO_COLOR=1 cgjob top")
                    .shows(AllOf(HasSubstr("failure 1"), HasSubstr("quit"), Not(coloured)), true));
}

TEST_P(Reading, ACommandCanBePasted) {
    start();
    const Words argv = {"time", "",     "a b",      "it's", "$HOME", "*", "~",
                        "=ls",  "x\ny", "\0337\\'", "\xff", "é",     "#", "!!"};
    must(Words{"submit", "--hold", "--"} + argv);
    const std::string shown = lines_of(must({"show", "1"})).at(2).substr(std::strlen("command      "));
    EXPECT_THAT(must({"list"}), HasSubstr("  " + shown + "\n"));
    EXPECT_EQ(shell("function time { printf '%s|' time \"$@\"; }; " + shown).out,
              fmt::format("{}|", fmt::join(argv, "|")));
}

TEST_P(Reading, ShowLeadsWithTheOutcomeAndTellsTheOptions) {
    start();
    finished(submit(
        "exit 42", {"--name", "nightly", "--timeout", "1h 30min", "--rerunnable", "--env", "KEY=swordfish"}));
    EXPECT_THAT(must({"show", "1"}),
                AllOf(StartsWith("job 1 (nightly): failure 42\n"),
                      ContainsRegex("options +--timeout '1h 30min' --rerunnable\n"),
                      ContainsRegex("run time +[0-9.]+m?s\n"), Not(HasSubstr("swordfish"))));
    const Outcome options =
        busctl({"call", kBusName, kManagerPath, kManagerInterface, "GetOptions", "t", "1"});
    EXPECT_THAT(options.out,
                AllOf(HasSubstr("1h 30min"), Not(HasSubstr("swordfish")), Not(HasSubstr("PATH"))));
}

TEST_P(Reading, ABatchEndsWithItsProgressAndTimeLeft) {
    start(1);
    const auto last_line = [&](const Words& more) {
        return lines_of(must(Words{"list", "--batch", "1"} + more)).back();
    };
    must({"map", "--detach", "--", "sh", "-c", "until [ -e $0 ]; do sleep 0.02; done"},
         "go\ngo\nnever\nnever\n");
    EXPECT_EQ(last_line({}), "batch 1: 0/4 done (0%), time left not yet known");
    go();
    in_state(3, "running");
    EXPECT_THAT(last_line({"--state", "queued"}),
                MatchesRegex("batch 1: 2/4 done \\(50%\\), about [0-9.]+m?s left"));
    must({"cancel", "--all"});
    EXPECT_THAT(must({"list", "--batch", "1"}),
                EndsWith("4 finished (2 success, 2 cancelled)\nbatch 1: 4/4 done (100%)\n"));
}

CGJOB_SUITE(Help, Instance::system);

TEST_P(Help, EveryVerbHasExamplesThatItAccepts) {
    const std::string overview = must({"--help"});
    const std::regex verb_line("\n  ([a-z]+(?: [a-z]+)?)  +[A-Z]");
    int verbs = 0;
    for (std::sregex_iterator found(overview.begin(), overview.end(), verb_line), end; found != end;
         ++found, ++verbs) {
        const std::string verb = "cgjob " + found->str(1);
        const std::string help = shell(verb + " --help").out;
        EXPECT_EQ(shell("cgjob help " + found->str(1)).out, help);
        int examples = 0;
        for (const auto& line : lines_of(help.substr(help.find("Examples:")))) {
            const auto at = line.find(verb);
            if (!line.starts_with("  ") || at == std::string::npos) continue;
            ++examples;
            // With --help it checks the flags' names and does nothing.
            EXPECT_EQ(shell(fmt::format("cgjob() {{ command {} --help \"$@\"; }}; cgjob {}", verb,
                                        line.substr(at + verb.size(),
                                                    line.find_first_of("|><#", at) - at - verb.size())))
                          .out,
                      help)
                << line;
        }
        EXPECT_GT(examples, 0) << verb;
    }
    EXPECT_GE(verbs, 27);
    EXPECT_THAT(must({"queue", "--help"}), AllOf(HasSubstr("queue set"), HasSubstr("queue resume")));
}

TEST_P(Help, GivesTheVersionAndMendsSlips) {
    EXPECT_THAT(must({"--version"}), MatchesRegex("cgjob [0-9]+\\.[0-9]+\\.[0-9]+\n"));
    EXPECT_TRUE(refused(cgjob({"sumbit", "true"}), "did you mean \"submit\"?"));
    EXPECT_TRUE(refused(cgjob({"stauts"}), "did you mean \"status\"?"));
    EXPECT_TRUE(refused(cgjob({"queue", "puase"}), "did you mean \"queue pause\"?"));
    EXPECT_TRUE(refused(cgjob({"submit", "--timout", "1s", "true"}), "timeout"));
}

TEST_P(Help, AliasesDoWhatTheirVerbsDo) {
    start();
    EXPECT_EQ(must({"add", "sh", "-c", "echo begun; " + kForever}), "1\n");
    Process follower = cgjob_in_background({"follow", "1"});
    await("the output", [&] { return follower.out() == "begun\n"; });
    EXPECT_THAT(must({"status"}), HasSubstr("1 running"));
    EXPECT_TRUE(follower.running());
    must({"kill", "1"});
    EXPECT_TRUE(exited(follower.wait(), 0));
    must({"rm", "1"});
    EXPECT_EQ(all_jobs(), Json::array());
}

TEST_P(Help, OptionsAfterTheCommandAreTheCommands) {
    start();
    const Words job = {"printf", "%s ",    "--help", "-h", "--version",
                       "--json", "--user", "--name", "--", "--timeout"};
    const std::string expected = "--help -h --version --json --user --name -- --timeout ";
    for (const Words& before : {Words{}, {"--"}, {"--name", "mine"}, {"--rm", "--"}}) {
        EXPECT_EQ(must(Words{"run"} + before + job), expected);
        EXPECT_EQ(must(Words{"map"} + before + job, "x\n"), expected + "x ");
    }
    must(Words{"--system", "add"} + job);
    EXPECT_EQ(must({"follow", "last"}), expected);
}

}  // namespace
}  // namespace cgjob::test
