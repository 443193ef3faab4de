#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/queue_settings.hpp"
#include "cgjob/core/quota.hpp"
#include "cgjob/core/resources.hpp"
#include "cgjob/core/retention.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/core/stop_policy.hpp"

namespace cgjob::config {

// The [disk] table.
struct DiskPolicy {
    std::optional<Size> keep_free;
};

struct Config {
    QueueTexts queues;
    StopPolicy stop;
    DiskPolicy disk;
    Resources resources;
    Retention retention;
    Quota users;
};

// An error is Errc::invalid_config, and begins with "file:line: ".
Expected<Config> parse_config(std::string_view text, const std::string& file);

}  // namespace cgjob::config
