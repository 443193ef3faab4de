#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "cgjob/core/error.hpp"

// The encoding of messages. A number is a base-128 varint. A string, a list and a record are their size
// in bytes and then their content, so that a reader can tell where one ends without knowing all of it.
// An optional value is a list of at most one.
namespace cgjob::wire {

// Specialised for each record with `of(record)`, which ties its fields in their order on the wire.
template <class T>
struct Fields;

class Writer {
public:
    explicit Writer(std::string& out) : out_(&out) {}

    template <class T>
    void put(const T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            auto rest = static_cast<std::uint64_t>(value);
            for (; rest >= 0x80; rest >>= 7) out_->push_back(static_cast<char>(rest | 0x80));
            out_->push_back(static_cast<char>(rest));
        } else {
            nest([&](Writer inner) {
                std::apply([&](const auto&... field) { (inner.put(field), ...); }, Fields<T>::of(value));
            });
        }
    }

    void put(const std::string& text) {
        put(text.size());
        out_->append(text);
    }

    void put(std::chrono::microseconds duration) { put(duration.count()); }

    template <class Clock>
    void put(std::chrono::time_point<Clock, std::chrono::microseconds> time) {
        put(time.time_since_epoch());
    }

    template <class T>
    void put(const std::optional<T>& value) {
        nest([&](Writer inner) {
            if (value) inner.put(*value);
        });
    }

    template <class T>
    void put(const std::vector<T>& items) {
        nest([&](Writer inner) {
            for (const T& item : items) inner.put(item);
        });
    }

private:
    template <class Fill>
    void nest(Fill fill) {
        std::string content;
        fill(Writer(content));
        put(content);
    }

    std::string* out_;
};

class Reader {
public:
    // One byte can stand for a large record, so the lists of a peer that is not trusted need a bound.
    explicit Reader(std::string_view in, std::size_t longest_list = SIZE_MAX)
        : in_(in), longest_list_(longest_list) {}

    template <class T>
    void get(T& value) {
        if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            value = static_cast<T>(number());
        } else {
            Reader inner(block(), longest_list_);
            std::apply([&](auto&... field) { ((inner.in_.empty() ? void() : inner.get(field)), ...); },
                       Fields<T>::of(value));
        }
    }

    void get(std::string& text) { text = block(); }

    void get(std::chrono::microseconds& duration) { duration = std::chrono::microseconds(number()); }

    template <class Clock>
    void get(std::chrono::time_point<Clock, std::chrono::microseconds>& time) {
        time = std::chrono::time_point<Clock, std::chrono::microseconds>(std::chrono::microseconds(number()));
    }

    template <class T>
    void get(std::optional<T>& value) {
        if (Reader inner(block(), longest_list_); !inner.in_.empty()) inner.get(value.emplace());
    }

    template <class T>
    void get(std::vector<T>& items) {
        for (Reader inner(block(), longest_list_); !inner.in_.empty();) {
            if (items.size() == longest_list_) malformed();
            inner.get(items.emplace_back());
        }
    }

private:
    [[noreturn]] static void malformed() {
        fail(Errc::failed, "a message between cgjob's programs is malformed");
    }

    std::uint64_t number() {
        std::uint64_t value = 0;
        for (int shift = 0; shift < 64 && !in_.empty(); shift += 7) {
            const auto byte = static_cast<unsigned char>(in_.front());
            in_.remove_prefix(1);
            value |= std::uint64_t{byte & 0x7fU} << shift;
            if (byte < 0x80) return value;
        }
        malformed();
    }

    std::string_view block() {
        const std::uint64_t size = number();
        if (size > in_.size()) malformed();
        const std::string_view content = in_.substr(0, size);
        in_.remove_prefix(size);
        return content;
    }

    std::string_view in_;
    std::size_t longest_list_;
};

// A variant is the index of its alternative and then that. One from a later release decodes as none.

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

}  // namespace cgjob::wire
