#include "cgjob/api/records.hpp"

#include <cctype>

#include "cgjob/api/options.hpp"
#include "cgjob/core/spelling.hpp"

namespace cgjob::api {
namespace {

// A field's value as a plain bus type, and back.

std::uint64_t to_bus(JobId id) {
    return id.value;
}
std::uint64_t to_bus(WallTime time) {
    return static_cast<std::uint64_t>(time.time_since_epoch().count());
}
std::string to_bus(SignalNumber signal) {
    return signal_name(signal.value);
}
const std::string& to_bus(const ExactPath& path) {
    return path.bytes;
}
const std::vector<std::string>& to_bus(const ExactWords& argv) {
    return argv.words;
}

template <class T>
decltype(auto) to_bus(const T& value) {
    if constexpr (Named<T>) {
        return std::string(name_of(value));
    } else {
        return (value);
    }
}

template <class T>
T from_bus(OptionValue value) {
    if constexpr (std::is_same_v<T, JobId>) {
        return JobId{from_bus<std::uint64_t>(std::move(value))};
    } else if constexpr (std::is_same_v<T, WallTime>) {
        return WallTime(Duration(std::get<std::int64_t>(value)));
    } else if constexpr (std::is_same_v<T, SignalNumber>) {
        return SignalNumber{must(parse_signal(std::get<std::string>(value)))};
    } else if constexpr (std::is_same_v<T, ExactPath>) {
        return ExactPath{std::get<std::string>(std::move(value))};
    } else if constexpr (std::is_same_v<T, ExactWords>) {
        return ExactWords{std::get<std::vector<std::string>>(std::move(value))};
    } else if constexpr (Named<T>) {
        return must(parse_name<T>(std::get<std::string>(value)));
    } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return static_cast<T>(std::get<std::int64_t>(value));
    } else {
        return std::get<T>(std::move(value));
    }
}

template <class T>
void write_field(sys::Message& message, const std::string& name, const T& value) {
    if constexpr (std::is_same_v<T, ExactPath>) {
        write_word_entry(message, name, value.bytes);
    } else if constexpr (std::is_same_v<T, ExactWords>) {
        write_words_entry(message, name, value.words);
    } else {
        message.write_entry(name, to_bus(value));
    }
}

template <class T>
void write_field(sys::Message& message, const std::string& name, const std::optional<T>& value) {
    if (value) write_field(message, name, *value);
}

template <class T>
void set_field(T& field, OptionValue value) {
    field = from_bus<T>(std::move(value));
}

template <class T>
void set_field(std::optional<T>& field, OptionValue value) {
    field = from_bus<T>(std::move(value));
}

// `fields(visit)` goes through the record.
template <class Fields>
void write_fields(sys::Message& message, Fields fields) {
    message.write_container('a', "{sv}", [&] {
        fields([&](const char* name, const auto& value) { write_field(message, name, value); });
    });
}

// A key from a later release is passed over.
template <class Fields>
void read_fields(sys::Message& message, Fields fields) {
    message.read_entries([&](const std::string& key, const std::string& signature) {
        bool known = false;
        fields([&](std::string_view name, auto& field) {
            if (name != key) return;
            known = true;
            set_field(field, must(read_option_value(message, signature)));
        });
        if (!known) message.skip();
    });
}

// A property cannot be left out, so an unknown one is "" or -1.
template <class T>
auto property_value(const T& value) {
    return to_bus(value);
}

std::int64_t property_value(WallTime time) {
    return time.time_since_epoch().count();
}

template <class T>
auto property_value(const std::optional<T>& value) {
    if constexpr (std::is_integral_v<decltype(property_value(*value))>) {
        return value ? static_cast<std::int64_t>(property_value(*value)) : std::int64_t{-1};
    } else {
        return value ? property_value(*value) : std::string();
    }
}

std::string camel_case(std::string_view field) {
    std::string name;
    for (std::size_t at = 0; at < field.size(); ++at) {
        if (field[at] == '_') continue;
        name += at == 0 || field[at - 1] == '_' ? static_cast<char>(std::toupper(field[at])) : field[at];
    }
    return name;
}

}  // namespace

std::vector<JobProperty> job_properties() {
    std::vector<JobProperty> properties;
    const JobRecord sample;
    for_each_field(sample, [&](std::string_view field, const auto& value) {
        properties.push_back({camel_case(field), sys::Codec<decltype(property_value(value))>::signature()});
    });
    return properties;
}

void write_job_property(sys::Message& message, const JobRecord& job, std::string_view name) {
    for_each_field(job, [&](std::string_view field, const auto& value) {
        if (camel_case(field) == name) message.write(property_value(value));
    });
}

}  // namespace cgjob::api

namespace cgjob::sys {

void Codec<JobRecord>::write(Message& message, const JobRecord& job) {
    api::write_fields(message, [&](auto visit) { for_each_field(job, visit); });
}

JobRecord Codec<JobRecord>::read(Message& message) {
    JobRecord job;
    api::read_fields(message, [&](auto visit) { for_each_field(job, visit); });
    return job;
}

void Codec<QueueLoad>::write(Message& message, const QueueLoad& queue) {
    api::write_fields(message, [&](auto visit) { for_each_queue_field(queue, visit); });
}

QueueLoad Codec<QueueLoad>::read(Message& message) {
    QueueLoad queue;
    api::read_fields(message, [&](auto visit) { for_each_queue_field(queue, visit); });
    return queue;
}

void Codec<JobEvent>::write(Message& message, const JobEvent& event) {
    message.write(std::tuple(event.number, api::to_bus(event.time), event.job, event.attempt,
                             api::to_bus(event.kind), api::to_bus(event.state),
                             api::property_value(event.result), event.text));
}

JobEvent Codec<JobEvent>::read(Message& message) {
    using std::string;
    auto [number, time, job, attempt, kind, state, result, text] = message.read<
        std::tuple<std::uint64_t, std::uint64_t, JobId, std::uint32_t, string, string, string, string>>();
    return {number,
            WallTime(Duration(time)),
            job,
            attempt,
            must(parse_name<EventKind>(kind)),
            must(parse_name<JobState>(state)),
            result.empty() ? std::nullopt : std::optional(must(parse_name<Result>(result))),
            std::move(text)};
}

}  // namespace cgjob::sys
