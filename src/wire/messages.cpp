#include "cgjob/wire/messages.hpp"

#include "cgjob/wire/fields.hpp"

namespace cgjob::wire {

WIRE_FIELDS(Hello, it.protocol);
WIRE_FIELDS(Settings, it.keep_free, it.user_bytes);
WIRE_FIELDS(Stored, it.uid, it.bytes);
WIRE_FIELDS(Offer, it.launch, it.slots);
WIRE_FIELDS(order::Recall);
WIRE_FIELDS(HoldInput, it.job);
WIRE_FIELDS(order::Forget, it.id);
WIRE_FIELDS(order::DropInput, it.job);
WIRE_FIELDS(order::Close, it.deadline);
WIRE_FIELDS(order::Freeze, it.id, it.frozen);
WIRE_FIELDS(StartAgent, it.environment, it.identity);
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
