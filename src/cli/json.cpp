#include "cgjob/cli/json.hpp"

#include <fmt/chrono.h>
#include <glib.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

using Json = nlohmann::ordered_json;

template <class T>
Json json_value(const T& value) {
    if constexpr (Named<T>) {
        return name_of(value);
    } else {
        return value;
    }
}

Json json_value(JobId id) {
    return id.value;
}
Json json_value(SignalNumber signal) {
    return signal_name(signal.value);
}
Json json_value(const std::string& text) {
    return sys::valid_utf8(text);
}
Json json_value(const ExactPath& path) {
    return json_value(path.bytes);
}

Json json_value(const std::vector<std::string>& words) {
    Json array = Json::array();
    for (const auto& word : words) array.push_back(json_value(word));
    return array;
}
Json json_value(const ExactWords& argv) {
    return json_value(argv.words);
}

Json json_value(WallTime time) {
    const Duration since_epoch = time.time_since_epoch();
    return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(since_epoch / 1s), since_epoch % 1s / 1us);
}

template <class T>
Json json_value(const std::optional<T>& value) {
    return value ? json_value(*value) : Json();
}

bool is_utf8(const std::string& bytes) {
    return sys::valid_utf8(bytes) == bytes;
}

Json base64(const std::string& bytes) {
    g_autofree char* text = g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size());
    return text;
}

std::string ascii_line(const Json& json) {
    return json.dump(-1, ' ', true);
}

}  // namespace

std::string job_json(const JobRecord& job) {
    Json object;
    for_each_field(job, [&](const char* name, const auto& value) { object[name] = json_value(value); });
    if (!std::ranges::all_of(job.argv.words, is_utf8)) {
        for (const auto& word : job.argv.words) object["argv_base64"].push_back(base64(word));
    }
    if (!is_utf8(job.cwd.bytes)) object["cwd_base64"] = base64(job.cwd.bytes);
    return ascii_line(object);
}

std::string event_json(const JobEvent& event) {
    return ascii_line({{"number", event.number},
                       {"time", json_value(event.time)},
                       {"id", json_value(event.job)},
                       {"attempt", event.attempt},
                       {"kind", json_value(event.kind)},
                       {"state", json_value(event.state)},
                       {"result", json_value(event.result)},
                       {"text", json_value(event.text)}});
}

std::string queues_json(std::span<const QueueLoad> queues) {
    Json array = Json::array();
    for (const QueueLoad& queue : queues) {
        Json& object = array.emplace_back();
        for_each_queue_field(queue,
                             [&](const char* name, const auto& value) { object[name] = json_value(value); });
    }
    return ascii_line(array);
}

std::string named_job_json(const std::string& name, std::optional<JobId> id,
                           std::optional<std::uint64_t> batch) {
    return ascii_line({{"name", json_value(name)}, {"id", json_value(id)}, {"batch", json_value(batch)}});
}

std::string numbers_json(std::initializer_list<std::pair<const char*, std::uint64_t>> fields) {
    Json object;
    for (const auto& [name, number] : fields) object[name] = number;
    return ascii_line(object);
}

}  // namespace cgjob::cli
