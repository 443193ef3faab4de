#include "system/support/tmux.hpp"

namespace cgjob::test {

Tmux::Tmux(Command as, const std::string& script, int columns, int lines) : as_(std::move(as)) {
    static int made = 0;
    socket_ = Runner::work_folder() / fmt::format("tmux-{}", ++made);
    output_of(tmux({"set-option", "-g", "status", "off", ";", "new-session", "-d", "-x", str(columns), "-y",
                    str(lines), "sh", "-c", script + "; echo exited $?; exec sleep 1000"}));
}

Tmux::~Tmux() {
    run(tmux({"kill-server"}));
}

Command Tmux::tmux(const Words& arguments) const {
    Command command = as_;
    command.argv = Words{"tmux", "-u", "-f", "/dev/null", "-S", socket_} + arguments;
    return command;
}

void Tmux::press(const Words& keys) const {
    output_of(tmux(Words{"send-keys"} + keys));
}

void Tmux::resize(int columns, int lines) const {
    output_of(tmux({"resize-window", "-x", str(columns), "-y", str(lines)}));
}

std::string Tmux::screen(bool styled) const {
    return output_of(tmux({"capture-pane", styled ? "-pe" : "-p"}));
}

::testing::AssertionResult Tmux::shows(const ::testing::Matcher<std::string>& expected, bool styled) const {
    std::string seen;
    if (eventually([&] { return expected.Matches(seen = screen(styled)); }))
        return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure()
           << "expected a screen that " << ::testing::DescribeMatcher<std::string>(expected) << ", got\n"
           << seen;
}

std::string Tmux::final_screen(bool styled) const {
    await("the script to end", [&] { return screen().find("exited ") != std::string::npos; });
    return screen(styled);
}

std::string Tmux::variable(const std::string& name) const {
    return lines_of(output_of(tmux({"display-message", "-p", "#{" + name + "}"}))).at(0);
}

}  // namespace cgjob::test
