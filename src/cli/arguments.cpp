#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "cgjob/cli/command_line.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::cli {
namespace {

class VerbFormatter : public CLI::Formatter {
public:
    explicit VerbFormatter(const Verb& verb) : verb_(verb) { column_width(30); }

    std::string make_usage(const CLI::App*, std::string) const override {
        return fmt::format("Usage: cgjob {} [OPTION...] {}\n", verb_.name, verb_.usage);
    }
    std::string make_option_opts(const CLI::Option* option) const override {
        return option->get_items_expected_max() > 0 ? ' ' + option->get_type_name() : "";
    }

private:
    const Verb& verb_;
};

void declare_flag(CLI::App& app, const Flag& flag, std::string_view heading) {
    const std::string names =
        (flag.letter != 0 ? fmt::format("-{},--", flag.letter) : "--").append(flag.name);
    CLI::Option* option = flag.placeholder.empty()
                              ? app.add_flag(names)
                              : app.add_option(names)->type_name(std::string(flag.placeholder));
    option->description(std::string(flag.help))->group(std::string(heading))->take_all();
}

// Declaring every flag would take longer than all else that most verbs do, so `wanted` picks.
void declare_flags(CLI::App& app, const Verb& verb, const std::function<bool(const Flag&)>& wanted) {
    for (const Flag& flag : verb.flags) {
        if (wanted(flag)) declare_flag(app, flag, "Options");
    }
    for (const OptionInfo& row : table_rows(verb)) {
        if (!wanted({row.name})) continue;
        const std::string help =
            row.fallback.empty() ? std::string(row.help) : fmt::format("{} ({})", row.help, row.fallback);
        declare_flag(app, {row.name, 0, row.placeholder, help}, verb.table->heading);
    }
    for (const Flag& flag : common_flags()) {
        if (wanted(flag)) declare_flag(app, flag, "Options of every verb");
    }
}

std::unique_ptr<CLI::App> make_app(const Verb& verb, const std::function<bool(const Flag&)>& wanted) {
    auto app = std::make_unique<CLI::App>(std::string(verb.summary));
    app->formatter(std::make_shared<VerbFormatter>(verb));
    app->set_help_flag("-h,--help", "Print this help");
    app->footer(fmt::format("Examples:\n{}", verb.examples));
    declare_flags(*app, verb, wanted);
    return app;
}

std::unique_ptr<CLI::App> make_whole_app(const Verb& verb) {
    return make_app(verb, [](const Flag&) { return true; });
}

bool may_name(std::string_view word, const Flag& flag) {
    if (word.starts_with("--")) return word.substr(2, word.find('=') - 2) == flag.name;
    return word.starts_with('-') && flag.letter != 0 && word.find(flag.letter) != std::string_view::npos;
}

bool takes_value(const CLI::App& app, const Verb& verb, const std::string& flag) {
    if (const CLI::Option* option = app.get_option_no_throw(flag))
        return option->get_items_expected_max() > 0;
    std::vector<std::string> names;
    const auto whole = make_whole_app(verb);
    for (const CLI::Option* option : std::as_const(*whole).get_options()) names.push_back(option->get_name());
    const std::vector<std::string_view> known(names.begin(), names.end());
    throw Failure(
        unknown_option(flag, flag.starts_with("--") ? std::span(known) : std::span(known).first(0)));
}

// Whether the flag's value is the next word, as after "--name" or "-fn" but not "--name=x" or "-n5".
bool value_follows(const CLI::App& app, const Verb& verb, const std::string& word) {
    if (word.starts_with("--")) {
        const auto equals = word.find('=');
        return takes_value(app, verb, word.substr(0, equals)) && equals == std::string::npos;
    }
    for (std::size_t at = 1; at < word.size(); ++at) {
        if (takes_value(app, verb, {'-', word[at]})) return at + 1 == word.size();
    }
    return false;
}

// CLI11 gets only the flags and their values, as it would split an operand such as "[a,b]".
std::vector<std::string> set_operands_aside(const CLI::App& app, const Verb& verb,
                                            std::span<const std::string> words,
                                            std::vector<std::string>& operands) {
    std::vector<std::string> flags;
    auto word = words.begin();
    for (; word != words.end() && *word != "--"; ++word) {
        if (word->size() < 2 || !word->starts_with('-')) {
            if (verb.operands == Operands::command) break;
            operands.push_back(*word);
        } else if (value_follows(app, verb, *word)) {
            if (word + 1 == words.end()) fail(Errc::invalid_argument, "{} needs a value", *word);
            flags.push_back(*word);
            flags.push_back(*++word);
        } else if (word->starts_with("--") && word->find('=') == word->size() - 1) {
            // CLI11 would take the word after "--name=" for the value.
            flags.push_back(word->substr(0, word->size() - 1));
            if (takes_value(app, verb, flags.back())) flags.emplace_back();
        } else {
            flags.push_back(*word);
        }
    }
    if (word != words.end() && *word == "--") ++word;
    operands.insert(operands.end(), word, words.end());
    return flags;
}

std::span<const std::string> given_words(const CLI::App& app, std::string_view name) {
    const CLI::Option* option = app.get_option_no_throw(fmt::format("--{}", name));
    return option != nullptr ? std::span(option->results()) : std::span<const std::string>();
}

void collect_flags(const CLI::App& app, std::span<const Flag> flags, Invocation& invocation) {
    for (const Flag& flag : flags) {
        const auto words = given_words(app, flag.name);
        if (words.empty()) continue;
        invocation.flags.emplace(flag.name, words.back());
        const bool turned_off = flag.placeholder.empty() && invocation.value(flag.name, parse_flag) == false;
        if (turned_off) invocation.flags.erase(std::string(flag.name));
    }
}

sys::Instance chosen_instance(const Invocation& invocation) {
    std::optional<sys::Instance> chosen;
    for (const auto& [name, word] : invocation.flags) {
        const auto instance = sys::parse_instance(name);
        if (instance && std::exchange(chosen, instance)) {
            fail(Errc::invalid_argument, "give only one of --system, --user and --standalone");
        }
    }
    return chosen ? *chosen : sys::default_instance();
}

}  // namespace

std::vector<OptionInfo> table_rows(const Verb& verb) {
    auto rows = verb.table != nullptr ? verb.table->rows() : std::vector<OptionInfo>();
    std::erase_if(rows, [](const OptionInfo& row) { return row.help.empty(); });
    return rows;
}

std::optional<Invocation> parse_arguments(const Verb& verb, std::span<const std::string> words) {
    const auto parser = make_app(verb, [&](const Flag& flag) {
        return std::ranges::any_of(words, [&](const std::string& word) { return may_name(word, flag); });
    });
    CLI::App& app = *parser;

    Invocation invocation;
    auto flags = set_operands_aside(app, verb, words, invocation.operands);
    std::ranges::reverse(flags);
    try {
        app.parse(flags);
    } catch (const CLI::CallForHelp&) {
        print(make_whole_app(verb)->help());
        return std::nullopt;
    }
    if (verb.operands == Operands::none && !invocation.operands.empty()) {
        fail(Errc::invalid_argument, "\"{:.80}\" is not expected here; see cgjob {} --help",
             invocation.operands.front(), verb.name);
    }

    for (const OptionInfo& row : table_rows(verb)) {
        for (const auto& word : given_words(app, row.name)) {
            must(verb.table->add(invocation.options, row.name, word));
        }
    }
    collect_flags(app, verb.flags, invocation);
    collect_flags(app, common_flags(), invocation);
    invocation.json = invocation.has("json");
    invocation.instance = chosen_instance(invocation);
    return invocation;
}

}  // namespace cgjob::cli
