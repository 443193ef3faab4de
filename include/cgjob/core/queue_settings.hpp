#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cgjob/core/option_table.hpp"

namespace cgjob {

inline constexpr std::string_view default_queue = "default";

struct QueueSettings {
    std::uint32_t slots = 0;
};

using Queues = std::map<std::string, QueueSettings, std::less<>>;
// Each queue's options as they were set, in the config or in the store.
using QueueTexts = std::map<std::string, OptionTexts, std::less<>>;

OptionTable<QueueSettings> queue_options();

Expected<std::string> parse_queue_name(std::string_view word);

// The default queue, with a slot per CPU, and those named. A stored option wins over a configured one.
Expected<Queues> resolve_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus);

}  // namespace cgjob
