#pragma once

#include <optional>

#include "cgjob/top/picture.hpp"

struct screen;

namespace cgjob::top {

enum class Key {
    up,
    down,
    page_up,
    page_down,
    next_view,
    previous_view,
    cancel,
    pause,
    retry,
    yes,
    redraw,
    quit,
    other
};

// The screen and the keyboard, through ncurses. They are given back as they were.
class Terminal {
public:
    Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;
    ~Terminal();

    // Takes up the size that the terminal has now, and has all of it drawn anew.
    void refit();
    [[nodiscard]] cli::TerminalSize size() const { return size_; }
    void draw(const Picture& picture) const;
    // None if no key is waiting. A terminal that has hung up says `quit`.
    static std::optional<Key> read_key();

private:
    screen* screen_ = nullptr;
    bool in_colour_ = false;
    cli::TerminalSize size_{};
};

}  // namespace cgjob::top
