#include <glib.h>
#include <grp.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cgjob/cli/checks.hpp"
#include "cgjob/cli/cures.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/core/access.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/service_manager.hpp"

namespace cgjob::cli {
namespace {

constexpr Duration start_patience = 20s;

// Keeps what this process and its children write to stderr, for as long as it lives.
class StderrCapture {
public:
    StderrCapture()
        : real_(sys::Fd::duplicate(STDERR_FILENO)),
          kept_(sys::check(memfd_create("stderr", MFD_CLOEXEC), "make a file")) {
        dup2(kept_.get(), STDERR_FILENO);
    }
    StderrCapture(const StderrCapture&) = delete;
    StderrCapture& operator=(const StderrCapture&) = delete;
    ~StderrCapture() { dup2(real_.get(), STDERR_FILENO); }

    [[nodiscard]] std::string text() const {
        lseek(kept_.get(), 0, SEEK_SET);
        return std::string(trimmed(sys::read_all(kept_.get())));
    }

private:
    sys::Fd real_;
    sys::Fd kept_;
};

std::string runner_property(Client& client, const char* name) {
    return sys::read_property<std::string>(
        client.send([&](const sys::Bus& bus) { return sys::property_query(bus, api::manager, name); }));
}

// `reason` is what the daemon said as it gave up.
Finding failed_start(sys::Instance instance, const std::string& reason) {
    const auto tells_of = [&](std::string_view words) { return reason.find(words) != std::string::npos; };
    if (tells_of("--salvage")) return {Verdict::fault, reason, cure::salvage_store(instance)};
    if (tells_of("cgroup v2 directory")) return {Verdict::fault, reason, cure::provide_cgroup()};
    if (tells_of(sys::config_file(instance)))
        return {Verdict::fault, "it cannot start until its config is mended", cure::start_runner(instance)};
    return {Verdict::fault, reason, cure::read_log(instance)};
}

Finding absent_unit(sys::Instance instance, const std::string& reason) {
    sys::Bus bus(instance);
    const auto property = [&](const char* interface, const char* name) {
        return sys::read_property<std::string>(bus.call(sys::property_query(
            bus, {daemon_unit_object.service, daemon_unit_object.path, interface}, name)));
    };
    const std::string start = cure::start_runner(instance);
    const std::string load_state = property(daemon_unit_object.interface, "LoadState");
    if (load_state == "masked")
        return {Verdict::fault, "its unit is masked", cure::systemctl(instance, "unmask cgjob && ") + start};
    if (load_state == "not-found") {
        return {Verdict::fault,
                "systemd does not know cgjob.service; install cgjob's units where it looks, then run this",
                cure::systemctl(instance, "daemon-reload && ") + start};
    }
    const Presence presence = unit_presence(bus);
    if (presence == Presence::stopped) return {Verdict::fault, "it is stopped", start};
    const std::string result = property("org.freedesktop.systemd1.Service", "Result");
    if (presence == Presence::failed &&
        (result == "signal" || result == "core-dump" || result == "watchdog" || result == "start-limit-hit"))
        return {Verdict::fault, fmt::format("it has failed ({})", result),
                cure::systemctl(instance, "reset-failed cgjob && ") + start};
    const std::string last_words = property("org.freedesktop.systemd1.Service", "StatusText");
    return failed_start(instance, presence == Presence::failed && !last_words.empty() ? last_words : reason);
}

Finding not_a_member() {
    const std::string make_group =
        getgrnam(member_group) != nullptr ? "" : cure::as_root("systemd-sysusers && ");
    return {Verdict::fault, fmt::format("it serves only root and the group {}", member_group),
            make_group + cure::as_root(fmt::format("gpasswd --add {} {}", quoted_argument(g_get_user_name()),
                                                   member_group))};
}

}  // namespace

Finding check_runner(sys::Instance instance, std::optional<std::string>& status) {
    const StderrCapture complaints;
    std::string reason = "it does not answer";
    try {
        Client client(instance, Launch::if_stopped);
        client.set_deadline(sys::mono_now() + start_patience);
        const std::string version = runner_property(client, "Version");
        const std::string state = runner_property(client, "State");
        status = runner_property(client, "Status");
        if (state != "accepting" && state != "starting") {
            return {Verdict::fault, "it is stopping, and takes no jobs. " + *status,
                    cure::cgjob(instance, "shutdown && ") + cure::start_runner(instance)};
        }
        if (version != CGJOB_VERSION) {
            return {Verdict::warning,
                    fmt::format("it is release {}, and this command " CGJOB_VERSION, version),
                    instance == sys::Instance::standalone ? cure::cgjob(instance, "shutdown --mode drain")
                                                          : cure::systemctl(instance, "restart cgjob")};
        }
        return {Verdict::ok,
                fmt::format("the {} runner, release {}. {}", sys::instance_name(instance), version, *status)};
    } catch (const DeadlinePassed&) {
        // The reason stands.
    } catch (const Failure& failure) {
        if (failure.code() == Errc::access_denied) return not_a_member();
        reason = failure.what();
    }
    if (instance != sys::Instance::standalone) return absent_unit(instance, reason);
    const std::string said = complaints.text();
    return failed_start(instance, said.empty() ? reason : said);
}

}  // namespace cgjob::cli
