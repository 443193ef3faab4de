#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "cgjob/core/cluster.hpp"
#include "cgjob/core/option_table.hpp"

namespace cgjob {

inline constexpr std::string_view default_queue = "default";

// The share of the last ten seconds, in percent, that some process of the machine was stalled.
struct Pressure {
    double cpu = 0;
    double memory = 0;
};

struct QueueSettings {
    std::uint32_t slots = 0;
    bool paused = false;
    bool freeze = false;  // while it is paused, so are its running jobs
    std::uint32_t pause_after_failures = 0;
    Pressure most_pressure{100, 100};
    std::string on_idle;
    OptionTexts defaults;  // job options
    ExecutorKind executor{};
    ClusterSettings cluster;

    [[nodiscard]] bool runs_on_cluster() const { return executor == ExecutorKind::slurm; }
    [[nodiscard]] bool heeds_pressure() const {
        return most_pressure.cpu < 100 || most_pressure.memory < 100;
    }
};

using Queues = std::map<std::string, QueueSettings, std::less<>>;
// Each queue's options as they were set, in the config or in the store.
using QueueTexts = std::map<std::string, OptionTexts, std::less<>>;

// A queue's own settings, then the job options that it can give defaults for.
OptionTable<QueueSettings> queue_options();

// Refuses settings that do not go together.
Expected<> check_executor(const OptionTexts& texts);

Expected<std::string> parse_queue_name(std::string_view word);

// The default queue, with a slot per CPU, and those named. A stored option wins over a configured one.
QueueTexts merge_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus);
Expected<Queues> resolve_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus);

// What is set on top wins. Its lists of variables and resources add to those below.
OptionTexts overlay_options(OptionTexts below, const OptionTexts& top);

}  // namespace cgjob
