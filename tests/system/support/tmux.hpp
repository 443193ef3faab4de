#pragma once

#include "system/support/fixture.hpp"

namespace cgjob::test {

// A shell script on a terminal of a given size. When it ends, the screen reads "exited" and its status.
class Tmux {
public:
    // The command's words are not used, only its user, folder and variables.
    Tmux(Command as, const std::string& script, int columns = 100, int lines = 30);
    Tmux(const Tmux&) = delete;
    Tmux& operator=(const Tmux&) = delete;
    ~Tmux();

    // Keys by tmux's names, such as "Down" and "q".
    void press(const Words& keys) const;
    void resize(int columns, int lines) const;

    // Without blanks at the ends of lines, and if `styled` with escapes for colours and the like.
    std::string screen(bool styled = false) const;
    // Whether the screen comes to match.
    ::testing::AssertionResult shows(const ::testing::Matcher<std::string>& expected,
                                     bool styled = false) const;
    // The screen once the script has ended.
    std::string final_screen(bool styled = false) const;

    // One of tmux's variables, such as "pane_title".
    std::string variable(const std::string& name) const;

private:
    Command tmux(const Words& arguments) const;

    Command as_;
    fs::path socket_;
};

}  // namespace cgjob::test
