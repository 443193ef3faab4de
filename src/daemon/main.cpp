#include <sys/stat.h>

#include <csignal>
#include <set>

#include "cgjob/daemon/daemon.hpp"
#include "cgjob/daemon/output_files.hpp"
#include "cgjob/daemon/standalone.hpp"
#include "cgjob/store/salvage.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

constexpr std::string_view usage = R"(Usage: cgjobd [--system | --user | --standalone] [--detach | --salvage]

The daemon of cgjob. Under systemd, start it with `systemctl [--user] start cgjob`.

  --standalone  Run without systemd, with a keeper and a bus of its own
  --detach      With --standalone: go to the background once ready
  --salvage     Rebuild a damaged store from what can be read, keep the damaged one, and exit
)";

struct Request {
    sys::Instance instance{};
    // "", "--detach", "--salvage", "--help", "--version", or the supervisor's "--supervised".
    std::string_view action;
};

Request parse_request(std::span<char*> arguments) {
    const std::set<std::string_view> actions = {"--detach", "--salvage", "--supervised", "--help",
                                                "--version"};
    std::optional<sys::Instance> instance;
    std::string_view action;
    for (const std::string_view word : arguments) {
        if (const auto named = sys::parse_instance(word.starts_with("--") ? word.substr(2) : "");
            named && !instance) {
            instance = named;
        } else if (actions.contains(word) && action.empty()) {
            action = word;
        } else {
            fail(Errc::invalid_argument, "cannot use \"{}\" here; see cgjobd --help", word);
        }
    }
    if (action == "--supervised") instance = sys::Instance::standalone;
    if (!instance) instance = sys::default_instance();
    if (action == "--detach" && instance != sys::Instance::standalone)
        fail(Errc::invalid_argument, "--detach needs --standalone");
    return {*instance, action};
}

void salvage_store(const std::string& state_path) {
    const sys::Fd outputs = sys::open_private_directory(state_path + "/" + sys::output_directory_name);
    const auto salvaged = store::salvage(state_path + "/" + store::store_file_name,
                                         highest_output_id(outputs.get()), sys::wall_now());
    fmt::print("Salvaged {} jobs. The damaged store is kept as {}.\n", salvaged.jobs, salvaged.damaged_copy);
}

void use_state(const Request& request) {
    const std::string state_path = sys::state_directory(request.instance);
    const sys::Fd state = sys::open_private_directory(state_path);
    const auto lock = sys::try_lock(state.get(), sys::daemon_lock_name);
    if (!lock) fail(Errc::unavailable, "a daemon is already using {}", state_path);
    if (request.action == "--salvage") return salvage_store(state_path);
    try {
        Daemon(request.instance, state.get()).run();
    } catch (const Failure& failure) {
        if (failure.code() != Errc::bad_store) throw;
        fail(Errc::bad_store,
             "{}. It is left as it is; `cgjobd --{} --salvage` rebuilds it from what can be read",
             failure.what(), sys::instance_name(request.instance));
    }
}

int run(const Request& request) {
    if (request.action == "--help" || request.action == "--version") {
        fmt::print("{}", request.action == "--help" ? usage : "cgjobd " CGJOB_VERSION "\n");
        return 0;
    }
    if (request.action != "--salvage") {
        // The supervisor may have sent one of these already, so they are never unblocked.
        if (request.action != "--supervised") sys::reset_signals();
        for (const int number : {SIGTERM, SIGINT, SIGHUP, SIGUSR2, SIGPIPE, SIGXFSZ})
            sys::block_signal(number);
    }
    sys::occupy_standard_fds();
    umask(077);
    if (request.action == "--detach") return detach_standalone();
    if (request.action.empty() && request.instance == sys::Instance::standalone) return run_standalone();
    use_state(request);
    return 0;
}

}  // namespace
}  // namespace cgjob::daemon

int main(int argc, char** argv) {
    using namespace cgjob;
    try {
        return daemon::run(daemon::parse_request(std::span(argv, argc).subspan(1)));
    } catch (const Failure& failure) {
        sys::log(LOG_ERR, "{}", failure.what());
        const Errc code = failure.code();
        const bool lasting =
            code == Errc::invalid_config || code == Errc::bad_store || code == Errc::newer_store;
        if (lasting) daemon::Notifier::fail(failure.what());
        return lasting ? sys::lasting_fault_status : 1;
    } catch (const std::exception& error) {
        sys::log(LOG_ERR, "{}", error.what());
        return 1;
    }
}
