// Calls to the system runner whose types are chosen at run time, and whose values may be very large.
#pragma once

#include <string>
#include <vector>

#include "system/support/bus.hpp"

namespace cgjob::test {

// A container is an array of its members, a variant is [signature, value], `ay` is a string, and `h` is
// the path of a file to open.
struct Argument {
    std::string type;
    Json value;
};

// One entry of an a{sv}.
Json option_entry(const std::string& key, const std::string& type, const Json& value);

// The reply has the error and its message, but no values.
Reply raw_call(const std::string& method, const std::vector<Argument>& arguments);

// The number of jobs in a state, or with a result.
std::uint64_t job_total(Bus& bus, const std::string& name);

}  // namespace cgjob::test
