#include <algorithm>

#include "cgjob/cli/wording.hpp"
#include "cgjob/core/resources.hpp"
#include "cgjob/sys/text.hpp"
#include "cgjob/top/picture.hpp"

namespace cgjob::top {
namespace {

constexpr std::size_t load_gauge_width = 10;
constexpr std::size_t widest_load_name = 16;
constexpr std::size_t load_gap = 3;

struct Load {
    std::string name;
    std::uint64_t part;
    std::uint64_t whole;
    std::string words;
    cli::Tone tone = cli::Tone::busy;
    bool idle = false;
};

std::vector<Load> loads_of(const Snapshot& snapshot) {
    std::vector<Load> loads;
    for (const QueueLoad& queue : snapshot.queues) {
        std::string words = fmt::format("{}/{} slots", queue.running, queue.slots);
        if (queue.queued > 0) words += fmt::format(", {} queued", queue.queued);
        if (queue.paused) words += ", paused";
        loads.push_back({queue.name, queue.running, queue.slots, words,
                         queue.paused ? cli::Tone::wary : cli::Tone::busy,
                         queue.running + queue.queued == 0});
    }
    for (const auto& [name, held, total] : snapshot.resources) {
        // Every runner has it, and only --memory takes from it.
        if (name == memory_resource && held == 0) continue;
        const std::string words = name == memory_resource
                                      ? cli::human_size(held) + '/' + cli::human_size(total)
                                      : fmt::format("{}/{}", held, total);
        loads.push_back(
            {.name = name, .part = held, .whole = total, .words = words + " held", .idle = held == 0});
    }
    for (Load& load : loads) load.name = cli::cut_to(sys::printable(load.name), widest_load_name);
    return loads;
}

}  // namespace

std::vector<cli::Line> load_lines(const Snapshot& snapshot, cli::TerminalSize size) {
    std::vector<Load> loads = loads_of(snapshot);
    if (loads.empty() || size.lines == 0) return {};
    std::size_t name_width = 0;
    std::size_t words_width = 0;
    for (const Load& load : loads) {
        name_width = std::max(name_width, cli::width_of(load.name));
        words_width = std::max(words_width, load.words.size());
    }
    const std::size_t each = name_width + words_width + load_gauge_width + 4 + load_gap;
    const std::size_t abreast = std::max<std::size_t>((size.columns + load_gap) / each, 1);
    const std::size_t places = abreast * size.lines;
    // The last place tells how many are left out, and the idle are left out first.
    const std::size_t shown = loads.size() > places ? std::max<std::size_t>(places - 1, 1) : loads.size();
    if (shown < loads.size())
        std::stable_partition(loads.begin(), loads.end(), [](const Load& load) { return !load.idle; });

    std::vector<cli::Line> lines((std::min(loads.size(), places) + abreast - 1) / abreast);
    for (std::size_t at = 0; at < shown; ++at) {
        const Load& load = loads[at];
        cli::Line& line = lines[at / abreast];
        line.push_back({load.name + std::string(name_width - cli::width_of(load.name) + 1, ' ')});
        line.push_back({cli::gauge_of(load.part, load.whole, load_gauge_width), load.tone});
        line.push_back(
            {fmt::format(" {:<{}}", load.words, (at + 1) % abreast != 0 ? words_width + load_gap : 1)});
    }
    if (shown < loads.size())
        lines.back().push_back(
            {fmt::format("{}and {} more", places == 1 ? " " : "", loads.size() - shown), cli::Tone::faint});
    return lines;
}

}  // namespace cgjob::top
