#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {

// The flags of every verb, which may also stand before it.
std::span<const Flag> common_flags();
bool is_common_flag(std::string_view word);

std::span<const Verb* const> verbs();
// Takes the verb's one or two words, which begin at `at`, out of the arguments.
const Verb& take_verb(std::vector<std::string>& words, std::vector<std::string>::iterator at);
// Those rows of its option table that have a flag.
std::vector<OptionInfo> table_rows(const Verb& verb);

// `words` are the arguments without the verb's name. None if they asked for help, which has been printed.
std::optional<Invocation> parse_arguments(const Verb& verb, std::span<const std::string> words);

// Finds the verb among the program's arguments, runs it and returns the exit status.
int run_command_line(std::vector<std::string> words);

}  // namespace cgjob::cli
