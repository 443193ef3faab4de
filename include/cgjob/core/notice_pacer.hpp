#pragma once

#include <optional>
#include <string_view>

#include "cgjob/core/reports.hpp"

namespace cgjob {

// What a job has said through sd_notify, and when to pass it on. Each report costs a commit and an event, so
// a status waits its turn, and only the latest is told. Readiness never waits.
class NoticePacer {
public:
    static constexpr Duration status_interval = 500ms;
    static constexpr std::size_t longest_status = 1000;

    explicit NoticePacer(AttemptId id) : said_{id}, told_{id} {}

    // One line of a message, in UTF-8.
    void hear(std::string_view line);

    // When there is news to tell, which may be in the past.
    [[nodiscard]] std::optional<MonoTime> due() const;
    const report::Notice& tell(MonoTime now);

    [[nodiscard]] const report::Notice& said() const { return said_; }

private:
    report::Notice said_;
    report::Notice told_;
    MonoTime next_status_at_;
};

}  // namespace cgjob
