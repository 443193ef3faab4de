#include "cgjob/slurm/protocol.hpp"

#include "cgjob/wire/fields.hpp"

namespace cgjob::wire {

WIRE_FIELDS(slurm::News, it.node, it.started_at, it.signalled_at, it.ending, it.in_doubt);
WIRE_FIELDS(slurm::request::Run, it.argv, it.input);
WIRE_FIELDS(slurm::request::Prepare::Spec, it.index, it.launch);
WIRE_FIELDS(slurm::request::Prepare, it.spool, it.make_spool, it.token, it.specs, it.spool_in_use);
WIRE_FIELDS(slurm::request::Look::Item, it.token, it.index, it.offset, it.seal, it.final, it.stop,
            it.signals);
WIRE_FIELDS(slurm::request::Look, it.spool, it.most_output, it.items);
WIRE_FIELDS(slurm::request::Remove, it.spool, it.token);
WIRE_FIELDS(slurm::request::Discard, it.spool, it.token, it.indices);
WIRE_FIELDS(slurm::Sighting, it.trouble, it.missing, it.sealed, it.news, it.output, it.output_size, it.log);
WIRE_FIELDS(slurm::Answer, it.outcome, it.text, it.sightings);

}  // namespace cgjob::wire

namespace cgjob::slurm {
namespace {

template <class Record>
std::string encode_record(const Record& record) {
    std::string bytes;
    wire::Writer(bytes).put(record);
    return bytes;
}

template <class Record>
Record decode_record(std::string_view bytes) {
    Record record;
    wire::Reader(bytes, most_looked_at).get(record);
    return record;
}

}  // namespace

std::string encode(const Request& request) {
    return wire::encode_variant(request);
}

std::string encode(const Answer& answer) {
    return encode_record(answer);
}

std::string encode(const ToShim& message) {
    return wire::encode_variant(message);
}

std::string encode(const News& news) {
    return encode_record(news);
}

std::optional<Request> decode_request(std::string_view bytes) {
    return wire::decode_variant<Request>(bytes);
}

std::optional<ToShim> decode_to_shim(std::string_view bytes) {
    return wire::decode_variant<ToShim>(bytes);
}

Answer decode_answer(std::string_view bytes) {
    return decode_record<Answer>(bytes);
}

News decode_news(std::string_view bytes) {
    return decode_record<News>(bytes);
}

}  // namespace cgjob::slurm
