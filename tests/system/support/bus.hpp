#pragma once

#include <systemd/sd-bus.h>

#include <memory>
#include <string>

#include "system/support/json.hpp"
#include "system/support/process.hpp"

namespace cgjob::test {

inline constexpr const char* kBusName = "org.cgjob.Runner1";
inline constexpr const char* kManagerPath = "/org/cgjob/Runner1";
inline constexpr const char* kManagerInterface = "org.cgjob.Runner1.Manager";
inline constexpr const char* kJobInterface = "org.cgjob.Runner1.Job";

std::string job_path(Id id);

struct Reply {
    // Empty on success. The runner's own errors come without their prefix: "Stopping".
    std::string error;
    std::string message;
    // The arguments as an array. A dictionary is an object, a struct is an array, a variant is its
    // content, and `ay` and the content of a passed fd are strings.
    Json values;

    // Throws if the call failed.
    const Json& at(std::size_t index) const;
};

// A connection to the runner that shares no code with the cgjob client.
class Bus {
public:
    // The bus takes the connection for this user's.
    explicit Bus(const std::string& address, const std::string& user = "root");

    // Calls a method of the manager, with arguments as for sd_bus_message_append.
    template <typename... Arguments>
    Reply call(const char* method, const char* signature = "", Arguments... arguments) {
        return finish(message(method, signature, arguments...));
    }

    // As call, but neither waits for the reply nor ever reads it.
    template <typename... Arguments>
    void send(const char* method, const char* signature, Arguments... arguments) {
        post(message(method, signature, arguments...));
    }

    // Options are strings, spelled as on the command line.
    Reply submit(const Words& argv, const std::map<std::string, std::string>& options = {});
    Reply job_properties(Id id);
    Reply properties(const std::string& path, const char* interface);
    Reply property(const std::string& path, const char* interface, const std::string& name);

    // Keeps the manager's signals from now on; `signals` gives the arguments of those received so far.
    void subscribe();
    Json signals(const std::string& name);

private:
    struct Release {
        void operator()(sd_bus* bus) const { sd_bus_close_unref(bus); }
        void operator()(sd_bus_message* message) const { sd_bus_message_unref(message); }
    };
    using Message = std::unique_ptr<sd_bus_message, Release>;

    template <typename... Arguments>
    Message message(const char* method, const char* signature, Arguments... arguments) {
        Message request = new_call(kManagerPath, kManagerInterface, method);
        check(sd_bus_message_append(request.get(), signature, arguments...));
        return request;
    }

    static int check(int result);
    static Json read_values(sd_bus_message* message);
    Message new_call(const std::string& path, const char* interface, const char* method);
    Reply finish(const Message& request);
    void post(const Message& request);

    std::unique_ptr<sd_bus, Release> bus_;
    Json signals_ = Json::object();
};

}  // namespace cgjob::test
