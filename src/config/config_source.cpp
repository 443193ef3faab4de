#include "cgjob/config/config_source.hpp"

#include <unistd.h>

#include "cgjob/core/capacity.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::config {
namespace {

constexpr const char* last_good_name = "last-good-config.toml";

}  // namespace

ConfigSource::ConfigSource(std::string file, int state_directory)
    : file_(std::move(file)), state_directory_(state_directory) {
    const auto loaded = reload();
    if (loaded) return;
    fault_ = loaded.error().message;
    const auto copy = sys::read_file(state_directory_, last_good_name);
    const auto earlier = parse_config(copy.value_or(""), last_good_name);
    if (!copy || !earlier)
        fail(Errc::invalid_config, "{}. Mend or remove the file, then start cgjob again", fault_);
    current_ = *earlier;
    sys::log(LOG_WARNING, "{}. Running on the last good config; mend the file, then run `cgjob reload`",
             fault_);
}

Expected<> ConfigSource::reload() {
    std::optional<std::string> text;
    try {
        text = sys::read_file(AT_FDCWD, file_, capacity::file_bytes);
    } catch (const sys::SystemFailure& failure) {
        return refusal(Errc::invalid_config, "{}: {}", file_,
                       std::generic_category().message(failure.number()));
    }
    return parse_config(text.value_or(""), file_).map([&](Config config) {
        current_ = std::move(config);
        fault_.clear();
        keep_copy(text);
    });
}

void ConfigSource::keep_copy(const std::optional<std::string>& text) const {
    try {
        if (sys::read_file(state_directory_, last_good_name) == text) return;
        if (text) {
            sys::replace_file(state_directory_, last_good_name, *text);
        } else {
            unlinkat(state_directory_, last_good_name, 0);
        }
    } catch (const sys::SystemFailure& failure) {
        // A full disk must not stop the reload that would lower keep-free.
        sys::log(LOG_WARNING, "no copy of the config is kept: {}", failure.what());
    }
}

}  // namespace cgjob::config
