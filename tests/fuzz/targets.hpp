#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cgjob/core/error.hpp"

namespace cgjob::fuzz {

// Ends the run, so that libFuzzer keeps the input.
void require(bool holds, const char* property);

// A refusal says why, and does not grow with the input.
void require_explained(const Error& error);

std::vector<std::string> split(std::string_view text, char separator);

void durations(std::string_view input);
void sizes(std::string_view input);
void selectors(std::string_view input);
void options(std::string_view input);
void templates(std::string_view input);
void protocol(std::string_view input);

}  // namespace cgjob::fuzz
