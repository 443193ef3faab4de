// Submits a program many times as an application would: by Submit calls on one connection, of which so many
// may await their replies. Each job gets a number as its argument.
//
//   submit-calls BUS_ADDRESS JOBS AT_ONCE PROGRAM

#include <systemd/sd-bus.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void require(bool holds, const char* complaint) {
    if (holds) return;
    std::fprintf(stderr, "%s\n", complaint);
    std::_Exit(1);
}

int count_reply(sd_bus_message* reply, void* answered, sd_bus_error*) {
    if (const sd_bus_error* error = sd_bus_message_get_error(reply)) require(false, error->message);
    ++*static_cast<unsigned long*>(answered);
    return 1;
}

}  // namespace

int main(int argc, char** argv) {
    if (argc != 5) return 2;
    sd_bus* bus = nullptr;
    require(sd_bus_new(&bus) >= 0 && sd_bus_set_address(bus, argv[1]) >= 0 &&
                sd_bus_set_bus_client(bus, 1) >= 0 && sd_bus_start(bus) >= 0,
            "cannot connect to the bus");
    const auto jobs = std::strtoul(argv[2], nullptr, 10);
    const auto at_once = std::strtoul(argv[3], nullptr, 10);
    unsigned long answered = 0;
    for (unsigned long sent = 0; answered < jobs;) {
        if (sent < jobs && sent - answered < at_once) {
            require(sd_bus_call_method_async(bus, nullptr, "org.cgjob.Runner1", "/org/cgjob/Runner1",
                                             "org.cgjob.Runner1.Manager", "Submit", count_reply, &answered,
                                             "asa{sv}", 2, argv[4], std::to_string(++sent).c_str(), 0) >= 0,
                    "cannot send a call");
            continue;
        }
        const int progress = sd_bus_process(bus, nullptr);
        require(progress > 0 || (progress == 0 && sd_bus_wait(bus, UINT64_MAX) >= 0), "the bus is gone");
    }
}
