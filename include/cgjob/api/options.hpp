#pragma once

#include <string>
#include <vector>

#include "cgjob/core/option_table.hpp"
#include "cgjob/sys/bus_message.hpp"

// Options as an a{sv}.
namespace cgjob::api {

// The contents of a variant with this signature.
Expected<OptionValue> read_option_value(sys::Message& message, const std::string& signature);

// Reads the variant that the message stands in as the option `name`. Throws what is wrong with it.
template <class Target>
void read_option(sys::Message& message, const std::string& name, const std::string& signature,
                 OptionTable<Target> table, OptionTexts& texts) {
    must(find_option(table, name));
    auto value = read_option_value(message, signature);
    if (!value) throw Failure(about_option(name, value.error()));
    must(add_option(table, texts, name, std::move(*value)));
}

template <class Target>
OptionTexts read_options(sys::Message& message, OptionTable<Target> table) {
    OptionTexts texts;
    message.read_entries([&](const std::string& name, const std::string& signature) {
        read_option(message, name, signature, table, texts);
    });
    return texts;
}

// Into an a{sv} that is open. Text goes as strings where the bus can carry it, else as bytes.
void write_word_entry(sys::Message& message, const std::string& key, const std::string& word);
void write_words_entry(sys::Message& message, const std::string& key, const std::vector<std::string>& words);
void write_option_entries(sys::Message& message, const OptionTexts& texts);

// An aay.
std::vector<sys::Bytes> as_bytes(const std::vector<std::string>& words);
std::vector<std::string> read_byte_words(sys::Message& message);

}  // namespace cgjob::api

// For sending; what is received goes through read_options and its table.
template <>
struct cgjob::sys::Codec<cgjob::OptionTexts> {
    static std::string signature() { return "a{sv}"; }
    static void write(Message& message, const OptionTexts& texts) {
        message.write_container('a', "{sv}", [&] { api::write_option_entries(message, texts); });
    }
};
