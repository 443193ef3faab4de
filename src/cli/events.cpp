#include "cgjob/cli/client.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"
#include "cgjob/cli/verb.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/service_manager.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

constexpr std::uint32_t events_a_page = 1000;

constexpr Flag events_flags[] = {
    {"since", 0, "N", "Begin after the event with this number; 0 is the oldest that is kept"},
    {"no-follow", 0, "", "Print the stored events and exit"},
};

std::string event_line(const JobEvent& event) {
    std::string line = fmt::format("{:>6}  {}  job {} {}", event.number, local_time(event.time), event.job,
                                   name_of(event.kind));
    if (event.kind == EventKind::started && event.attempt > 1)
        line += fmt::format(", attempt {}", event.attempt);
    if (event.kind == EventKind::finished && event.result)
        line += fmt::format(": {}", name_of(*event.result));
    if (event.kind == EventKind::queued && event.result)
        line += fmt::format(" again after {}", name_of(*event.result));
    if (!event.text.empty()) line += fmt::format(" ({})", sys::printable(event.text));
    return line;
}

// Prints each event once and in order.
class EventPrinter {
public:
    EventPrinter(std::uint64_t since, bool json) : cursor_(since), json_(json) {}

    void print_stored(Client& client) {
        for (;;) {
            const auto page = client.call("GetEvents", cursor_, events_a_page).read<std::vector<JobEvent>>();
            if (page.empty()) return;
            for (const JobEvent& event : page) print_one(event);
        }
    }

    // False where the rest must be fetched.
    bool print_announced(const std::vector<JobEvent>& events) {
        for (const JobEvent& event : events) {
            // The system bus announces a status without its text.
            if (event.number > cursor_ + 1 || (event.kind == EventKind::status && event.text.empty()))
                return false;
            if (event.number > cursor_) print_one(event);
        }
        return true;
    }

private:
    void print_one(const JobEvent& event) {
        print((json_ ? event_json(event) : event_line(event)) + '\n');
        cursor_ = event.number;
    }

    std::uint64_t cursor_;
    bool json_;
};

std::uint64_t last_event(Client& client) {
    return sys::read_property<std::uint64_t>(
        client.send([](const sys::Bus& bus) { return sys::property_query(bus, api::manager, "LastEvent"); }));
}

int print_events(const Invocation& invocation) {
    const std::optional<std::uint64_t> since =
        invocation.value("since", [](std::string_view word) { return parse_integer(word, 0, INT64_MAX); });
    Client client(invocation.instance);
    if (invocation.has("no-follow")) {
        EventPrinter(since.value_or(0), invocation.json).print_stored(client);
        return 0;
    }

    client.follow();
    EventPrinter printer(since ? *since : last_event(client), invocation.json);
    if (since) printer.print_stored(client);
    while (!client.stopped()) {
        const News news = client.await_news();
        const bool whole = printer.print_announced(news.events);
        if (!whole || (news.lost_track && !client.stopped())) printer.print_stored(client);
    }
    return 0;
}

}  // namespace

const Verb events_verb{
    .name = "events",
    .summary = "Print what happens to jobs, until the runner stops",
    .examples =
        "  cgjob events --json\n"
        "  cgjob events --since 120 --no-follow",
    .flags = events_flags,
    .run = print_events,
};

}  // namespace cgjob::cli
