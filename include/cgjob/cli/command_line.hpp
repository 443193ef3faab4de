#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {

// The flags of every verb, which may also stand before it.
std::span<const Flag> common_flags();

// `words` are the arguments without the verb's name. None if they asked for help, which has been printed.
std::optional<Invocation> parse_arguments(const Verb& verb, std::span<const std::string> words);

// Finds the verb among the program's arguments, runs it and returns the exit status.
int run_command_line(std::vector<std::string> words);

}  // namespace cgjob::cli
