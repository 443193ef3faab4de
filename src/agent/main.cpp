#include <sys/stat.h>
#include <unistd.h>

#include "cgjob/agent/agent.hpp"
#include "cgjob/sys/log.hpp"

int main(int argc, char**) {
    using namespace cgjob;
    try {
        struct stat input {};
        if (argc > 1 || fstat(STDIN_FILENO, &input) < 0 || !S_ISSOCK(input.st_mode))
            fail(Errc::invalid_argument, "cgjob-keeper starts this program, with a socket for its input");
        // The keeper gives it the socket for all three.
        const sys::Fd daemon = sys::Fd::duplicate(STDIN_FILENO);
        const sys::Fd null = sys::open(AT_FDCWD, "/dev/null", O_RDWR);
        for (const int number : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) dup2(null.get(), number);
        agent::serve(daemon);
        return 0;
    } catch (const std::exception& error) {
        sys::log(LOG_ERR, "{}", error.what());
        return 1;
    }
}
