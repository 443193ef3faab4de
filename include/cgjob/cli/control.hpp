#pragma once

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/verb.hpp"

// What the verbs share that act on each selected job that is in a state to be acted on.
namespace cgjob::cli {

// Calls a method that moves jobs to another state, and returns how many it counted.
std::uint64_t move_jobs(Client& client, const char* method, const OptionTexts& selector);

// `done` is a word such as "paused". Returns the exit status.
int report_count(const Invocation& invocation, const char* done, std::uint64_t count);

}  // namespace cgjob::cli
