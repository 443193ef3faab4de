#include "cgjob/core/queue_settings.hpp"

#include <algorithm>

#include "cgjob/core/spelling.hpp"

namespace cgjob {
namespace {

constexpr Option<QueueSettings> queue_option_rows[] = {
    {{"slots", OptionKind::number, "N", "1", "How many of the queue's jobs run at once"},
     [](QueueSettings& queue, std::string_view word) {
         return assign(queue.slots, parse_integer(word, 0, 100'000));
     }},
};

}  // namespace

OptionTable<QueueSettings> queue_options() {
    return queue_option_rows;
}

Expected<std::string> parse_queue_name(std::string_view word) {
    const auto is_control = [](unsigned char byte) { return byte < ' ' || byte == 0x7f; };
    if (word.empty() || word.size() > 255 || trimmed(word) != word ||
        std::any_of(word.begin(), word.end(), is_control)) {
        return invalid("a queue's name is 1 to 255 bytes, without control characters or spaces at its ends");
    }
    return std::string(word);
}

Expected<Queues> resolve_queues(const QueueTexts& configured, QueueTexts stored, std::uint32_t cpus) {
    for (const auto& [name, texts] : configured) stored[name].insert(texts.begin(), texts.end());
    stored[std::string(default_queue)].insert({"slots", {std::to_string(cpus)}});
    Queues queues;
    for (const auto& [name, texts] : stored) {
        auto settings = resolve_options(queue_options(), texts);
        if (!settings) return tl::unexpected(settings.error());
        queues.emplace(name, *settings);
    }
    return queues;
}

}  // namespace cgjob
