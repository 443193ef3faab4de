#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

class CompletionTest : public RunnerTest {
protected:
    // The kind of answer, then the candidates.
    Words offered(const Words& words) const {
        Words lines = lines_of(must(Words{"__complete"} + words));
        for (std::string& line : lines) line = line.substr(0, line.find('\t'));
        return lines;
    }
};

CGJOB_SUITE_OF(Completion, CompletionTest, CGJOB_ALL_INSTANCES);

TEST_P(Completion, OffersTheJobsThatTheVerbActsOnAndStartsNoRunner) {
    EXPECT_THAT(offered({"log", ""}), ElementsAre("words", "last"));
    EXPECT_EQ(daemon_pid(), 0);

    start();
    finished(submit("true"));
    submit_running(kForever);
    submit("true", {"--hold"});
    EXPECT_THAT(offered({"log", "-fn", "5", ""}), ElementsAre("words", "3", "2", "1", "last"));
    EXPECT_THAT(offered({"kill", ""}), ElementsAre("words", "3", "2", "last"));
    EXPECT_THAT(offered({"retry", ""}), ElementsAre("words", "1", "last"));
    EXPECT_THAT(offered({"release", ""}), ElementsAre("words", "3", "last"));
    EXPECT_THAT(offered({"signal", "HUP", ""}), ElementsAre("words", "2", "last"));
    EXPECT_THAT(offered({"show", "1", ""}), ElementsAre("words"));
    EXPECT_THAT(offered({"run", "--after-ok=1,2"}), ElementsAre("words", "--after-ok=1,2"));
    EXPECT_THAT(offered({standalone() ? "--system" : "--standalone", "log", ""}),
                ElementsAre("words", "last"));
}

CGJOB_SUITE_OF(CompletionRules, CompletionTest, Instance::system);

TEST_P(CompletionRules, FollowTheCommandLinesGrammar) {
    EXPECT_THAT(offered({"--json", "q"}), ElementsAre("words", "queue"));
    EXPECT_THAT(offered({"help", "queue", "res"}), ElementsAre("words", "reset", "resume"));
    EXPECT_THAT(offered({"queue", "reset", "default", "slots", "on-"}), ElementsAre("words", "on-idle"));
    EXPECT_THAT(offered({"signal", "US"}), ElementsAre("words", "USR1", "USR2"));
    EXPECT_THAT(offered({"submit", "--leftovers", ""}), ElementsAre("words", "fail", "kill", "wait"));
    EXPECT_THAT(offered({"submit", "--retries", ""}), ElementsAre("words", "infinity"));
    EXPECT_THAT(offered({"submit", "--name", "--"}), ElementsAre("words"));
    EXPECT_THAT(offered({"submit", "--name", "x", "make", "--qu"}), ElementsAre("command 3"));
    EXPECT_THAT(offered({"map", "-0j", "2", "--", "-"}), ElementsAre("command 4"));
    EXPECT_TRUE(refused(cgjob({"__complete"}), "needs the word"));
}

TEST_P(CompletionRules, DoNotWaitForADaemonThatHangs) {
    start();
    send_signal(daemon_pid(), SIGSTOP);
    const Stopwatch stopwatch;
    EXPECT_THAT(offered({"log", ""}), ElementsAre("words", "last"));
    EXPECT_LT(stopwatch.seconds(), 5);
}

class ShellCompletionTest : public RunnerTest {
protected:
    void TearDown() override {
        run(command({"tmux", "-L", "completion", "kill-server"}));
        RunnerTest::TearDown();
    }

    std::string tmux(const Words& arguments) const {
        Command request = command(Words{"tmux", "-L", "completion"} + arguments);
        request.env["HOME"] = marker("home");
        return output_of(request);
    }

    // The words that the shell makes of the line after a tab at its end.
    std::string completed(const std::string& line) {
        const std::string result = fmt::format("result-{}", ++lines_);
        tmux({"send-keys", "-l", line + "\t\001printf '<%s>' \005 >draft; mv draft " + result + '\r'});
        EXPECT_TRUE(eventually([&] { return marked(result); })) << tmux({"capture-pane", "-p"});
        return read_marker(result);
    }

