#include "system/raw_call.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <system_error>

namespace cgjob::test {
namespace {

void check_raw(int result) {
    if (result < 0) throw std::system_error(-result, std::generic_category(), "sd-bus");
}

std::string_view first_type(std::string_view signature) {
    std::size_t size = 0;
    for (int depth = 0;;) {
        const char letter = signature.at(size++);
        if (letter == '(' || letter == '{') ++depth;
        if (letter == ')' || letter == '}') --depth;
        if (depth == 0 && letter != 'a') return signature.substr(0, size);
    }
}

int append_plain(sd_bus_message* message, char type, const Json& value) {
    const char signature[] = {type, '\0'};
    if (type == 'd') return sd_bus_message_append(message, signature, value.get<double>());
    if (type == 't' || type == 'x') return sd_bus_message_append(message, signature, value.get<Id>());
    if (value.is_number()) return sd_bus_message_append(message, signature, value.get<std::uint32_t>());
    const char* text = value.get_ref<const std::string&>().c_str();
    if (type != 'h') return sd_bus_message_append(message, signature, text);
    const int fd = open(text, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    const int result = sd_bus_message_append(message, signature, fd);
    close(fd);
    return result;
}

void append_value(sd_bus_message* message, std::string_view type, const Json& value) {
    if (type == "ay") {
        const auto& bytes = value.get_ref<const std::string&>();
        return check_raw(sd_bus_message_append_array(message, 'y', bytes.data(), bytes.size()));
    }
    if (type == "v") {
        const std::string content = value.at(0);
        check_raw(sd_bus_message_open_container(message, 'v', content.c_str()));
        append_value(message, content, value.at(1));
    } else if (type.starts_with('a')) {
        check_raw(sd_bus_message_open_container(message, 'a', std::string(type.substr(1)).c_str()));
        for (const Json& item : value) append_value(message, type.substr(1), item);
    } else if (type.size() > 1) {
        std::string_view members = type.substr(1, type.size() - 2);
        check_raw(sd_bus_message_open_container(message, type.starts_with('(') ? 'r' : 'e',
                                                std::string(members).c_str()));
        for (const Json& member : value) {
            append_value(message, first_type(members), member);
            members.remove_prefix(first_type(members).size());
        }
    } else {
        return check_raw(append_plain(message, type.front(), value));
    }
    check_raw(sd_bus_message_close_container(message));
}

}  // namespace

Json option_entry(const std::string& key, const std::string& type, const Json& value) {
    return Json::array({key, Json::array({type, value})});
}

Reply raw_call(const std::string& method, const std::vector<Argument>& arguments) {
    // Kept for the whole run, as connecting takes longer than most calls.
    static sd_bus* bus = nullptr;
    while (bus != nullptr && sd_bus_process(bus, nullptr) > 0) continue;
    if (bus == nullptr || sd_bus_is_open(bus) <= 0) {
        sd_bus_close_unref(bus);
        check_raw(sd_bus_open_system(&bus));
    }
    sd_bus_message* request = nullptr;
    check_raw(sd_bus_message_new_method_call(bus, &request, kBusName, kManagerPath, kManagerInterface,
                                             method.c_str()));
    const std::unique_ptr<sd_bus_message, decltype(&sd_bus_message_unref)> owner(request,
                                                                                 sd_bus_message_unref);
    for (const auto& [type, value] : arguments) append_value(request, type, value);

    sd_bus_error error{};
    if (sd_bus_call(bus, request, std::chrono::microseconds(5 * patience()).count(), &error, nullptr) >= 0)
        return {};
    Reply refusal{.error = error.name, .message = error.message != nullptr ? error.message : ""};
    sd_bus_error_free(&error);
    const std::string prefix = std::string(kBusName) + ".Error.";
    if (refusal.error.starts_with(prefix)) refusal.error.erase(0, prefix.size());
    return refusal;
}

std::uint64_t job_total(Bus& bus, const std::string& name) {
    return bus.call("Overview", "u", 1).at(1).at(name);
}

}  // namespace cgjob::test
