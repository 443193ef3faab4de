#include <algorithm>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

// A field's value for a person; empty if there is nothing to tell.

template <class T>
std::string shown(const T& value) {
    if constexpr (Named<T>) {
        return std::string(name_of(value));
    } else {
        return fmt::format("{}", value);
    }
}

std::string shown(bool flag) {
    return flag ? "yes" : "";
}
std::string shown(WallTime time) {
    return local_time(time);
}
std::string shown(Duration duration) {
    return human_duration(duration);
}
std::string shown(SignalNumber signal) {
    return signal_name(signal.value);
}
std::string shown(const ExactPath& path) {
    return path.bytes;
}
std::string shown(const ExactWords& argv) {
    return quoted_command(argv.words);
}
std::string shown(const std::vector<std::string>& words) {
    return fmt::format("{}", fmt::join(words, ", "));
}

template <class T>
std::string shown(const std::optional<T>& value) {
    return value ? shown(*value) : "";
}

std::string shown_figure(std::string_view field, std::uint64_t figure) {
    if (field.ends_with("_usec")) return human_duration(Duration(figure));
    return field.ends_with("_bytes") || field == "memory_peak" ? human_size(figure) : shown(figure);
}

// Follows the record's own list of fields, so that a new one shows without more ado.
std::string describe_job(const JobRecord& job) {
    std::string text;
    const auto add = [&](std::string_view field, const std::string& value) {
        for (const std::string_view unit : {"_at", "_usec", "_bytes"}) {
            if (field.ends_with(unit)) field.remove_suffix(unit.size());
        }
        std::string label(field);
        std::ranges::replace(label, '_', ' ');
        if (!value.empty()) text += fmt::format("{:<13}{}\n", label, sys::printable(value));
    };
    for_each_field(job, [&]<class T>(std::string_view field, const T& value) {
        if (field == "cpu_usec") add("run time", shown(running_time(job, sys::wall_now())));
        if constexpr (std::is_same_v<T, std::optional<std::uint64_t>>) {
            if (value) add(field == "cpu_usec" ? "cpu time" : field, shown_figure(field, *value));
        } else if (const std::string told = shown(value); told != "0" || field == "exit_code") {
            add(field == "argv" ? "command" : field, told);
        }
    });
    return text;
}

constexpr Flag show_flags[] = {{"attempt", 0, "N", "How this attempt went, not the latest"}};

int show_job(const Invocation& invocation) {
    Client client(invocation.instance);
    const std::optional<std::uint32_t> attempt =
        invocation.value("attempt", [](std::string_view word) { return parse_integer(word, 1, UINT32_MAX); });
    JobRecord job = only_job(client, invocation, "show");
    if (attempt) job = client.call("GetAttempt", job.id, *attempt).read<JobRecord>();
    print(invocation.json ? job_json(job) + '\n' : describe_job(job));
    return 0;
}

}  // namespace

const Verb show_verb{
    .name = "show",
    .usage = "ID",
    .summary = "Tell all that is known of a job",
    .examples =
        "  cgjob show last\n"
        "  cgjob show --json 41",
    .operands = Operands::words,
    .table = &selector_flags,
    .flags = show_flags,
    .run = show_job,
};

}  // namespace cgjob::cli
