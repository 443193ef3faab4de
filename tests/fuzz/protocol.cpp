#include "cgjob/slurm/protocol.hpp"
#include "cgjob/wire/messages.hpp"
#include "fuzz/targets.hpp"

namespace cgjob::fuzz {
namespace {

template <class Decode>
bool is_malformed(Decode decode, std::string_view bytes) {
    try {
        decode(bytes);
        return false;
    } catch (const Failure&) {
        return true;
    }
}

template <class Decode>
void check_messages(Decode decode, std::string_view input) {
    if (is_malformed(decode, input)) return;
    const auto message = decode(input);
    if (!message) return;
    const std::string bytes = wire::encode(*message);
    const auto again = decode(bytes);
    require(again && again->index() == message->index() && wire::encode(*again) == bytes,
            "a message comes back as it was sent");
    require(is_malformed(decode, std::string_view(bytes).substr(0, input.size() % bytes.size())),
            "a message that is cut short is not taken for a whole one");
}

}  // namespace

void protocol(std::string_view input) {
    check_messages(wire::decode_to_keeper, input);
    check_messages(wire::decode_from_keeper, input);
    // An agent is its user's process.
    if (is_malformed(slurm::decode_answer, input)) return;
    const std::string answer = slurm::encode(slurm::decode_answer(input));
    require(slurm::encode(slurm::decode_answer(answer)) == answer, "an answer comes back as it was sent");
}

}  // namespace cgjob::fuzz
