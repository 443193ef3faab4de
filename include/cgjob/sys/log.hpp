#pragma once

#include <fmt/core.h>
#include <syslog.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace cgjob::sys {

// To the journal, with `fields` ("NAME=value") beside the message, where stderr leads there; else to stderr.
void log_entry(int priority, std::string_view message, std::initializer_list<std::string> fields = {});

template <class... Args>
void log(int priority, fmt::format_string<Args...> format, Args&&... args) {
    log_entry(priority, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace cgjob::sys
