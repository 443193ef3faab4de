#pragma once

#include <string>
#include <string_view>

#include "cgjob/core/error.hpp"

namespace cgjob::cli {

// The lines of a text as NUL-terminated inputs, without a byte order mark, CRs at their ends or blank lines.
Expected<std::string> pack_lines(std::string_view text);

}  // namespace cgjob::cli
