#include "cgjob/cli/progress_bar.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
constexpr Duration redraw_interval = 1s;
// For the reader of a pipe to print what it was given.
constexpr Duration pipe_lag = 200ms;
constexpr std::size_t widest_gauge = 30;
constexpr std::size_t narrowest_gauge = 5;

// There the bar would be drawn over the shell's prompt.
bool in_background() {
    const pid_t foreground = tcgetpgrp(STDERR_FILENO);
    return foreground > 0 && foreground != getpgrp();
}

}  // namespace

ProgressBar::ProgressBar(std::uint64_t batch, const Watcher& watcher, OutputSink sink)
    : batch_(batch),
      watcher_(watcher),
      sink_(std::move(sink)),
      enabled_(is_smart_terminal(Stream::err)),
      destination_(find_destination()),
      unfinished_at_first_(watcher.unfinished().size()),
      began_(sys::mono_now()) {}

ProgressBar::~ProgressBar() {
    // Not through the sink, which may throw.
    if (drawn_) write_interruptibly(STDERR_FILENO, erase_line);
}

ProgressBar::Destination ProgressBar::find_destination() {
    if (terminal_size()) return Destination::terminal;
    struct stat status {};
    const bool is_pipe =
        fstat(STDOUT_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    return is_pipe ? Destination::pipe : Destination::elsewhere;
}

void ProgressBar::pass(Stream stream, std::string_view bytes) {
    const Destination destination = stream == Stream::err ? Destination::terminal : destination_;
    if (destination != Destination::elsewhere) {
        if (std::exchange(drawn_, false)) sink_(Stream::err, erase_line);
        line_open_ = !bytes.ends_with('\n');
    }
    sink_(stream, bytes);
    if (destination == Destination::pipe) quiet_until_ = sys::mono_now() + pipe_lag;
}

std::string ProgressBar::line(std::size_t columns, MonoTime now) const {
    const std::uint64_t total = watcher_.selected().size();
    const std::uint64_t left = watcher_.unfinished().size();
    std::string text = fmt::format("{}/{}  {} failed", total - left, total, failures_in(watcher_.results()));
    if (const std::uint64_t seen = unfinished_at_first_ - left; seen > 0) {
        const Duration each = std::max<Duration>((now - began_) / static_cast<std::int64_t>(seen), 1us);
        const auto [unit, name] = each <= 1s     ? std::pair<Duration, const char*>(1s, "s")
                                  : each <= 1min ? std::pair<Duration, const char*>(1min, "min")
                                                 : std::pair<Duration, const char*>(1h, "h");
        text += fmt::format("  {:.1f}/{}  {} left", std::chrono::duration<double>(unit) / each, name,
                            human_duration(each * static_cast<std::int64_t>(left)));
    }
    const std::string label = fmt::format("batch {} ", batch_);
    // In the last column some terminals wrap, and then the line could not be erased.
    const std::size_t room = columns - 1;
    const std::size_t gauge = std::min(widest_gauge, room - std::min(room, label.size() + text.size() + 3));
    if (gauge < narrowest_gauge) return text.substr(0, room);
    return fmt::format("{}{} {}", label, gauge_of(total - left, total, gauge), text);
}

std::optional<MonoTime> ProgressBar::draw() {
    const auto terminal = enabled_ ? terminal_size(Stream::err) : std::nullopt;
    if (!terminal || line_open_) return std::nullopt;
    const MonoTime now = sys::mono_now();
    if (now < quiet_until_) return quiet_until_;
    drawn_ = !in_background();
    if (drawn_) sink_(Stream::err, fmt::format("{}{}", erase_line, line(terminal->columns, now)));
    return now + redraw_interval;
}

}  // namespace cgjob::cli
