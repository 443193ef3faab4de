#include "system/support/bare_machine.hpp"

namespace cgjob::test {
namespace {

const fs::path kSetAside = "/var/tmp/cgjob-set-aside";

// Relative to the root.
std::vector<fs::path> files_installed_under(const std::string& prefix) {
    const fs::path stage = "/var/tmp/cgjob-stage";
    output_of({{"cmake", "--install", CGJOB_BINARY_DIR, "--prefix", prefix}, {{"DESTDIR", stage}}});
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(stage)) {
        if (!entry.is_directory()) files.push_back(entry.path().lexically_relative(stage));
    }
    fs::remove_all(stage);
    return files;
}

void move_usual_installation(const fs::path& from, const fs::path& to) {
    static const auto files = files_installed_under("/usr");
    for (const fs::path& file : files) {
        fs::create_directories((to / file).parent_path());
        fs::rename(from / file, to / file);
    }
}

void reload_system() {
    output_of({{"systemctl", "daemon-reload"}});
    output_of({{"systemctl", "reload", "dbus.service"}});
}

// Others may build in the folder, as far as a build that is up to date needs. The real one is not changed.
void share_build_folder() {
    for (const char* folder : {CGJOB_SOURCE_DIR, CGJOB_BINARY_DIR}) {
        for (fs::path above = folder; above != "/"; above = above.parent_path())
            fs::permissions(above, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    }
    output_of({{"find", CGJOB_BINARY_DIR, "-maxdepth", "1", "-exec", "chmod", "o+w", "{}", "+"}});
}

}  // namespace

BareMachineTest::BareMachineTest() {
    move_usual_installation("/", kSetAside);
    share_build_folder();
    output_of({{"groupdel", "cgjob"}});
    reload_system();
}

void BareMachineTest::TearDown() {
    RunnerTest::TearDown();
    run({{"dpkg", "--purge", "cgjob"}});
    if (fs::exists(own_prefix() + "/bin/cgjob")) {
        for (const fs::path& file : files_installed_under(own_prefix())) fs::remove("/" / file);
    }
    move_usual_installation(kSetAside, "/");
    output_of({{"systemd-sysusers", "cgjob.conf"}});
    reload_system();
    if (instance() == Instance::user) systemctl({"daemon-reload"});
}

std::string BareMachineTest::own_prefix() const {
    return user() == "root" ? "/usr/local" : "/home/alice/.local";
}

}  // namespace cgjob::test
