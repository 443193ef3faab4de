// One program holds every target; CGJOB_FUZZ_TARGET chooses among them.
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "fuzz/targets.hpp"

namespace cgjob::fuzz {
namespace {

using Target = void (*)(std::string_view input);

Target chosen_target() {
    const std::map<std::string_view, Target> targets = {{"durations", durations}, {"sizes", sizes},
                                                        {"selectors", selectors}, {"options", options},
                                                        {"templates", templates}, {"protocol", protocol}};
    const char* name = std::getenv("CGJOB_FUZZ_TARGET");
    require(name != nullptr && targets.contains(name), "CGJOB_FUZZ_TARGET names a target");
    return targets.at(name);
}

}  // namespace

void require(bool holds, const char* property) {
    if (holds) return;
    fmt::print(stderr, "This does not hold: {}\n", property);
    std::abort();
}

void require_explained(const Error& error) {
    require(error.code != Errc::failed, "a refusal has a name of its own");
    // What is quoted is cut by characters, and stray continuation bytes count as none.
    const auto characters = std::count_if(error.message.begin(), error.message.end(),
                                          [](unsigned char byte) { return (byte & 0xc0) != 0x80; });
    require(characters > 0 && characters < 1000, "a refusal has a short message");
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts(1);
    for (const char byte : text) {
        if (byte == separator) {
            parts.emplace_back();
        } else {
            parts.back() += byte;
        }
    }
    return parts;
}

}  // namespace cgjob::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto target = cgjob::fuzz::chosen_target();
    target({reinterpret_cast<const char*>(data), size});
    return 0;
}
