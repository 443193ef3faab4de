#include "cgjob/sys/bus_message.hpp"

#include "cgjob/sys/text.hpp"

namespace cgjob::sys {

Message Message::adopt(sd_bus_message* message) {
    Message owner;
    owner.message_ = message;
    return owner;
}

std::string Message::sender() const {
    const char* name = sd_bus_message_get_sender(message_);
    return name != nullptr ? name : "";
}

Message Message::make_reply() const {
    sd_bus_message* reply = nullptr;
    check_sd(sd_bus_message_new_method_return(message_, &reply), "make a reply");
    return adopt(reply);
}

Message Message::make_error(const std::string& name, std::string_view text) const {
    // It may quote the request, and the bus hangs up on whoever sends too large a message.
    constexpr std::size_t longest_text = 16 << 10;
    const std::string clean = bus_text(text.substr(0, longest_text));
    const sd_bus_error error{name.c_str(), clean.c_str(), 0};
    sd_bus_message* reply = nullptr;
    check_sd(sd_bus_message_new_method_error(message_, &reply, &error), "make a reply");
    return adopt(reply);
}

void Message::send() const {
    sd_bus_send(nullptr, message_, nullptr);
}

bool Message::at_end() const {
    return check_sd(sd_bus_message_at_end(message_, 0), "read a bus message") > 0;
}

const char* Message::inner_signature() const {
    const char* contents = nullptr;
    check_sd(sd_bus_message_peek_type(message_, nullptr, &contents), "read a bus message");
    if (contents == nullptr) throw SystemFailure(EBADMSG, "read a bus message");
    return contents;
}

void Message::skip() {
    check_sd(sd_bus_message_skip(message_, nullptr), "read a bus message");
}

void Message::write_basic(char type, const void* value) {
    check_sd(sd_bus_message_append_basic(message_, type, value), "write a bus message");
}

void Message::read_basic(char type, void* value) {
    const int status = sd_bus_message_read_basic(message_, type, value);
    check_sd(status == 0 ? -EBADMSG : status, "read a bus message");
}

void Codec<std::string>::write(Message& message, const std::string& text) {
    message.write_basic('s', is_bus_text(text) ? text.c_str() : bus_text(text).c_str());
}

std::string Codec<std::string>::read(Message& message) {
    const char* text = "";
    // The bus itself lets noncharacters through.
    if (sd_bus_message_read_basic(message.get(), 's', &text) <= 0) {
        fail(Errc::invalid_argument, "a string is missing or holds a noncharacter; send such text as bytes");
    }
    return text;
}

void Codec<ObjectPath>::write(Message& message, const ObjectPath& path) {
    message.write_basic('o', path.value.c_str());
}

ObjectPath Codec<ObjectPath>::read(Message& message) {
    const char* path = "";
    message.read_basic('o', &path);
    return {path};
}

void Codec<Bytes>::write(Message& message, const Bytes& bytes) {
    check_sd(sd_bus_message_append_array(message.get(), 'y', bytes.value.data(), bytes.value.size()),
             "write a bus message");
}

Bytes Codec<Bytes>::read(Message& message) {
    const void* data = nullptr;
    std::size_t size = 0;
    check_sd(sd_bus_message_read_array(message.get(), 'y', &data, &size), "read a bus message");
    return {std::string(static_cast<const char*>(data), size)};
}

void Codec<Fd>::write(Message& message, const Fd& fd) {
    const int number = fd.get();
    message.write_basic('h', &number);
}

Fd Codec<Fd>::read(Message& message) {
    int number = -1;
    message.read_basic('h', &number);
    return Fd::duplicate(number);
}

}  // namespace cgjob::sys
