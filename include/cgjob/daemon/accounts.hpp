#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "cgjob/core/launch.hpp"

// The machine's user database.
namespace cgjob::daemon {

// A uid that has no account, as in some containers, is named by its number and lives in "/".
Login login_of(std::uint32_t uid);
Identity identity_of(std::uint32_t uid);
// False also if any look-up fails.
bool is_in_group(std::uint32_t uid, const char* group);
// Of a name or a number.
std::optional<std::uint32_t> uid_of(const std::string& user);

}  // namespace cgjob::daemon
