#pragma once

#include <cstdint>

#include "cgjob/core/launch.hpp"

namespace cgjob::daemon {

// A uid that has no account, as in some containers, is named by its number and lives in "/".
const Login& login_of(std::uint32_t uid);

}  // namespace cgjob::daemon
