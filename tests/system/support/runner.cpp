#include "system/support/runner.hpp"

#include <fmt/format.h>

#include <csignal>

#include "system/support/kernel.hpp"

namespace cgjob::test {
namespace {

// Not under /tmp, which a hardened service does not share.
const fs::path kScratch = "/srv/test";
const fs::path kAliceHome = "/home/alice";

std::string alice_runtime_folder() {
    return fmt::format("/run/user/{}", uid_of("alice"));
}

}  // namespace

void start_alice_manager() {
    if (fs::exists(alice_runtime_folder() + "/bus")) return;
    output_of({{"loginctl", "enable-linger", "alice"}});
    output_of({{"systemctl", "start", fmt::format("user@{}.service", uid_of("alice"))}});
}

std::string name_of(Instance instance) {
    if (instance == Instance::system) return "system";
    return instance == Instance::user ? "user" : "standalone";
}

std::ostream& operator<<(std::ostream& stream, Instance instance) {
    return stream << name_of(instance);
}

Runner::Runner(Instance instance) : instance_(instance) {
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    began_ = fmt::format("@{:.6f}", std::chrono::duration<double>(now).count());
    fs::create_directories(work_folder());
    fs::permissions(work_folder(), fs::perms::all);
    if (instance == Instance::user) {
        // Or writing her config would make it root's, and she could enable no unit.
        output_of({.argv = {"mkdir", "-p", kAliceHome / ".config"}, .user = "alice"});
        start_alice_manager();
    }
    if (standalone()) fs::create_directory(slice_folder());
}

fs::path Runner::work_folder() {
    return kScratch / "work";
}

fs::path Runner::state_folder() const {
    if (instance_ == Instance::system) return "/var/lib/cgjob";
    const fs::path home = standalone() ? kScratch / "state" : kAliceHome / ".local/state";
    return home / "cgjob" / lines_of(read_file("/etc/machine-id")).at(0);
}

fs::path Runner::config_file() const {
    if (instance_ == Instance::system) return "/etc/cgjob/config.toml";
    return (standalone() ? kScratch / "config" : kAliceHome / ".config") / "cgjob/config.toml";
}

fs::path Runner::slice_folder() const {
    if (instance_ == Instance::system) return cgroup_folder("/cgjob.slice");
    if (standalone()) return cgroup_folder("/standalone-test");
    return cgroup_folder(
        fmt::format("/user.slice/user-{0}.slice/user@{0}.service/cgjob.slice", uid_of("alice")));
}

Command Runner::command(Words argv, std::string input) const {
    Command result{.argv = std::move(argv), .cwd = work_folder(), .input = std::move(input), .user = user()};
    if (instance_ == Instance::user) result.env = {{"XDG_RUNTIME_DIR", alice_runtime_folder()}};
    if (standalone()) {
        result.env = {{"CGJOB_INSTANCE", "standalone"},
                      {"CGJOB_CGROUP", slice_folder()},
                      {"XDG_STATE_HOME", kScratch / "state"},
                      {"XDG_CONFIG_HOME", kScratch / "config"}};
    }
    return result;
}

std::string Runner::scope_flag() const {
    return instance_ == Instance::user ? "--user" : "--system";
}

std::string Runner::bus_address() const {
    return "unix:path=" + (standalone() ? (state_folder() / "bus").string() : "/run/dbus/system_bus_socket");
}

Outcome Runner::systemctl(const Words& arguments) const {
    return run(command(Words{"systemctl", scope_flag()} + arguments));
}

void Runner::manage(const Words& arguments) const {
    output_of(command(Words{"systemctl", scope_flag()} + arguments));
}

Outcome Runner::busctl(const Words& arguments) const {
    return run(
        command(Words{"busctl", standalone() ? "--address=" + bus_address() : scope_flag()} + arguments));
}

Bus Runner::connect(const std::string& caller) const {
    return Bus(bus_address(), caller);
}

void Runner::configure(int slots, const std::string& more_config) const {
    write_file(config_file(), fmt::format("[queues.default]\nslots = {}\n{}\n", slots, more_config));
}

fs::path Runner::drop_in_folder(const std::string& unit) const {
    return fmt::format("/run/systemd/{}/{}.d", name_of(instance_), unit);
}

void Runner::drop_in(const std::string& unit, const std::string& text) {
    write_file(drop_in_folder(unit) / fmt::format("test-{}.conf", ++drop_ins_), text + '\n');
    manage({"daemon-reload"});
}

void Runner::allow_rapid_restarts() {
    if (standalone()) return;
    drop_in("cgjob.service", "[Unit]\nStartLimitIntervalSec=0\n[Service]\nRestartSec=10ms");
}

std::string Runner::manager_property(const std::string& name) const {
    const Outcome reply =
        busctl({"--json=short", "get-property", kBusName, kManagerPath, kManagerInterface, name});
    return reply.status == 0 ? Json::parse(reply.out).at("data").get<std::string>() : "";
}

std::string Runner::unit_property(const std::string& name, const std::string& unit) const {
    return lines_of(systemctl({"show", "--value", "--property", name, unit}).out).at(0);
}

Words Runner::journal(const Words& options) const {
    output_of({{"journalctl", "--sync"}});
    return lines_of(output_of({Words{"journalctl", "--quiet", "--all", "--since", began_} + options}));
}

std::string Runner::runner_log() const {
    if (standalone())
        return read_file(state_folder() / "runner.log") + (supervisor_ ? supervisor_->err() : "");
    return fmt::format("{}\n", fmt::join(journal({"--output=short-precise", "--no-hostname"}), "\n"));
}

void Runner::wipe() {
    supervisor_.reset();
    if (standalone()) {
        remove_cgroup(slice_folder());
    } else {
        // The stop is queued first, so that the kill is not taken for a crash to restart from.
        systemctl({"stop", "--no-block", "cgjob.service", "cgjob.slice"});
        empty_cgroup(slice_folder());
        systemctl({"stop", "cgjob.service", "cgjob.slice"});
        for (const char* unit : {"cgjob.service", "cgjob-keeper.service", "cgjob.slice"})
            fs::remove_all(drop_in_folder(unit));
        const auto enabled = fs::remove_all(kAliceHome / ".config/systemd") +
                             fs::remove_all("/etc/systemd/system/multi-user.target.wants/cgjob.service");
        if (drop_ins_ > 0 || enabled > 0) manage({"daemon-reload"});
        systemctl({"reset-failed"});
    }
    fs::remove_all(instance_ == Instance::user ? state_folder().parent_path() : state_folder());
    fs::remove(config_file());
    fs::remove_all(kScratch);
}

}  // namespace cgjob::test
