#include "cgjob/api/options.hpp"

#include <algorithm>

#include "cgjob/sys/text.hpp"

namespace cgjob::api {
namespace {

using Words = std::vector<std::string>;

std::optional<std::int64_t> read_integer(sys::Message& message, std::string_view signature) {
    if (signature == "y") return message.read<std::uint8_t>();
    if (signature == "n") return message.read<std::int16_t>();
    if (signature == "q") return message.read<std::uint16_t>();
    if (signature == "i") return message.read<std::int32_t>();
    if (signature == "u") return message.read<std::uint32_t>();
    if (signature == "x") return message.read<std::int64_t>();
    // Every option refuses the largest signed number, so nothing is lost by stopping there.
    if (signature == "t") return std::min<std::uint64_t>(message.read<std::uint64_t>(), INT64_MAX);
    return std::nullopt;
}

Words read_integer_words(sys::Message& message, std::string_view signature) {
    Words words;
    message.read_container('a', [&] {
        while (!message.at_end()) words.push_back(std::to_string(read_integer(message, signature).value()));
    });
    return words;
}

Words read_pairs(sys::Message& message) {
    Words words;
    for (const auto& [name, value] : message.read<std::map<std::string, std::string, std::less<>>>()) {
        words.push_back(fmt::format("{}={}", name, value));
    }
    return words;
}

}  // namespace

Expected<OptionValue> read_option_value(sys::Message& message, const std::string& signature) {
    if (signature == "s") return message.read<std::string>();
    if (signature == "b") return message.read<bool>();
    if (signature == "d") return message.read<double>();
    if (signature == "ay") return message.read<sys::Bytes>().value;
    if (signature == "as") return message.read<Words>();
    if (signature == "aay") return read_byte_words(message);
    if (signature == "a{ss}") return read_pairs(message);
    if (signature == "at" || signature == "ax" || signature == "au" || signature == "ai") {
        return read_integer_words(message, signature.substr(1));
    }
    if (const auto number = read_integer(message, signature)) return *number;
    return invalid("cannot have the type \"{}\"", signature);
}

void write_word_entry(sys::Message& message, const std::string& key, const std::string& word) {
    if (sys::is_bus_text(word)) {
        message.write_entry(key, word);
    } else {
        message.write_entry(key, sys::Bytes{word});
    }
}

void write_words_entry(sys::Message& message, const std::string& key, const Words& words) {
    if (std::all_of(words.begin(), words.end(), sys::is_bus_text)) {
        message.write_entry(key, words);
    } else {
        message.write_entry(key, as_bytes(words));
    }
}

void write_option_entries(sys::Message& message, const OptionTexts& texts) {
    for (const auto& [name, words] : texts) {
        if (words.size() == 1) {
            write_word_entry(message, name, words.front());
        } else {
            write_words_entry(message, name, words);
        }
    }
}

std::vector<sys::Bytes> as_bytes(const Words& words) {
    std::vector<sys::Bytes> bytes;
    bytes.reserve(words.size());
    for (const auto& word : words) bytes.push_back({word});
    return bytes;
}

Words read_byte_words(sys::Message& message) {
    Words words;
    for (auto& bytes : message.read<std::vector<sys::Bytes>>()) words.push_back(std::move(bytes.value));
    return words;
}

}  // namespace cgjob::api
