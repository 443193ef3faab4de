#pragma once

#include <string>
#include <string_view>

// Plain text as scdoc(5) wants it.
namespace cgjob::manual {

// On one line, and with nothing that reads as markup.
std::string plain(std::string_view text);
std::string bold(std::string_view text);
std::string underlined(std::string_view text);

std::string literal_block(std::string_view text);
// A term with its explanation indented below. Both are markup already.
std::string entry(std::string_view term, std::string_view explanation);

}  // namespace cgjob::manual
