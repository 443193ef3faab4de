#pragma once

#include <cstddef>
#include <exception>
#include <optional>
#include <string>
#include <string_view>

#include "cgjob/core/output_format.hpp"

// This program's stdout and stderr. Nothing is buffered.
namespace cgjob::cli {

// The reader has left, which is no error: main ends as SIGPIPE would have ended it.
struct ClosedPipe {};

int fd_of(Stream stream);
// What to throw for a write that failed with this errno.
std::exception_ptr write_failure(Stream stream, int number);

void write_stream(Stream stream, std::string_view bytes);
void print(std::string_view text);

// "cgjob: text" as one harmless line.
std::string notice(std::string_view text);
// A notice on stderr, if that can be written.
void warn(std::string_view text);

struct TerminalSize {
    std::size_t columns;
    std::size_t lines;
};

// None unless the stream is a terminal.
std::optional<TerminalSize> terminal_size(Stream stream = Stream::out);
// Whether it is one that can do more than print lines.
bool is_smart_terminal(Stream stream);
// On stdout.
bool wants_colour();

}  // namespace cgjob::cli
