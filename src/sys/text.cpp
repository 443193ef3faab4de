#include "cgjob/sys/text.hpp"

#include <fmt/core.h>
#include <glib.h>
#include <systemd/sd-id128.h>

#include <algorithm>
#include <array>

#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {
namespace {

constexpr gunichar not_utf8 = 0xffffffff;

// Keeps each character that passes, and puts `substitute(its bytes)` for the others.
template <class Passes, class Substitute>
std::string filtered(std::string_view bytes, Passes passes, Substitute substitute) {
    std::string text;
    text.reserve(bytes.size());
    while (!bytes.empty()) {
        gunichar character = static_cast<unsigned char>(bytes.front());
        if (character >= 0x80) {
            character = g_utf8_get_char_validated(bytes.data(), static_cast<gssize>(bytes.size()));
            if (character > 0x10ffff) character = not_utf8;
        }
        const auto spelling =
            bytes.substr(0, character == not_utf8 ? 1 : g_unichar_to_utf8(character, nullptr));
        if (character != not_utf8 && passes(character)) {
            text += spelling;
        } else {
            text += substitute(spelling);
        }
        bytes.remove_prefix(spelling.size());
    }
    return text;
}

std::string_view replacement_character(std::string_view) {
    return "\uFFFD";
}

bool is_bus_character(gunichar character) {
    return character != 0 && (character < 0xfdd0 || character > 0xfdef) && (character & 0xfffe) != 0xfffe;
}

// Line separators and changes of writing direction can disguise a line as well as ESC can.
bool is_harmless(gunichar character) {
    return g_unichar_iscntrl(character) == FALSE && (character < 0x2028 || character > 0x202e) &&
           (character < 0x2066 || character > 0x2069) && is_bus_character(character);
}

std::string escaped(std::string_view bytes) {
    if (bytes == "\n") return "\\n";
    if (bytes == "\t") return "\\t";
    if (bytes == "\r") return "\\r";
    std::string text;
    for (const unsigned char byte : bytes) text += fmt::format("\\x{:02x}", byte);
    return text;
}

}  // namespace

std::string valid_utf8(std::string_view bytes) {
    return filtered(
        bytes, [](gunichar) { return true; }, replacement_character);
}

bool is_bus_text(std::string_view bytes) {
    const auto is_ascii = [](unsigned char byte) { return byte > 0 && byte < 0x80; };
    return std::all_of(bytes.begin(), bytes.end(), is_ascii) || bus_text(bytes) == bytes;
}

std::string bus_text(std::string_view bytes) {
    return filtered(bytes, is_bus_character, replacement_character);
}

std::string printable(std::string_view bytes) {
    return filtered(bytes, is_harmless, escaped);
}

std::string random_token() {
    sd_id128_t id{};
    check_sd(sd_id128_randomize(&id), "make a random token");
    std::array<char, SD_ID128_STRING_MAX> text{};
    return sd_id128_to_string(id, text.data());
}

}  // namespace cgjob::sys
