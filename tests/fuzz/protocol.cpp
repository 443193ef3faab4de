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
}

}  // namespace cgjob::fuzz
