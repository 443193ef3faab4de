#include "system/support/json.hpp"

#include <ctime>

void nlohmann::PrintTo(const json& value, std::ostream* stream) {
    *stream << value.dump(-1, ' ', true, json::error_handler_t::replace);
}

namespace cgjob::test {
namespace {

double epoch_seconds(const std::string& time) {
    std::tm parts{};
    const char* fraction = strptime(time.c_str(), "%Y-%m-%dT%H:%M:%S", &parts);
    if (fraction == nullptr) throw std::runtime_error("not an RFC 3339 time: " + time);
    return static_cast<double>(timegm(&parts)) + std::stod(fraction);
}

}  // namespace

::testing::AssertionResult has(const Json& object, const Json& fields) {
    for (const auto& field : fields.items()) {
        if (object.contains(field.key()) && object.at(field.key()) == field.value()) continue;
        return ::testing::AssertionFailure()
               << field.key() << " is not " << ::testing::PrintToString(field.value()) << " in "
               << ::testing::PrintToString(object);
    }
    return ::testing::AssertionSuccess();
}

Json column(const Json& objects, const std::string& field) {
    Json values = Json::array();
    for (const Json& object : objects) values.push_back(object.at(field));
    return values;
}

double seconds_between(const Json& job, const std::string& earlier, const std::string& later) {
    return epoch_seconds(job.at(later)) - epoch_seconds(job.at(earlier));
}

}  // namespace cgjob::test
