#include <unistd.h>

#include "cgjob/cli/client.hpp"
#include "cgjob/cli/console.hpp"
#include "cgjob/cli/verb.hpp"

namespace cgjob::cli {
namespace {

int become_top(const Invocation& invocation) {
    if (invocation.json || !terminal_size() || isatty(STDIN_FILENO) == 0) {
        fail(Errc::invalid_argument,
             "top is for a terminal; a script can use cgjob list --json and cgjob events --json");
    }
    // A runner that is stopped or refuses this user is told of as by any verb, and not on a blank screen.
    Client(invocation.instance).call("ListResources");
    const std::string keeper = sys::keeper_program();
    const std::string program = keeper.substr(0, keeper.rfind('/')) + "/cgjob-top";
    const std::string instance(sys::instance_name(invocation.instance));
    execl(program.c_str(), program.c_str(), instance.c_str(), nullptr);
    const int number = errno;
    fail(Errc::failed, "{}; install cgjob again", sys::SystemFailure(number, "run " + program).what());
}

}  // namespace

const Verb top_verb{
    .name = "top",
    .summary = "Watch queues, jobs and their output live, and cancel, pause or retry them",
    .examples =
        "  cgjob top\n"
        "  cgjob top --system\n\n"
        "Keys: Up and Down select a job; c cancels, p pauses or resumes and r retries it;\n"
        "Tab changes the view, PgUp and PgDn its page; q quits.",
    .run = become_top,
};

}  // namespace cgjob::cli
