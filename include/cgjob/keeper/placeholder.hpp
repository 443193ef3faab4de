#pragma once

#include <functional>
#include <optional>

#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/event_loop.hpp"

namespace cgjob::keeper {

// The process that a scope is made around. It keeps the scope, and with it the accounting, until the keeper
// lets go or dies; then it kills all that is in the scope. It tells of each SIGCONT that it gets.
class Placeholder {
public:
    Placeholder(sys::EventLoop& loop, std::function<void()> on_continued, std::function<void()> on_gone);

    // Means this process only while it is alive.
    [[nodiscard]] pid_t pid() const { return pid_; }
    [[nodiscard]] bool alive() const { return watch_.has_value(); }

    void guard(const sys::Cgroup& scope) const;
    void dismiss() const;

private:
    sys::Fd line_;
    std::optional<sys::IoWatch> watch_;
    pid_t pid_ = 0;
};

}  // namespace cgjob::keeper
