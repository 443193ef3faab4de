#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <nlohmann/json.hpp>
#include <ostream>
#include <string>
#include <vector>

namespace nlohmann {
// GoogleTest would otherwise print a value as a container of itself.
void PrintTo(const json& value, std::ostream* stream);
}  // namespace nlohmann

namespace cgjob::test {

using Json = nlohmann::json;
using Id = std::uint64_t;

// Whether the object has all of these fields with these values.
::testing::AssertionResult has(const Json& object, const Json& fields);

// One field of each object in an array.
Json column(const Json& objects, const std::string& field);

// The seconds from one of a job's times to another.
double seconds_between(const Json& job, const std::string& earlier, const std::string& later);

}  // namespace cgjob::test