    void expect_completion_in(const std::string& shell) {
        start();
        must({"queue", "set", "renders"});
        must({"queue", "set", "my $(touch pwned) it's:late"});
        must({"queue", "set", "two words"});
        finished(submit("true"));
        submit_running(kForever, {"--name", "encoder"});
        write_file(marker("pipeline.toml"), "");
        write_file(marker("folder/file"), "");
        write_file(marker("fold.txt"), "");

        tmux({"new-session", "-d", "-x", "200", shell});
        await("a prompt", [&] { return tmux({"capture-pane", "-p"}).starts_with("ready>"); });
        EXPECT_EQ(completed("cgjob subm"), "<cgjob><submit>");
        EXPECT_EQ(completed("cgjob queue pa"), "<cgjob><queue><pause>");
        EXPECT_EQ(completed("cgjob run --timeo"), "<cgjob><run><--timeout>");
        EXPECT_EQ(completed("cgjob log --name enc"), "<cgjob><log><--name><encoder>");
        EXPECT_EQ(completed("cgjob run --queue ren"), "<cgjob><run><--queue><renders>");
        EXPECT_EQ(completed("cgjob run --queue=ren"), "<cgjob><run><--queue=renders>");
        EXPECT_EQ(completed("cgjob list --result oom,ti"), "<cgjob><list><--result><oom,timeout>");
        EXPECT_EQ(completed("cgjob queue pause my"), "<cgjob><queue><pause><my $(touch pwned) it's:late>");
        EXPECT_EQ(completed("cgjob queue pause two\\ w"), "<cgjob><queue><pause><two words>");
        EXPECT_EQ(completed("cgjob queue pause 'two w"), "<cgjob><queue><pause><two words>");
        EXPECT_EQ(completed("cgjob apply pipe"), "<cgjob><apply><pipeline.toml>");
        EXPECT_EQ(completed("cgjob run --stdin=pipe"), "<cgjob><run><--stdin=pipeline.toml>");
        EXPECT_THAT(completed("cgjob run --cwd fol"), MatchesRegex("<cgjob><run><--cwd><folder/?>"));
        EXPECT_EQ(completed("cgjob run --name=x -- sha512s"), "<cgjob><run><--name=x><--><sha512sum>");
        EXPECT_EQ(completed("cgjob run --name=x cgjob shut"), "<cgjob><run><--name=x><cgjob><shutdown>");
        EXPECT_FALSE(marked("pwned"));

        tmux({"send-keys", "-l", "clear\r"});
        await("a clear screen", [&] {
            return tmux({"capture-pane", "-p"}).find("draft") == std::string::npos;
        });
        tmux({"send-keys", "-l", "cgjob cancel \t"});
        const auto lists_jobs = AllOf(ContainsRegex("\n2 .*last"), Not(ContainsRegex("[ \n]1 ")));
        std::string screen;
        EXPECT_TRUE(eventually([&] {
            return ::testing::Value(screen = tmux({"capture-pane", "-p"}), lists_jobs);
        })) << screen;
    }

private:
    int lines_ = 0;
};

CGJOB_SUITE_OF(ShellCompletion, ShellCompletionTest, Instance::system);

TEST_P(ShellCompletion, WorksInBash) {
    write_file(marker("home/.bashrc"), R"(PS1='ready> '
        . /usr/share/bash-completion/bash_completion
        bind 'set show-all-if-ambiguous on')");
    expect_completion_in("bash");
}

TEST_P(ShellCompletion, WorksInZsh) {
    write_file(marker("home/.zshrc"), R"(PS1='ready> '
        fpath+=(/usr/share/zsh/site-functions)
        bindkey -e
        autoload compinit; compinit -D)");
    expect_completion_in("zsh");
}

TEST_P(ShellCompletion, WorksInFish) {
    write_file(marker("home/.config/fish/config.fish"), R"(set fish_greeting
        set fish_autosuggestion_enabled 0
        function fish_prompt; echo 'ready> '; end)");
    // Or fish would read every man page of the machine.
    fs::create_directories(marker("home/.local/share/fish/generated_completions"));
    expect_completion_in("fish");
}

}  // namespace
}  // namespace cgjob::test
