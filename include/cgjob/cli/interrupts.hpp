#pragma once

#include <sys/types.h>

#include <optional>
#include <string_view>

#include "cgjob/core/time.hpp"

// INT, TERM and HUP, counted instead of fatal. They are let in only inside these functions, so no other
// call sees EINTR and none is lost just before a wait.
namespace cgjob::cli {

// Until this is called, they end the program as usual. One that was inherited as ignored stays so.
void catch_interrupts();
int interrupts_received();
// As after each interrupt, those of the next half second are not counted.
void pass_over_echoes();

// Returns when the file is ready, the time has come or an interrupt arrives. The fd may be -1.
void await_fd(int fd, short events, std::optional<MonoTime> until);

// write(2), which an interrupt cuts short. Once they are caught, it blocks for a second at most.
ssize_t write_interruptibly(int fd, std::string_view bytes);

}  // namespace cgjob::cli
