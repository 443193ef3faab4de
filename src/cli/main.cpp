#include <csignal>
#include <cstdlib>
#include <exception>

#include "cgjob/cli/command_line.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/process.hpp"

int main(int argc, char** argv) {
    using namespace cgjob;
    try {
        sys::occupy_standard_fds();
        // A closed pipe must first cancel the jobs that were writing to it.
        std::signal(SIGPIPE, SIG_IGN);
        const int status = cli::run_command_line({argv + std::min(argc, 1), argv + argc});
#ifndef __SANITIZE_ADDRESS__
        // Nothing is buffered, and the libraries' own clean-up would only take time.
        std::_Exit(status);
#endif
        return status;
    } catch (const cli::ClosedPipe&) {
        sys::reset_signals();
        std::raise(SIGPIPE);
        return 128 + SIGPIPE;
    } catch (const Failure& failure) {
        cli::warn(failure.what());
        return failure.code() == Errc::singleton_busy ? cli::singleton_busy_status : cli::own_error_status;
    } catch (const std::exception& error) {
        cli::warn(error.what());
        return cli::own_error_status;
    }
}
