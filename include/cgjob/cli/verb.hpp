#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cgjob/core/option_table.hpp"
#include "cgjob/sys/instance.hpp"

// A verb is data, from which its parser and its help are made.
namespace cgjob::cli {

inline constexpr int own_error_status = 125;
inline constexpr int singleton_busy_status = 75;  // EX_TEMPFAIL

// What the command line asks of a verb.
struct Invocation {
    sys::Instance instance{};
    bool json = false;
    OptionTexts options;  // from the verb's table, checked
    std::map<std::string, std::string, std::less<>> flags;
    std::vector<std::string> operands;

    [[nodiscard]] bool has(std::string_view flag) const { return flags.contains(flag); }

    // The flag's value if it was given, through a function that returns an Expected.
    template <class Parse>
    auto value(std::string_view flag, Parse parse) const {
        std::optional<typename decltype(parse(flag))::value_type> result;
        if (const auto given = flags.find(flag); given != flags.end()) {
            auto parsed = parse(given->second);
            if (!parsed) throw Failure(about_option(flag, parsed.error()));
            result.emplace(std::move(*parsed));
        }
        return result;
    }
};

// A flag that steers the client and is not sent to the runner.
struct Flag {
    std::string_view name;
    char letter;                   // or 0
    std::string_view placeholder;  // empty if it takes no value
    std::string_view help;
};

// The flags that come from an option table, whatever that table fills.
struct TableFlags {
    std::string_view heading;
    std::vector<OptionInfo> (*rows)();
    Expected<> (*add)(OptionTexts& texts, std::string_view name, std::string word);
};

template <auto Table>
std::vector<OptionInfo> rows_of() {
    std::vector<OptionInfo> rows;
    for (const auto& option : Table()) rows.push_back(option.info);
    return rows;
}

template <auto Table>
Expected<> add_to(OptionTexts& texts, std::string_view name, std::string word) {
    return add_option(Table(), texts, name, std::move(word));
}

// The first word of a `command` ends cgjob's own options.
enum class Operands { none, words, command };

struct Verb {
    std::string_view name;
    std::string_view usage;  // of the operands
    std::string_view summary;
    std::string_view examples;
    Operands operands = Operands::none;
    const TableFlags* table = nullptr;
    std::span<const Flag> flags;
    int (*run)(const Invocation& invocation) = nullptr;
};

extern const Verb submit_verb, run_verb, map_verb, list_verb, show_verb, log_verb, wait_verb, cancel_verb,
    apply_verb, signal_verb, pause_verb, resume_verb, hold_verb, release_verb, edit_verb, retry_verb,
    events_verb, clean_verb, queue_list_verb, queue_set_verb, queue_reset_verb, queue_pause_verb,
    queue_resume_verb, reload_verb, shutdown_verb, top_verb, doctor_verb;

}  // namespace cgjob::cli
