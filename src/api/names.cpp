#include "cgjob/api/names.hpp"

namespace cgjob::api {
namespace {

constexpr std::string_view error_prefix = "org.cgjob.Runner1.Error.";

constexpr std::pair<Errc, std::string_view> error_names[] = {
    {Errc::invalid_argument, "InvalidArgument"},
    {Errc::unknown_option, "UnknownOption"},
    {Errc::no_such_job, "NoSuchJob"},
    {Errc::no_such_queue, "NoSuchQueue"},
    {Errc::wrong_state, "WrongState"},
    {Errc::key_conflict, "KeyConflict"},
    {Errc::singleton_busy, "SingletonBusy"},
    {Errc::unsupported, "Unsupported"},
    {Errc::limit_exceeded, "LimitExceeded"},
    {Errc::stopping, "Stopping"},
    {Errc::disk_full, "DiskFull"},
    {Errc::storage, "Storage"},
    {Errc::bad_store, "Storage"},
    {Errc::invalid_config, "InvalidConfig"},
    {Errc::events_expired, "EventsExpired"},
    {Errc::access_denied, "AccessDenied"},
    {Errc::unavailable, "Unavailable"},
    {Errc::failed, "Failed"},
};

}  // namespace

std::string error_name(Errc code) {
    for (const auto& [known, name] : error_names) {
        if (known == code) return fmt::format("{}{}", error_prefix, name);
    }
    return error_name(Errc::failed);
}

std::optional<Errc> error_code(std::string_view name) {
    for (const auto& [code, known] : error_names) {
        if (name.starts_with(error_prefix) && name.substr(error_prefix.size()) == known) return code;
    }
    return std::nullopt;
}

}  // namespace cgjob::api
