#pragma once

#include <string>

#include "cgjob/config/config.hpp"

namespace cgjob::config {

// The config file, and a copy of its last good text to start from when it is broken.
class ConfigSource {
public:
    // Throws Errc::invalid_config if neither will do.
    ConfigSource(std::string file, int state_directory);

    [[nodiscard]] const Config& current() const { return current_; }
    // What is wrong with the file, if the start had to use the copy.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    // Keeps the current config if it fails.
    Expected<> reload();

private:
    void keep_copy(const std::optional<std::string>& text) const;

    std::string file_;
    int state_directory_;
    Config current_;
    std::string fault_;
};

}  // namespace cgjob::config
