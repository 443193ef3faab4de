#include "cgjob/cli/command_line.hpp"

#include <algorithm>
#include <array>

#include "cgjob/cli/completion.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {
namespace {

// Of verbs that share their first word, the first is what that word alone means.
constexpr std::array all_verbs = {
    &submit_verb, &run_verb,        &map_verb,       &apply_verb,       &list_verb,        &show_verb,
    &log_verb,    &wait_verb,       &events_verb,    &top_verb,         &cancel_verb,      &signal_verb,
    &pause_verb,  &resume_verb,     &hold_verb,      &release_verb,     &edit_verb,        &retry_verb,
    &clean_verb,  &queue_list_verb, &queue_set_verb, &queue_reset_verb, &queue_pause_verb, &queue_resume_verb,
    &reload_verb, &shutdown_verb,   &doctor_verb};

// What the users of other queues are used to typing.
struct Alias {
    std::string_view name;
    const Verb* verb;
    std::string_view flag;
};

constexpr Alias aliases[] = {{"add", &submit_verb},
                             {"status", &list_verb},
                             {"kill", &cancel_verb},
                             {"rm", &clean_verb},
                             {"follow", &log_verb, "--follow"}};

constexpr Flag common_flag_rows[] = {
    {"system", 0, "", "Use the system's runner; the default for root"},
    {"user", 0, "", "Use your own runner under systemd; the default for other users"},
    {"standalone", 0, "", "Use the runner that needs no systemd; the default without it"},
    {"json", 0, "", "Report in JSON"},
};

std::string verb_line(const Verb& verb) {
    return fmt::format("  {:<14}{}\n", verb.name, verb.summary);
}

std::string general_help() {
    std::string help =
        "A job queue that loses no job and leaves no process behind.\n"
        "Usage: cgjob [VERB] [OPTION...] [OPERAND...]\n\nVerbs:\n";
    for (const Verb* verb : all_verbs) help += verb_line(*verb);
    help += "\nOptions of every verb:\n";
    for (const Flag& flag : common_flag_rows) help += fmt::format("  --{:<12}{}\n", flag.name, flag.help);
    return help +
           "  -h, --help    Describe a verb, with examples\n"
           "  --version     Print the version\n\n"
           "Without a verb, cgjob lists. An ID may also be a range such as 3-9, or \"last\".\n"
           "add, status, kill, rm and follow stand for submit, list, cancel, clean and log -f.\n"
           "cgjob's own errors exit with 125.\n";
}

// After the help of a verb such as "queue list", which is also what "queue --help" prints.
void print_related_verbs(const Verb& verb) {
    const std::string_view group = verb.name.substr(0, verb.name.find(' ') + 1);
    if (group.empty()) return;
    std::string text = "\nRelated verbs:\n";
    for (const Verb* other : all_verbs) {
        if (other != &verb && other->name.starts_with(group)) text += verb_line(*other);
    }
    print(text);
}

int run_verb_with(const Verb& verb, std::span<const std::string> words) {
    if (const auto invocation = parse_arguments(verb, words)) return verb.run(*invocation);
    print_related_verbs(verb);
    return 0;
}

}  // namespace

std::span<const Verb* const> verbs() {
    return all_verbs;
}

bool is_common_flag(std::string_view word) {
    return word.starts_with("--") && std::ranges::any_of(common_flag_rows, [&](const Flag& flag) {
               return flag.name == word.substr(2);
           });
}

const Verb& take_verb(std::vector<std::string>& words, std::vector<std::string>::iterator at) {
    if (at == words.end() || at->starts_with('-')) return list_verb;
    std::string name = std::move(*at);
    at = words.erase(at);
    for (const Alias& alias : aliases) {
        if (alias.name != name) continue;
        if (!alias.flag.empty()) words.emplace(at, alias.flag);
        return *alias.verb;
    }

    const auto group = std::ranges::find_if(
        all_verbs, [prefix = name + ' '](const Verb* verb) { return verb->name.starts_with(prefix); });
    if (group != all_verbs.end()) {
        at = std::find_if_not(at, words.end(), is_common_flag);
        if (at == words.end() || at->starts_with('-')) return **group;
        name += ' ' + *at;
        words.erase(at);
    }

    std::vector<std::string_view> known;
    for (const Verb* verb : all_verbs) {
        if (verb->name == name) return *verb;
        known.push_back(group != all_verbs.end() ? verb->name : verb->name.substr(0, verb->name.find(' ')));
    }
    if (group == all_verbs.end()) {
        for (const Alias& alias : aliases) known.push_back(alias.name);
        known.emplace_back("help");
    }
    const std::string hint = suggestion(name, known);
    fail(Errc::invalid_argument, "unknown verb \"{:.80}\"{}", name,
         hint.empty() ? "; see cgjob --help" : hint);
}

std::span<const Flag> common_flags() {
    return common_flag_rows;
}

int run_command_line(std::vector<std::string> words) {
    auto first = std::ranges::find_if_not(words, is_common_flag);
    const std::string opening = first != words.end() ? *first : "";
    if (opening == "__complete") return print_completions({first + 1, words.end()});
    if (opening == "--version") {
        print("cgjob " CGJOB_VERSION "\n");
        return 0;
    }
    if (opening == "--help" || opening == "-h" || opening == "help") {
        first = words.erase(first);
        if (first == words.end()) {
            print(general_help());
            return 0;
        }
        return run_verb_with(take_verb(words, first), std::array{std::string("--help")});
    }
    const Verb& verb = take_verb(words, first);
    return run_verb_with(verb, words);
}

}  // namespace cgjob::cli
