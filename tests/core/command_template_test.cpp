#include "cgjob/core/command_template.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cgjob/core/launch.hpp"
#include "cgjob/core/packed.hpp"
#include "sys/temporary_directory.hpp"

namespace cgjob::command_template_test {

using Words = std::vector<std::string>;

Words expanded(const Words& command, std::string_view input) {
    return CommandTemplate(command, false).expand(input, 7);
}

// What the job would print, in a folder with one file for a stray * to match.
std::string shell_output(const Words& command, std::string_view input) {
    const test::TemporaryDirectory folder;
    test::put_bytes(folder / "file", "");
    Words argv = unpack(
        plan_launch({}, pack(CommandTemplate(command, true).expand(input, 7)), {.shell = true}, "").argv);
    std::vector<char*> pointers;
    for (auto& word : argv) pointers.push_back(word.data());
    pointers.push_back(nullptr);

    sys::Pipe output = sys::make_pipe();
    const pid_t child = sys::check(fork(), "fork");
    if (child == 0) {
        const bool ready = chdir(folder.path().c_str()) == 0 &&
                           dup2(output.write.get(), STDOUT_FILENO) >= 0 &&
                           dup2(output.write.get(), STDERR_FILENO) >= 0;
        if (ready) execv(pointers[0], pointers.data());
        _exit(127);
    }
    output.write = {};
    std::string printed = sys::read_all(output.read.get());
    waitpid(child, nullptr, 0);
    return printed;
}

// Each prints <input> if the input stays one word, and something else if it is split, matched or run.
const Words positions = {
    R"(printf '<%s>' {})",
    R"(printf '<%s>' "{}")",
    R"(printf '<%s>' '{}')",
    R"(printf '<%s>')",
    R"(printf '%s|' "<{}>" | head -c -1)",
    R"(printf '%s' $(printf ''){#} >/dev/null; printf '<%s>' ''{}"")",
    R"sh(printf '%s' "$(printf '<%s>' {})")sh",
    R"sh(printf '%s' "$(printf '<%s>' "{}")")sh",
    R"sh(printf '%s' "$(printf '<%s>' '{}')")sh",
    R"(word=$(printf '<%s>' {}); printf '%s' "$word")",
    R"(printf '%s' "`printf '<%s>' {}`")",
    R"(: "it's" \' '"' \"; (printf '<%s>' {}))",
};

TEST(CommandTemplate, PutsTheInputWhereThePlaceholdersAre) {
    EXPECT_EQ(expanded({"cp", "{}", "out/{/.}-{#}.bak", "{.}", "{/}"}, "a b/c.tar.gz"),
              (Words{"cp", "a b/c.tar.gz", "out/c.tar-7.bak", "a b/c.tar", "c.tar.gz"}));
}

TEST(CommandTemplate, AppendsTheInputIfThereIsNoPlaceholder) {
    EXPECT_EQ(expanded({"gzip", "-9"}, "a b"), (Words{"gzip", "-9", "a b"}));
    EXPECT_EQ(expanded({"awk", "{print}"}, ""), (Words{"awk", "{print}", ""}));
}

TEST(CommandTemplate, TakesDoubledBracesLiterallyAndNeverExpandsTheInput) {
    EXPECT_EQ(expanded({"find", "{}", "{{}}", "{{#}}"}, "{#}"), (Words{"find", "{#}", "{}", "{#}"}));
}

TEST(CommandTemplate, FindsNoExtensionInAFolderOrALeadingDot) {
    for (const char* input : {"a.d/file", ".profile", "a/.profile", "..", "plain"}) {
        EXPECT_EQ(expanded({"{.}"}, input), Words{input});
    }
    EXPECT_EQ(expanded({"{/}"}, "a/b//"), Words{"b"});
}

TEST(CommandTemplate, UnderAShellNeverRunsOrSplitsAnInput) {
    const Words inputs = {"",
                          "two  words",
                          "*",
                          "$(echo ran)",
                          "`echo ran`",
                          "; echo ran",
                          "'; echo ran; '",
                          "\"; echo ran; \"",
                          "a\necho ran",
                          "\\",
                          "$HOME",
                          "~",
                          "-n",
                          ")",
                          "caf\xe9 {}"};
    for (const auto& script : positions) {
        for (const auto& input : inputs)
            EXPECT_EQ(shell_output({script}, input), "<" + input + ">") << script;
    }
}

RC_GTEST_PROP(CommandTemplate, UnderAShellPassesAnyPunctuationUnchanged, ()) {
    const auto script = *rc::gen::elementOf(positions);
    // No letter, slash or redirection, so that even a broken template can do no harm.
    const auto input =
        *rc::gen::container<std::string>(rc::gen::elementOf(std::string("'\"\\$`(){};&|#*? \t\n\xe9")));
    RC_ASSERT(shell_output({script}, input) == "<" + input + ">");
}

TEST(CommandTemplate, UnderAShellFollowsQuotesAcrossWordsAndForEveryPlaceholder) {
    EXPECT_EQ(shell_output({"printf", "'<%s>'", "\"x", "{/.}\"", "{.}", "'{/}'", "{#}"}, "a b/c  d.e"),
              "<x c  d><a b/c  d><c  d.e><7>");
}

TEST(CommandTemplate, UnderAShellNeverAppendsTheInputAsACommandOfItsOwn) {
    for (const char* script : {"true;", "true\n", "true ; \n"}) {
        EXPECT_EQ(shell_output({script}, "ls").find("file"), std::string::npos) << script;
    }
    for (const std::string script : {"true &", "true;\n# done\ntrue &&", "true |"}) {
        EXPECT_THROW(CommandTemplate(std::array{script}, true), Failure) << script;
    }
}

TEST(CommandTemplate, UnderAShellRefusesWhatItCannotKeepAsText) {
    EXPECT_THROW(CommandTemplate(std::array<std::string, 1>{"cat <<END\n{}\nEND"}, true), Failure);
    EXPECT_THROW(shell_output({"echo $(( {} ))"}, "a[$(ls)]"), Failure);
}

TEST(CommandTemplate, UnderAShellIsNotMisledByAQuoteInAComment) {
    EXPECT_EQ(shell_output({"# it's a comment\nprintf '<%s>' {}"}, "a  *"), "<a  *>");
    EXPECT_EQ(shell_output({"# a 3\" disk\nprintf '<%s>' {}"}, "a  *"), "<a  *>");
}

TEST(CommandTemplate, UnderAShellGivesANumberToArithmetic) {
    EXPECT_EQ(shell_output({"echo $(( {} * 2 ))"}, "21"), "42\n");
}

}  // namespace cgjob::command_template_test
