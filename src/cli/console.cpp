#include "cgjob/cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>

#include "cgjob/sys/fd.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {

int fd_of(Stream stream) {
    return stream == Stream::out ? STDOUT_FILENO : STDERR_FILENO;
}

std::exception_ptr write_failure(Stream stream, int number) {
    if (number == EPIPE) return std::make_exception_ptr(ClosedPipe{});
    return std::make_exception_ptr(
        sys::SystemFailure(number, stream == Stream::out ? "write to stdout" : "write to stderr"));
}

void write_stream(Stream stream, std::string_view bytes) {
    try {
        sys::write_all(fd_of(stream), bytes);
    } catch (const sys::SystemFailure& failure) {
        std::rethrow_exception(write_failure(stream, failure.number()));
    }
}

void print(std::string_view text) {
    write_stream(Stream::out, text);
}

std::string notice(std::string_view text) {
    return fmt::format("cgjob: {}\n", sys::printable(text));
}

void warn(std::string_view text) {
    try {
        sys::write_all(STDERR_FILENO, notice(text));
    } catch (const sys::SystemFailure&) {
        // There is nowhere left to say so.
    }
}

std::optional<TerminalSize> terminal_size(Stream stream) {
    winsize size{};
    if (ioctl(fd_of(stream), TIOCGWINSZ, &size) < 0) return std::nullopt;
    // A serial line, or a terminal that was just made, has no size.
    return TerminalSize{size.ws_col != 0 ? size.ws_col : 80U, size.ws_row != 0 ? size.ws_row : 24U};
}

bool is_smart_terminal(Stream stream) {
    const char* kind = std::getenv("TERM");
    return terminal_size(stream) && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool wants_colour() {
    const char* refusal = std::getenv("NO_COLOR");
    return (refusal == nullptr || *refusal == '\0') && is_smart_terminal(Stream::out);
}

}  // namespace cgjob::cli
