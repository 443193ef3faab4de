#pragma once

#include <systemd/sd-bus.h>

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {

// An `ay`, where std::string is an `s`.
struct Bytes {
    std::string value;
};

// An `o`.
struct ObjectPath {
    std::string value;
};

// How a C++ type travels: signature(), write(Message&, const T&) and read(Message&).
template <class T>
struct Codec;

// A shared reference to a bus message, with typed access to its body.
class Message {
public:
    Message() = default;
    // Takes a reference of its own.
    explicit Message(sd_bus_message* message) : message_(sd_bus_message_ref(message)) {}
    Message(const Message& other) : Message(other.message_) {}
    Message(Message&& other) noexcept : message_(std::exchange(other.message_, nullptr)) {}
    Message& operator=(Message other) noexcept {
        std::swap(message_, other.message_);
        return *this;
    }
    ~Message() { sd_bus_message_unref(message_); }

    // Takes over the reference that a libsystemd call returned.
    static Message adopt(sd_bus_message* message);

    [[nodiscard]] sd_bus_message* get() const { return message_; }
    [[nodiscard]] std::string sender() const;

    [[nodiscard]] Message make_reply() const;
    [[nodiscard]] Message make_error(const std::string& name, std::string_view text) const;
    // A peer that has gone is no error.
    void send() const;

    template <class... Ts>
    Message& write(const Ts&... values) {
        (Codec<Ts>::write(*this, values), ...);
        return *this;
    }

    template <class T>
    T read() {
        return Codec<T>::read(*this);
    }

    template <class... Ts>
    std::tuple<Ts...> read_all() {
        return std::tuple<Ts...>{read<Ts>()...};
    }

    // `type` is 'a', 'r', 'e' or 'v'; `fill` writes the contents.
    template <class Fill>
    void write_container(char type, const std::string& contents, Fill fill) {
        check_sd(sd_bus_message_open_container(message_, type, contents.c_str()), "write a bus message");
        fill();
        check_sd(sd_bus_message_close_container(message_), "write a bus message");
    }

    template <class Take>
    void read_container(char type, Take take) {
        check_sd(sd_bus_message_enter_container(message_, type, inner_signature()), "read a bus message");
        take();
        check_sd(sd_bus_message_exit_container(message_), "read a bus message");
    }

    template <class T>
    void write_variant(const T& value) {
        write_container('v', Codec<T>::signature(), [&] { write(value); });
    }

    // One entry of an a{sv}.
    template <class T>
    void write_entry(const std::string& key, const T& value) {
        write_container('e', "sv", [&] { write(key).write_variant(value); });
    }

    // Calls `take(key, signature)` inside each variant of an a{sv}; it must read or skip the value.
    template <class Take>
    void read_entries(Take take) {
        read_container('a', [&] {
            while (!at_end()) {
                read_container('e', [&] {
                    const auto key = read<std::string>();
                    const std::string signature = inner_signature();
                    read_container('v', [&] { take(key, signature); });
                });
            }
        });
    }

    // Of the container that is being read.
    [[nodiscard]] bool at_end() const;
    // Of the container that comes next.
    [[nodiscard]] const char* inner_signature() const;
    void skip();

    void write_basic(char type, const void* value);
    void read_basic(char type, void* value);

private:
    sd_bus_message* message_ = nullptr;
};

template <class T, char Type, class Raw = T>
struct BasicCodec {
    static std::string signature() { return {Type}; }
    static void write(Message& message, T value) {
        const auto raw = static_cast<Raw>(value);
        message.write_basic(Type, &raw);
    }
    static T read(Message& message) {
        Raw raw{};
        message.read_basic(Type, &raw);
        return static_cast<T>(raw);
    }
};

// clang-format off
template <> struct Codec<bool> : BasicCodec<bool, 'b', int> {};
template <> struct Codec<std::uint8_t> : BasicCodec<std::uint8_t, 'y'> {};
template <> struct Codec<std::int16_t> : BasicCodec<std::int16_t, 'n'> {};
template <> struct Codec<std::uint16_t> : BasicCodec<std::uint16_t, 'q'> {};
template <> struct Codec<std::int32_t> : BasicCodec<std::int32_t, 'i'> {};
template <> struct Codec<std::uint32_t> : BasicCodec<std::uint32_t, 'u'> {};
template <> struct Codec<std::int64_t> : BasicCodec<std::int64_t, 'x'> {};
template <> struct Codec<std::uint64_t> : BasicCodec<std::uint64_t, 't'> {};
template <> struct Codec<double> : BasicCodec<double, 'd'> {};
// clang-format on

template <>
struct Codec<std::string> {
    static std::string signature() { return "s"; }
    // What the bus cannot carry is sent as U+FFFD, so that one bad name does not break a listing.
    static void write(Message& message, const std::string& text);
    static std::string read(Message& message);
};

template <>
struct Codec<ObjectPath> {
    static std::string signature() { return "o"; }
    static void write(Message& message, const ObjectPath& path);
    static ObjectPath read(Message& message);
};

template <>
struct Codec<Bytes> {
    static std::string signature() { return "ay"; }
    static void write(Message& message, const Bytes& bytes);
    static Bytes read(Message& message);
};

template <>
struct Codec<Fd> {
    static std::string signature() { return "h"; }
    static void write(Message& message, const Fd& fd);
    static Fd read(Message& message);
};

template <class T>
struct Codec<std::vector<T>> {
    static std::string signature() { return "a" + Codec<T>::signature(); }
    static void write(Message& message, const std::vector<T>& items) {
        message.write_container('a', Codec<T>::signature(), [&] {
            for (const T& item : items) message.write(item);
        });
    }
    static std::vector<T> read(Message& message) {
        std::vector<T> items;
        message.read_container('a', [&] {
            while (!message.at_end()) items.push_back(message.read<T>());
        });
        return items;
    }
};

template <class... Ts>
struct Codec<std::tuple<Ts...>> {
    static std::string contents() { return (Codec<Ts>::signature() + ...); }
    static std::string signature() { return "(" + contents() + ")"; }
    static void write(Message& message, const std::tuple<Ts...>& fields) {
        message.write_container(
            'r', contents(), [&] { std::apply([&](const Ts&... each) { message.write(each...); }, fields); });
    }
    static std::tuple<Ts...> read(Message& message) {
        std::tuple<Ts...> fields;
        message.read_container('r', [&] { fields = message.read_all<Ts...>(); });
        return fields;
    }
};

template <class T>
struct Codec<std::map<std::string, T, std::less<>>> {
    using Map = std::map<std::string, T, std::less<>>;
    static std::string signature() { return "a{s" + Codec<T>::signature() + "}"; }
    static void write(Message& message, const Map& map) {
        message.write_container('a', signature().substr(1), [&] {
            for (const auto& entry : map) {
                message.write_container('e', "s" + Codec<T>::signature(),
                                        [&] { message.write(entry.first, entry.second); });
            }
        });
    }
    static Map read(Message& message) {
        Map map;
        message.read_container('a', [&] {
            while (!message.at_end()) {
                message.read_container('e', [&] {
                    auto key = message.read<std::string>();
                    map.insert_or_assign(std::move(key), message.read<T>());
                });
            }
        });
        return map;
    }
};

}  // namespace cgjob::sys
