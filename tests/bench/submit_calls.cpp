// Submits a program many times as an application would: one Submit call after another, on one connection.
// Each job gets a number as its argument.
//
//   submit-calls BUS_ADDRESS JOBS PROGRAM

#include <systemd/sd-bus.h>

#include <cstdio>
#include <cstdlib>
#include <string>

int main(int argc, char** argv) {
    if (argc != 4) return 2;
    sd_bus* bus = nullptr;
    if (sd_bus_new(&bus) < 0 || sd_bus_set_address(bus, argv[1]) < 0 || sd_bus_set_bus_client(bus, 1) < 0 ||
        sd_bus_start(bus) < 0) {
        std::fprintf(stderr, "cannot connect to %s\n", argv[1]);
        return 1;
    }
    for (auto left = std::strtoul(argv[2], nullptr, 10); left > 0; --left) {
        sd_bus_error error{};
        if (sd_bus_call_method(bus, "org.cgjob.Runner1", "/org/cgjob/Runner1", "org.cgjob.Runner1.Manager",
                               "Submit", &error, nullptr, "asa{sv}", 2, argv[3], std::to_string(left).c_str(),
                               0) < 0) {
            std::fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
}
