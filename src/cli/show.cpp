#include <algorithm>
#include <set>

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/table.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/selector.hpp"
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
    const Duration age = sys::wall_now() - time;
    return age < 1s ? local_time(time) : fmt::format("{} ({} ago)", local_time(time), human_duration(age));
}
std::string shown(Duration duration) {
    return human_duration(duration);
}
std::string shown(SignalNumber signal) {
    return signal_name(signal.value);
}
std::string shown(const ExactPath& path) {
    return path.bytes.empty() ? "" : quoted_argument(path.bytes);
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

void print_field(std::string_view field, const std::string& value, Flow flow = Flow::prose) {
    if (value.empty()) return;
    for (const std::string_view unit : {"_at", "_usec", "_bytes"}) {
        if (field.ends_with(unit)) field.remove_suffix(unit.size());
    }
    std::string label = fmt::format("{:<12} ", field);
    std::ranges::replace(label, '_', ' ');
    print_labelled({{label, Tone::faint}}, {sys::printable(value)}, flow);
}

// The runner stores a single dependency as a range too.
std::string shown_option_word(std::string_view option, const std::string& word) {
    const auto ids = parse_id_range(word);
    const bool one_job = option.starts_with("after-") && ids && ids->size() == 1;
    return one_job ? fmt::to_string(ids->first.value) : quoted_argument(word);
}

// As flags, less those that have a line of their own.
std::string shown_options(const OptionTexts& options) {
    const std::set<std::string_view> told = {"name", "queue", "cwd", "umask", "priority", "hold"};
    std::vector<std::string> flags;
    for (const auto& option : job_options()) {
        const OptionInfo& info = option.info;
        const auto given = options.find(info.name);
        if (given == options.end() || info.help.empty() || told.contains(info.name)) continue;
        for (const std::string& word : given->second) {
            if (!info.placeholder.empty()) {
                flags.push_back(fmt::format("--{} {}", info.name, shown_option_word(info.name, word)));
            } else if (parse_flag(word).value_or(false)) {
                flags.push_back(fmt::format("--{}", info.name));
            }
        }
    }
    return fmt::format("{}", fmt::join(flags, " "));
}

// None are told of another user's job, or of one that has just been erased.
OptionTexts options_of(Client& client, JobId id) {
    try {
        sys::Message reply = client.call("GetOptions", id);
        return api::read_options(reply, job_options());
    } catch (const Failure& failure) {
        if (failure.code() != Errc::access_denied && failure.code() != Errc::no_such_job) throw;
        return {};
    }
}

// After what matters most it follows the record's own list of fields, so that a new one shows without more
// ado.
void describe_job(const JobRecord& job, const OptionTexts& options) {
    const std::string name = job.name ? fmt::format(" ({})", sys::printable(*job.name)) : "";
    print_labelled({{fmt::format("job {}{}: ", job.id, name), Tone::strong}}, state_cell(job),
                   Flow::verbatim);
    print_field("reason", shown(job.waiting_for));
    print_field("detail", shown(job.detail));
    print_field("status", shown(job.status_text));
    print_field("command", shown(job.argv), Flow::verbatim);
    print_field("cwd", shown(job.cwd), Flow::verbatim);
    print_field("options", shown_options(options), Flow::verbatim);

    const std::set<std::string_view> told = {"id",          "name",   "state",       "reason", "result",
                                             "waiting_for", "detail", "status_text", "argv",   "cwd"};
    const WallTime now = sys::wall_now();
    for_each_field(job, [&]<class T>(std::string_view field, const T& value) {
        if (told.contains(field)) return;
        if (field == "cpu_usec") print_field("run time", shown(running_time(job, now)));
        if constexpr (std::is_same_v<T, std::optional<std::uint64_t>>) {
            const bool trifle = field.ends_with("_stall_usec") && value < 1000U;
            if (value && !trifle)
                print_field(field == "cpu_usec" ? "cpu time" : field, shown_figure(field, *value));
        } else if (const std::string text = shown(value); text != "0" || field == "exit_code") {
            print_field(field, text);
        }
    });
}

constexpr Flag show_flags[] = {{"attempt", 0, "N", "How this attempt went, not the latest"}};

int show_job(const Invocation& invocation) {
    Client client(invocation.instance);
    const std::optional<std::uint32_t> attempt =
        invocation.value("attempt", [](std::string_view word) { return parse_integer(word, 1, UINT32_MAX); });
    JobRecord job = only_job(client, invocation, "show");
    if (attempt) job = client.call("GetAttempt", job.id, *attempt).read<JobRecord>();
    if (invocation.json) {
        print(job_json(job) + '\n');
    } else {
        describe_job(job, options_of(client, job.id));
    }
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
