#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/ids.hpp"
#include "cgjob/sys/bus.hpp"

// What the keeper says to systemd about a scope, and how it reads the answers.
namespace cgjob::keeper {

std::string scope_name(AttemptId id);
std::optional<AttemptId> parse_scope_name(std::string_view name);

sys::Message start_scope_call(const sys::Bus& bus, AttemptId id, pid_t placeholder, std::optional<int> nice);
sys::Message weigh_scope_call(const sys::Bus& bus, const std::string& unit, int nice);

// The bus or systemd is restarting or busy, or an earlier try got through.
bool may_pass(const sys::BusError& error);

// Given the reply to ListJobs: whether someone is stopping this scope, rather than the whole runner.
bool is_stopped_alone(sys::Message& jobs, const std::string& unit);

}  // namespace cgjob::keeper
