#include "cgjob/wire/messages.hpp"

#include "cgjob/wire/archive.hpp"

namespace cgjob::wire {

#define WIRE_FIELDS(Type, ...)                                                      \
    template <>                                                                     \
    struct Fields<Type> {                                                           \
        static auto of([[maybe_unused]] auto& it) { return std::tie(__VA_ARGS__); } \
    }

WIRE_FIELDS(JobId, it.value);
WIRE_FIELDS(KeeperId, it.value);
WIRE_FIELDS(AttemptId, it.job, it.number);
WIRE_FIELDS(StopDeadline, it.interrupt_at, it.kill_at);
WIRE_FIELDS(Supervision::Policy, it.timeout, it.grace, it.leftovers);
WIRE_FIELDS(Usage, it.cpu_usec, it.memory_peak, it.tasks_peak, it.io_read_bytes, it.io_write_bytes,
            it.cpu_stall_usec, it.memory_stall_usec, it.io_stall_usec);
WIRE_FIELDS(Limits, it.memory, it.cpu_quota, it.tasks, it.nice);
WIRE_FIELDS(Abilities, it.no_memory, it.no_cpu_quota, it.no_tasks, it.no_scope, it.lowest_nice,
            it.lowest_renice);
WIRE_FIELDS(Ending, it.cause, it.exit_code, it.signal, it.spawn_failure, it.out_of_memory, it.escalated,
            it.leftovers, it.leftovers_expected, it.started_at, it.signalled_at, it.exited_at, it.emptied_at,
            it.usage, it.output_failure);

WIRE_FIELDS(Hello, it.protocol);
WIRE_FIELDS(Settings, it.keep_free, it.user_bytes);
WIRE_FIELDS(Stored, it.uid, it.bytes);
WIRE_FIELDS(Identity, it.uid, it.gid, it.groups, it.known);
WIRE_FIELDS(Launch, it.id, it.argv, it.environment, it.cwd, it.umask, it.stdin_path, it.stdin_passed,
            it.stop_signal, it.policy, it.limits, it.scope, it.sd_notify, it.log_max, it.identity, it.queue);
WIRE_FIELDS(Offer, it.launch, it.slots);
WIRE_FIELDS(order::Recall);
WIRE_FIELDS(HoldInput, it.job);
WIRE_FIELDS(order::Stop, it.id, it.cause, it.without_grace);
WIRE_FIELDS(order::Forget, it.id);
WIRE_FIELDS(order::DropInput, it.job);
WIRE_FIELDS(order::Close, it.deadline);
WIRE_FIELDS(order::Freeze, it.id, it.frozen);
WIRE_FIELDS(order::Signal, it.id, it.number, it.main_only);
WIRE_FIELDS(Adjustment, it.id, it.timeout, it.limits);

WIRE_FIELDS(report::Greeting, it.keeper, it.attempts, it.held_inputs);
WIRE_FIELDS(Welcome, it.protocol, it.version, it.program_replaced, it.greeting, it.abilities);
WIRE_FIELDS(report::Started, it.id, it.at, it.pid, it.cgroup);
WIRE_FIELDS(report::Signalled, it.id, it.at);
WIRE_FIELDS(report::Frozen, it.id, it.frozen);
WIRE_FIELDS(report::Notice, it.id, it.ready, it.status);
WIRE_FIELDS(report::Ended, it.id, it.ending, it.inline_output, it.output_in_file, it.notice);
WIRE_FIELDS(report::Taken, it.id);
WIRE_FIELDS(report::Recalled);
WIRE_FIELDS(OutputGrew, it.job);
WIRE_FIELDS(DiskLow);

#undef WIRE_FIELDS

namespace {

template <class Message>
std::string encode_variant(const Message& message) {
    std::string bytes;
    Writer writer(bytes);
    writer.put(message.index());
    std::visit([&](const auto& content) { writer.put(content); }, message);
    return bytes;
}

template <class Message, std::size_t Index = 0>
std::optional<Message> decode_alternative(std::size_t index, Reader& reader) {
    if constexpr (Index == std::variant_size_v<Message>) {
        return std::nullopt;
    } else {
        if (index != Index) return decode_alternative<Message, Index + 1>(index, reader);
        std::variant_alternative_t<Index, Message> content{};
        reader.get(content);
        return Message(std::move(content));
    }
}

template <class Message>
std::optional<Message> decode_variant(std::string_view bytes) {
    Reader reader(bytes);
    std::size_t index = 0;
    reader.get(index);
    return decode_alternative<Message>(index, reader);
}

}  // namespace

std::string encode(const ToKeeper& message) {
    return encode_variant(message);
}

std::string encode(const FromKeeper& message) {
    return encode_variant(message);
}

std::optional<ToKeeper> decode_to_keeper(std::string_view bytes) {
    return decode_variant<ToKeeper>(bytes);
}

std::optional<FromKeeper> decode_from_keeper(std::string_view bytes) {
    return decode_variant<FromKeeper>(bytes);
}

}  // namespace cgjob::wire
