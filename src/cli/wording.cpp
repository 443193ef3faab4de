#include "cgjob/cli/wording.hpp"

#include <fmt/chrono.h>
#include <glib.h>

#include <algorithm>

#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

// In the program's place, a shell would take these for its own.
constexpr std::array shell_keywords =
    std::to_array<std::string_view>({"case", "coproc", "do", "done", "elif", "else", "esac", "fi", "for",
                                     "function", "if", "in", "select", "then", "time", "until", "while"});

std::string quoted_word(const std::string& word, bool is_program) {
    // In the program's place, a bare A=b would be an assignment.
    const std::string_view plain_marks = is_program ? "_-+./:,@" : "_-+./:,@%=";
    const auto is_plain = [&](char byte) {
        return g_ascii_isalnum(byte) || plain_marks.find(byte) != std::string_view::npos;
    };
    // zsh expands =name.
    const bool special =
        word.empty() || word.starts_with('=') || (is_program && std::ranges::count(shell_keywords, word) > 0);
    if (!special && std::ranges::all_of(word, is_plain)) return word;
    if (sys::printable(word) == word) {
        g_autofree char* quoted = g_shell_quote(word.c_str());
        return quoted;
    }
    std::string escaped;
    for (const char byte : word) {
        if (byte == '\\' || byte == '\'') escaped += '\\';
        escaped += byte;
    }
    return fmt::format("$'{}'", sys::printable(escaped));
}

std::tm local_calendar(WallTime time) {
    return fmt::localtime(time.time_since_epoch() / 1s);
}

}  // namespace

std::string quoted_argument(const std::string& word) {
    return quoted_word(word, false);
}

std::string quoted_command(std::span<const std::string> words) {
    std::string line;
    for (const auto& word : words)
        line += line.empty() ? quoted_word(word, true) : ' ' + quoted_argument(word);
    return line;
}

std::string local_time(WallTime time) {
    return fmt::format("{:%F %T}", local_calendar(time));
}

std::string brief_time(WallTime time, WallTime now) {
    const std::tm then = local_calendar(time);
    const std::tm today = local_calendar(now);
    const bool same_day = then.tm_year == today.tm_year && then.tm_yday == today.tm_yday;
    return same_day ? fmt::format("{:%T}", then) : fmt::format("{:%b %d %R}", then);
}

std::string human_duration(Duration duration) {
    if (duration < 1s) return fmt::format("{}ms", duration / 1ms);
    if (duration < 1min) return fmt::format("{}.{}s", duration / 1s, duration % 1s / 100ms);
    if (duration < 1h) return fmt::format("{}min {}s", duration / 1min, duration % 1min / 1s);
    if (duration < 24h) return fmt::format("{}h {}min", duration / 1h, duration % 1h / 1min);
    return fmt::format("{}d {}h", duration / 24h, duration % 24h / 1h);
}

std::string human_size(std::uint64_t bytes) {
    g_autofree char* text = g_format_size_full(bytes, G_FORMAT_SIZE_IEC_UNITS);
    // GLib's no-break space would defeat grep and awk.
    g_autoptr(GString) size = g_string_new(text);
    g_string_replace(size, "\u00a0", " ", 1);
    return size->str;
}

std::string gauge_of(std::uint64_t part, std::uint64_t whole, std::size_t width) {
    const std::uint64_t filled = whole == 0 ? 0 : width * std::min(part, whole) / whole;
    return fmt::format("[{:<{}}]", std::string(filled, '#'), width);
}

std::string job_count(std::uint64_t count) {
    return fmt::format("{} job{}", count, count == 1 ? "" : "s");
}

std::uint64_t total_of(const Totals& totals, std::string_view name) {
    const auto total = totals.find(name);
    return total != totals.end() ? total->second : 0;
}

std::string counts_of(const Totals& totals, std::span<const std::string_view> names) {
    std::vector<std::string> counts;
    for (const auto name : names) {
        if (const auto count = total_of(totals, name)) counts.push_back(fmt::format("{} {}", count, name));
    }
    return fmt::format("{}", fmt::join(counts, ", "));
}

std::vector<std::string> failed_results() {
    std::vector<std::string> names;
    for (const auto name : Names<Result>::all) {
        if (name != name_of(Result::success) && name != name_of(Result::cancelled)) names.emplace_back(name);
    }
    return names;
}

std::uint64_t failures_in(const Totals& totals) {
    std::uint64_t count = 0;
    for (const auto& name : failed_results()) count += total_of(totals, name);
    return count;
}

std::optional<Duration> running_time(const JobRecord& job, WallTime now) {
    if (!job.started_at) return std::nullopt;
    // The clock may have been set back since.
    return std::max<Duration>(job.finished_at.value_or(now) - *job.started_at, 0s);
}

}  // namespace cgjob::cli
