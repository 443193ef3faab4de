#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/error.hpp"
#include "cgjob/sys/bus.hpp"

namespace cgjob::api {

inline constexpr sys::Endpoint manager{"org.cgjob.Runner1", "/org/cgjob/Runner1",
                                       "org.cgjob.Runner1.Manager"};
inline constexpr const char* job_path_prefix = "/org/cgjob/Runner1/job";
inline constexpr const char* job_interface = "org.cgjob.Runner1.Job";

// Of more, an Events signal holds the newest.
inline constexpr std::uint64_t most_events_a_signal = 256;

// Keys of a submission's options that are about the request and not the job.
inline constexpr const char* token_key = "token";        // s: a repeat stores nothing and gets the same reply
inline constexpr const char* stdin_fd_key = "stdin-fd";  // h: the standard input of a single job
inline constexpr const char* watch_key = "watch";        // b: the new jobs are watched, as after Watch

// Such as "org.cgjob.Runner1.Error.Stopping".
std::string error_name(Errc code);
std::optional<Errc> error_code(std::string_view name);

}  // namespace cgjob::api
