#include "cgjob/cli/completion.hpp"

#include <algorithm>

#include "cgjob/cli/candidates.hpp"
#include "cgjob/cli/command_line.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

// `kept` is the start of the typed word, which the candidates go on from.
std::string words_answer(const Candidates& candidates, std::string_view typed, std::string_view kept = "") {
    std::string answer = "words\n";
    for (const auto& [ending, description] : candidates) {
        const std::string word = std::string(kept) + ending;
        if (word.starts_with(typed) && sys::printable(word) == word)
            answer += fmt::format("{}\t{}\n", word, sys::printable(description));
    }
    return answer;
}

// The next words of the verbs that begin with `group`, which is "" or such as "queue ".
Candidates verb_candidates(std::string_view group) {
    Candidates candidates;
    for (const Verb* verb : verbs()) {
        if (!verb->name.starts_with(group)) continue;
        const std::string_view rest = verb->name.substr(group.size());
        const std::string word(rest.substr(0, rest.find(' ')));
        if (candidates.empty() || candidates.back().word != word)
            candidates.push_back({word, std::string(verb->summary)});
    }
    return candidates;
}

std::vector<Flag> every_flag_of(const Verb& verb) {
    std::vector<Flag> flags(verb.flags.begin(), verb.flags.end());
    for (const OptionInfo& row : table_rows(verb)) flags.push_back({row.name, 0, row.placeholder, row.help});
    flags.insert(flags.end(), common_flags().begin(), common_flags().end());
    flags.push_back({"help", 'h', "", "Describe the verb, with examples"});
    return flags;
}

// What the verb's usage calls the operand at this place: for "SIGNAL ID...", SIGNAL and then always ID.
std::string_view operand_placeholder(const Verb& verb, std::size_t place) {
    std::string_view usage = verb.usage;
    for (; place > 0 && usage.find(' ') != std::string_view::npos; --place)
        usage.remove_prefix(usage.find(' ') + 1);
    usage = usage.substr(0, usage.find(' '));
    if (place > 0 && usage.find("...") == std::string_view::npos) return "";
    if (usage.starts_with('[')) usage.remove_prefix(1);
    usage = usage.substr(0, usage.find_first_of(".]"));
    return usage == "NAME" && verb.name.starts_with("queue ") ? "QUEUE" : usage;
}

// A verb's arguments so far. Unlike the parser, it takes them unfinished and forgives mistakes.
class BegunArguments {
public:
    BegunArguments(const Verb& verb, std::span<const std::string> words)
        : verb_(verb), flags_(every_flag_of(verb)) {
        for (const std::string& word : words) take(word);
    }

    // `words_before` counts the verb's name too.
    [[nodiscard]] std::string answer(std::string_view typed, std::size_t words_before) const {
        if (!awaited_.empty()) return value_answer(awaited_, typed, "");
        if (takes_flags() && typed.starts_with('-')) return flag_answer(typed);
        if (verb_.operands == Operands::command) return fmt::format("command {}\n", words_before - operands_);
        return value_answer(operand_placeholder(verb_, operands_), typed, "");
    }

private:
    [[nodiscard]] bool takes_flags() const {
        return !after_dashes_ && (verb_.operands != Operands::command || operands_ == 0);
    }

    // Empty unless this is a flag whose value is still to come, such as "--queue" or "-fn".
    [[nodiscard]] std::string_view placeholder_after(std::string_view word) const {
        const auto flag = std::ranges::find_if(flags_, [&](const Flag& known) {
            return word.starts_with("--") ? known.name == word.substr(2) : known.letter == word.back();
        });
        return flag != flags_.end() ? flag->placeholder : "";
    }

    void take(std::string_view word) {
        if (!std::exchange(awaited_, "").empty()) return;
        if (!takes_flags() || word.size() < 2 || !word.starts_with('-')) {
            ++operands_;
        } else if (word == "--") {
            after_dashes_ = true;
        } else if (const auto named = sys::parse_instance(word.substr(2))) {
            instance_ = named;
        } else {
            awaited_ = placeholder_after(word);
        }
    }

    [[nodiscard]] std::string flag_answer(std::string_view typed) const {
        if (const auto equals = typed.find('='); equals != std::string_view::npos)
            return value_answer(placeholder_after(typed.substr(0, equals)), typed,
                                typed.substr(0, equals + 1));
        Candidates candidates;
        for (const Flag& flag : flags_)
            candidates.push_back({std::string(flag.name), std::string(flag.help)});
        return words_answer(candidates, typed, "--");
    }

    [[nodiscard]] std::string value_answer(std::string_view placeholder, std::string_view typed,
                                           std::string_view kept) const {
        if (placeholder == "FILE") return "files\n";
        if (placeholder == "FOLDER") return "folders\n";
        const bool is_list = placeholder == "STATE" || placeholder == "RESULT" || placeholder == "JOBS";
        if (const auto comma = typed.rfind(','); is_list && comma != std::string_view::npos)
            kept = typed.substr(0, comma + 1);
        return words_answer(
            candidates_for(placeholder, verb_, instance_ ? *instance_ : sys::default_instance()), typed,
            kept);
    }

    const Verb& verb_;
    std::vector<Flag> flags_;
    std::optional<sys::Instance> instance_;
    std::string_view awaited_;  // the placeholder of the last word's value
    std::size_t operands_ = 0;
    bool after_dashes_ = false;
};

std::string completions(std::vector<std::string> words, std::string_view typed) {
    if (!words.empty() && words.front() == "help") words.erase(words.begin());
    std::string group;
    for (const std::string& word : words) {
        if (!is_common_flag(word)) group += word + ' ';
    }
    if (const Candidates next = verb_candidates(group); !next.empty() && !typed.starts_with('-'))
        return words_answer(next, typed);

    const std::size_t words_before = words.size();
    const Verb& verb = take_verb(words, std::ranges::find_if_not(words, is_common_flag));
    return BegunArguments(verb, words).answer(typed, words_before);
}

}  // namespace

int print_completions(std::vector<std::string> words) {
    if (words.empty()) fail(Errc::invalid_argument, "__complete needs the word to complete, even if empty");
    const std::string typed = std::move(words.back());
    words.pop_back();
    print(completions(std::move(words), typed));
    return 0;
}

}  // namespace cgjob::cli
