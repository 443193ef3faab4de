#pragma once

#include <cstdint>
#include <optional>

#include "cgjob/core/error.hpp"
#include "cgjob/core/job_record.hpp"

namespace cgjob {

inline constexpr const char* member_group = "cgjob";

// Who is asking, as the bus and the user database say.
struct Caller {
    enum class Role { stranger, member, administrator };

    std::uint32_t uid = 0;
    Role role = Role::stranger;
};

enum class Right {
    use,         // submit, and see that jobs exist
    own,         // see all of a job, control it and depend on it
    administer,  // queues, the config, shutdown and a negative nice
};

// Every decision about access. `owner` is for Right::own; none stands for all users.
Expected<> authorize(Caller caller, Right right, std::optional<std::uint32_t> owner = {});

// As much of the record as the caller may see.
JobRecord as_seen_by(Caller caller, JobRecord job);

}  // namespace cgjob
