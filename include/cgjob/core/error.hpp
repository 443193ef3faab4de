#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace cgjob {

enum class Errc {
    invalid_argument,
    unknown_option,
    no_such_job,
    no_such_queue,
    wrong_state,
    key_conflict,
    singleton_busy,
    unsupported,
    limit_exceeded,
    stopping,
    disk_full,
    storage,
    invalid_config,
    bad_store,
    newer_store,
    events_expired,
    access_denied,
    unavailable,
    failed,
};

// The message is written for the user: it names the cause and, where there is one, the cure.
struct Error {
    Errc code = Errc::failed;
    std::string message;
};

template <class T = void>
using Expected = tl::expected<T, Error>;

template <class... Args>
tl::unexpected<Error> refusal(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    return tl::unexpected(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <class... Args>
tl::unexpected<Error> invalid(fmt::format_string<Args...> format, Args&&... args) {
    return refusal(Errc::invalid_argument, format, std::forward<Args>(args)...);
}

// An error on its way up to whoever reports it: a bus reply, or main.
class Failure : public std::runtime_error {
public:
    explicit Failure(const Error& error) : std::runtime_error(error.message), code_(error.code) {}
    [[nodiscard]] Errc code() const { return code_; }
    [[nodiscard]] Error error() const { return {code_, what()}; }

private:
    Errc code_;
};

template <class... Args>
[[noreturn]] void fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    throw Failure(Error{code, fmt::format(format, std::forward<Args>(args)...)});
}

template <class T>
T must(Expected<T> value) {
    if (!value) throw Failure(value.error());
    if constexpr (!std::is_void_v<T>) return std::move(*value);
}

}  // namespace cgjob
