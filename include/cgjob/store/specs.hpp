#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "cgjob/core/job_options.hpp"
#include "cgjob/store/meter.hpp"

namespace cgjob::store {

struct SpecId {
    std::int64_t value = 0;

    auto operator<=>(const SpecId&) const = default;
};

// Text whose copies take no room, for the environment of a graph's many specs.
class SharedText {
public:
    SharedText() = default;
    explicit SharedText(std::string text) : text_(std::make_shared<const std::string>(std::move(text))) {}

    [[nodiscard]] std::string_view view() const { return text_ ? std::string_view(*text_) : ""; }
    bool operator==(const SharedText& other) const { return text_ == other.text_ || view() == other.view(); }

private:
    std::shared_ptr<const std::string> text_;
};

// How jobs were submitted, apart from their commands. Its dependencies are plain ids and ranges.
struct Spec {
    OptionTexts options;  // all but the environment
    std::uint32_t uid = 0;
    std::optional<std::uint64_t> batch;
    bool stdin_passed = false;
    bool is_on_idle = false;
    std::string command_digest;  // if it has a key
    SharedText environment;      // packed

    bool operator==(const Spec&) const = default;
};

// Specs and environments, each stored once for all the jobs that share it.
class Specs {
public:
    struct Resolved {
        Spec spec;
        JobOptions options;
        std::string environment;  // as job_environment gives it
    };

    Specs(Database& database, Meter& meter) : database_(&database), meter_(&meter) {}

    // `options` is what the spec's resolve to.
    SpecId add(const Spec& spec, const JobOptions& options);
    std::shared_ptr<const Resolved> resolve(SpecId id);
    // Much quicker, where the environment is not needed.
    std::shared_ptr<const Resolved> resolve_bare(SpecId id);
    // With its environment, unless a job still has it.
    void release(SpecId id);

private:
    Resolved read(SpecId id);
    std::int64_t add_environment(const SharedText& variables);
    [[noreturn]] void report_unreadable(std::string_view reason) const;

    Database* database_;
    Meter* meter_;
    std::optional<std::pair<Spec, SpecId>> latest_;
    std::optional<std::pair<SharedText, std::int64_t>> latest_environment_;
    std::map<SpecId, std::shared_ptr<const Resolved>> resolved_;
};

}  // namespace cgjob::store
