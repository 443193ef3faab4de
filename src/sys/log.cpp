#include "cgjob/sys/log.hpp"

#include <glib.h>
#include <sys/uio.h>
#include <unistd.h>

#define SD_JOURNAL_SUPPRESS_LOCATION
#include <systemd/sd-journal.h>

#include <cerrno>
#include <vector>

#include "cgjob/sys/text.hpp"

namespace cgjob::sys {

void log_entry(int priority, std::string_view message, std::initializer_list<std::string> fields) {
    static const bool to_journal = g_log_writer_is_journald(STDERR_FILENO) != FALSE;
    if (!to_journal) {
        const std::string line = fmt::format("{}: {}\n", program_invocation_short_name, printable(message));
        // A log that cannot be written is no reason to stop.
        [[maybe_unused]] const auto written = write(STDERR_FILENO, line.data(), line.size());
        return;
    }
    std::vector<std::string> entry = {"MESSAGE=" + printable(message), fmt::format("PRIORITY={}", priority)};
    entry.insert(entry.end(), fields);
    std::vector<iovec> parts;
    parts.reserve(entry.size());
    for (std::string& field : entry) parts.push_back({field.data(), field.size()});
    sd_journal_sendv(parts.data(), static_cast<int>(parts.size()));
}

}  // namespace cgjob::sys
