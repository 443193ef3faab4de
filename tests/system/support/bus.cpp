#include "system/support/bus.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <system_error>

#include "system/support/files.hpp"

namespace cgjob::test {
namespace {

template <typename Value>
Value read_as(sd_bus_message* message, char type) {
    Value value{};
    if (sd_bus_message_read_basic(message, type, &value) <= 0) throw std::runtime_error("unreadable reply");
    return value;
}

Json read_basic(sd_bus_message* message, char type) {
    switch (type) {
        case 'b':
            return read_as<int>(message, type) != 0;
        case 'y':
            return read_as<std::uint8_t>(message, type);
        case 'i':
            return read_as<std::int32_t>(message, type);
        case 'u':
            return read_as<std::uint32_t>(message, type);
        case 'x':
            return read_as<std::int64_t>(message, type);
        case 't':
            return read_as<std::uint64_t>(message, type);
        case 'd':
            return read_as<double>(message, type);
        case 's':
        case 'o':
            return read_as<const char*>(message, type);
        case 'h':
            return read_file(fmt::format("/proc/self/fd/{}", read_as<int>(message, type)));
        default:
            throw std::runtime_error(fmt::format("unexpected bus type {}", type));
    }
}

Json shape_container(char type, std::string_view contents, Json items) {
    if (type == SD_BUS_TYPE_VARIANT) return items.at(0);
    if (type != SD_BUS_TYPE_ARRAY) return items;
    if (contents == "y") {
        std::string bytes;
        for (const Json& byte : items) bytes += static_cast<char>(byte.get<int>());
        return bytes;
    }
    if (!contents.starts_with('{')) return items;
    Json object = Json::object();
    for (const Json& entry : items) object[entry.at(0).get<std::string>()] = entry.at(1);
    return object;
}

// Changes the effective user of this thread alone, which the C library's call would not.
class ActingAs {
public:
    explicit ActingAs(uid_t uid) {
        if (syscall(SYS_setresuid, -1, uid, -1) < 0)
            throw std::system_error(errno, std::generic_category(), "setresuid");
    }
    ActingAs(const ActingAs&) = delete;
    ActingAs& operator=(const ActingAs&) = delete;
    ~ActingAs() { syscall(SYS_setresuid, -1, getuid(), -1); }
};

}  // namespace

std::string job_path(Id id) {
    return fmt::format("{}/job/{}", kManagerPath, id);
}

const Json& Reply::at(std::size_t index) const {
    if (!error.empty()) throw std::runtime_error(error + ": " + message);
    return values.at(index);
}

Bus::Bus(const std::string& address, const std::string& user) {
    sd_bus* bus = nullptr;
    check(sd_bus_new(&bus));
    bus_.reset(bus);
    check(sd_bus_set_address(bus, address.c_str()));
    check(sd_bus_set_bus_client(bus, 1));
    const ActingAs acting(uid_of(user));
    check(sd_bus_start(bus));
    // This waits for the handshake, in which the bus learns who is calling.
    const char* name = nullptr;
    check(sd_bus_get_unique_name(bus, &name));
}

int Bus::check(int result) {
    if (result < 0) throw std::system_error(-result, std::generic_category(), "sd-bus");
    return result;
}

Json Bus::read_values(sd_bus_message* message) {
    Json values = Json::array();
    char type = 0;
    const char* peeked = nullptr;
    while (check(sd_bus_message_peek_type(message, &type, &peeked)) > 0) {
        if (peeked == nullptr) {
            values.push_back(read_basic(message, type));
            continue;
        }
        const std::string contents = peeked;
        check(sd_bus_message_enter_container(message, type, contents.c_str()));
        values.push_back(shape_container(type, contents, read_values(message)));
        check(sd_bus_message_exit_container(message));
    }
    return values;
}

Bus::Message Bus::new_call(const std::string& path, const char* interface, const char* method) {
    sd_bus_message* request = nullptr;
    check(sd_bus_message_new_method_call(bus_.get(), &request, kBusName, path.c_str(), interface, method));
    return Message(request);
}

Reply Bus::finish(const Message& request) {
    sd_bus_error error{};
    sd_bus_message* raw = nullptr;
    const auto limit = std::chrono::microseconds(patience()).count();
    if (sd_bus_call(bus_.get(), request.get(), limit, &error, &raw) >= 0) {
        const Message reply(raw);
        return {.values = read_values(raw)};
    }
    Reply failure{.error = error.name, .message = error.message != nullptr ? error.message : ""};
    sd_bus_error_free(&error);
    const std::string prefix = fmt::format("{}.Error.", kBusName);
    if (failure.error.starts_with(prefix)) failure.error.erase(0, prefix.size());
    return failure;
}

void Bus::post(const Message& request) {
    // Asking for the cookie makes the call one that expects a reply.
    std::uint64_t cookie = 0;
    check(sd_bus_send(bus_.get(), request.get(), &cookie));
    check(sd_bus_flush(bus_.get()));
}

Reply Bus::submit(const Words& argv, const std::map<std::string, std::string>& options) {
    const Message request = new_call(kManagerPath, kManagerInterface, "Submit");
    check(sd_bus_message_open_container(request.get(), 'a', "s"));
    for (const auto& word : argv) check(sd_bus_message_append(request.get(), "s", word.c_str()));
    check(sd_bus_message_close_container(request.get()));
    check(sd_bus_message_open_container(request.get(), 'a', "{sv}"));
    for (const auto& [name, value] : options) {
        check(sd_bus_message_append(request.get(), "{sv}", name.c_str(), "s", value.c_str()));
    }
    check(sd_bus_message_close_container(request.get()));
    return finish(request);
}

Reply Bus::job_properties(Id id) {
    return properties(job_path(id), kJobInterface);
}

Reply Bus::properties(const std::string& path, const char* interface) {
    const Message request = new_call(path, "org.freedesktop.DBus.Properties", "GetAll");
    check(sd_bus_message_append(request.get(), "s", interface));
    return finish(request);
}

Reply Bus::property(const std::string& path, const char* interface, const std::string& name) {
    const Message request = new_call(path, "org.freedesktop.DBus.Properties", "Get");
    check(sd_bus_message_append(request.get(), "ss", interface, name.c_str()));
    return finish(request);
}

void Bus::subscribe() {
    const auto keep = [](sd_bus_message* signal, void* signals, sd_bus_error*) {
        (*static_cast<Json*>(signals))[sd_bus_message_get_member(signal)].push_back(read_values(signal));
        return 0;
    };
    check(sd_bus_match_signal(bus_.get(), nullptr, nullptr, kManagerPath, kManagerInterface, nullptr, keep,
                              &signals_));
}

Json Bus::signals(const std::string& name) {
    while (sd_bus_process(bus_.get(), nullptr) > 0) continue;
    return signals_.value(name, Json::array());
}

}  // namespace cgjob::test
