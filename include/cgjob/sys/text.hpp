#pragma once

#include <string>
#include <string_view>

namespace cgjob::sys {

// With U+FFFD for each byte that is not UTF-8.
std::string valid_utf8(std::string_view bytes);

// sd-bus also refuses NUL and the noncharacters, such as U+FFFE.
bool is_bus_text(std::string_view bytes);
std::string bus_text(std::string_view bytes);

// One line that is safe on a terminal: control characters and stray bytes are written as escapes.
std::string printable(std::string_view bytes);

// 128 random bits, in hexadecimal.
std::string random_token();

}  // namespace cgjob::sys
