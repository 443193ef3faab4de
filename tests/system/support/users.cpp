#include "system/support/users.hpp"

namespace cgjob::test {
namespace {

void add_account(const std::string& name, const Words& options = {}) {
    if (run({{"id", name}}).status == 0) return;
    output_of({Words{"useradd", "--create-home", "--no-log-init"} + options + Words{name}});
}

}  // namespace

UsersTest::UsersTest() {
    output_of({{"groupadd", "--force", "lab"}});
    output_of({{"groupadd", "--force", "--gid", str(kDorasId), "dora"}});
    add_account("carol");
    add_account("dora", {"--uid", str(kDorasId), "--gid", "dora"});
    set_members("cgjob", "alice,bob,dora");
    set_members("lab", "alice");
}

void UsersTest::set_members(const std::string& group, const std::string& users) {
    output_of({{"gpasswd", "--members", users, group}});
}

void UsersTest::add_guest() {
    add_account("guest", {"--uid", "4000"});
    output_of({{"gpasswd", "--add", "guest", "cgjob"}});
}

void UsersTest::remove_guest() {
    output_of({{"userdel", "--force", "--remove", "guest"}});
}

Command UsersTest::command_as(const std::string& caller, Words argv, std::string input) const {
    Command result = command(std::move(argv), std::move(input));
    result.user = caller;
    result.env["CGJOB_INSTANCE"] = "system";
    return result;
}

Outcome UsersTest::cgjob_as(const std::string& caller, const Words& arguments,
                            const std::string& input) const {
    return run(command_as(caller, Words{"cgjob"} + arguments, input));
}

std::string UsersTest::must_as(const std::string& caller, const Words& arguments,
                               const std::string& input) const {
    return output_of(command_as(caller, Words{"cgjob"} + arguments, input));
}

Id UsersTest::submit_as(const std::string& caller, const std::string& script, const Words& options) const {
    return std::stoull(must_as(caller, Words{"submit"} + options + Words{"--", "sh", "-c", script}));
}

Outcome UsersTest::run_as(const std::string& caller, const std::string& script, const Words& options) const {
    return cgjob_as(caller, Words{"run"} + options + Words{"--", "sh", "-c", script});
}

void UsersTest::await_reason(Id id, const std::string& reason) const {
    await(fmt::format("job {} to wait for {}", id, reason), [&] { return show(id).at("reason") == reason; });
}

void UsersTest::share_marker(const std::string& name) {
    write_file(marker(name), "");
    fs::permissions(marker(name), fs::perms::all);
}

}  // namespace cgjob::test
