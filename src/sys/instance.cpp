#include "cgjob/sys/instance.hpp"

#include <glib.h>
#include <systemd/sd-daemon.h>
#include <systemd/sd-id128.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <memory>

#include "cgjob/sys/fd.hpp"

namespace cgjob::sys {
namespace {

constexpr const char* system_config_file = "/etc/cgjob/config.toml";
constexpr std::array<std::string_view, 3> instance_names = {"system", "user", "standalone"};

// Machines that share a home must not share a store. Containers often have no machine id.
std::string machine_name() {
    sd_id128_t id{};
    if (sd_id128_get_machine(&id) < 0) return g_get_host_name();
    std::array<char, SD_ID128_STRING_MAX> text{};
    return sd_id128_to_string(id, text.data());
}

// From this program's folder, which is the installation's bin folder for all but the keeper.
std::string beside_self(std::string_view relative) {
    std::array<char, PATH_MAX> path{};
    const auto size = check(readlink("/proc/self/exe", path.data(), path.size()), "find this program's file");
    const std::string_view self(path.data(), size);
    return fmt::format("{}/{}", self.substr(0, self.rfind('/')), relative);
}

}  // namespace

std::string_view instance_name(Instance instance) {
    return instance_names.at(static_cast<std::size_t>(instance));
}

std::optional<Instance> parse_instance(std::string_view name) {
    for (const Instance instance : {Instance::system, Instance::user, Instance::standalone}) {
        if (instance_name(instance) == name) return instance;
    }
    return std::nullopt;
}

Instance default_instance() {
    if (const char* chosen = g_getenv("CGJOB_INSTANCE"); chosen != nullptr && *chosen != '\0') {
        if (const auto instance = parse_instance(chosen)) return *instance;
        fail(Errc::invalid_argument, "CGJOB_INSTANCE is \"{}\", not system, user or standalone", chosen);
    }
    if (sd_booted() <= 0) return Instance::standalone;
    return geteuid() == 0 ? Instance::system : Instance::user;
}

std::string config_file(Instance instance) {
    if (instance == Instance::system) return system_config_file;
    std::string own = fmt::format("{}/cgjob/config.toml", g_get_user_config_dir());
    // Root in a container is the machine's administrator too.
    const bool shared = instance == Instance::standalone && geteuid() == 0 &&
                        access(own.c_str(), F_OK) != 0 && access(system_config_file, F_OK) == 0;
    return shared ? system_config_file : own;
}

std::string state_directory(Instance instance) {
    if (instance == Instance::system) return "/var/lib/cgjob";
    const std::string home = g_get_user_state_dir();
    if (!home.starts_with('/'))
        fail(Errc::invalid_argument, "XDG_STATE_HOME is \"{}\", not a full path", home);
    return fmt::format("{}/cgjob/{}", home, machine_name());
}

std::string keeper_directory(Instance instance) {
    if (instance == Instance::standalone) return state_directory(instance);
    return (instance == Instance::system ? "/run" : user_runtime_directory()) + "/cgjob-keeper";
}

std::string user_runtime_directory() {
    const char* named = g_getenv("XDG_RUNTIME_DIR");
    // After su, the variable may still name the other user's.
    if (named != nullptr && *named == '/' && access(named, W_OK) == 0) return named;
    return fmt::format("/run/user/{}", geteuid());
}

std::string daemon_program() {
    return beside_self("cgjobd");
}

std::string keeper_program() {
    return beside_self(CGJOB_KEEPER_FROM_BIN);
}

std::string shim_program() {
    const std::string keeper = keeper_program();
    const std::string path = keeper.substr(0, keeper.rfind('/')) + "/cgjob-shim";
    // A node may have this file without the bin folder that the path leads through.
    const std::unique_ptr<char, void (*)(void*)> plain(g_canonicalize_filename(path.c_str(), "/"), g_free);
    return plain.get();
}

std::string agent_program() {
    return beside_self("cgjob-agent");
}

}  // namespace cgjob::sys
