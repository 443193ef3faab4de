#include "cgjob/top/terminal.hpp"

// Its macros have names such as move, erase and timeout.
#define NCURSES_NOMACROS
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include <clocale>
#include <cstdlib>

#include "cgjob/core/error.hpp"

namespace cgjob::top {
namespace {

constexpr int escape_delay_ms = 25;
constexpr int control_l = '\f';

// Each colour has the pair of its own number.
constexpr short palette[] = {COLOR_RED, COLOR_GREEN, COLOR_YELLOW, COLOR_CYAN};

int attributes_of(cli::Tone tone, bool in_colour) {
    const auto colour = [&](short number) { return in_colour ? COLOR_PAIR(number) : 0; };
    switch (tone) {
        case cli::Tone::faint:
            return A_DIM;
        case cli::Tone::strong:
            return A_BOLD;
        case cli::Tone::good:
            return colour(COLOR_GREEN);
        case cli::Tone::bad:
            return colour(COLOR_RED);
        case cli::Tone::wary:
            return colour(COLOR_YELLOW);
        case cli::Tone::busy:
            return colour(COLOR_CYAN);
        case cli::Tone::plain:
            break;
    }
    return A_NORMAL;
}

Key key_of(int code) {
    static const std::map<int, Key> keys = {{KEY_UP, Key::up},         {'k', Key::up},
                                            {KEY_DOWN, Key::down},     {'j', Key::down},
                                            {KEY_PPAGE, Key::page_up}, {KEY_NPAGE, Key::page_down},
                                            {'\t', Key::next_view},    {KEY_BTAB, Key::previous_view},
                                            {'c', Key::cancel},        {'p', Key::pause},
                                            {'r', Key::retry},         {'y', Key::yes},
                                            {control_l, Key::redraw},  {'q', Key::quit}};
    const auto found = keys.find(code);
    return found != keys.end() ? found->second : Key::other;
}

}  // namespace

Terminal::Terminal() {
    // What is drawn is UTF-8 whatever the user's locale, as it is in a listing.
    if (std::setlocale(LC_CTYPE, "C.UTF-8") == nullptr) std::setlocale(LC_CTYPE, "");
    screen_ = newterm(nullptr, stdout, stdin);
    if (screen_ == nullptr || tigetstr("cup") == nullptr) {
        if (screen_ != nullptr) endwin();
        const char* kind = std::getenv("TERM");
        fail(Errc::unsupported, "top cannot draw on the terminal \"{}\"; set TERM to one such as xterm",
             kind != nullptr ? kind : "");
    }
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(escape_delay_ms);
    curs_set(0);
    in_colour_ = cli::wants_colour() && has_colors() && start_color() == OK && use_default_colors() == OK;
    if (in_colour_) {
        for (const short colour : palette) init_pair(colour, colour, -1);
    }
    refit();
}

Terminal::~Terminal() {
    endwin();
    delscreen(screen_);
}

void Terminal::refit() {
    size_ = cli::terminal_size().value_or(size_);
    resize_term(static_cast<int>(size_.lines), static_cast<int>(size_.columns));
    clearok(curscr, true);
}

void Terminal::draw(const Picture& picture) const {
    for (std::size_t row = 0; row < picture.lines.size(); ++row) {
        const int line = static_cast<int>(row);
        wmove(stdscr, line, 0);
        wclrtoeol(stdscr);
        // Each span is put in its place, so that a character of doubtful width shifts nothing after it.
        int column = 0;
        for (const auto& [text, tone] : picture.lines[row]) {
            wattrset(stdscr, attributes_of(tone, in_colour_));
            mvwaddstr(stdscr, line, column, text.c_str());
            column += static_cast<int>(cli::width_of(text));
        }
        if (row == picture.highlighted) mvwchgat(stdscr, line, 0, -1, A_REVERSE, 0, nullptr);
    }
    wrefresh(stdscr);
}

std::optional<Key> Terminal::read_key() {
    if (const int code = wgetch(stdscr); code != ERR) return key_of(code);
    pollfd keyboard{STDIN_FILENO, 0, 0};
    return poll(&keyboard, 1, 0) > 0 ? std::optional(Key::quit) : std::nullopt;
}

}  // namespace cgjob::top
