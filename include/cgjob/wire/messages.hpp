#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "cgjob/core/effects.hpp"
#include "cgjob/core/launch.hpp"

// What the daemon and the keeper say to each other. A daemon must work with the keeper of the release
// before it, so messages and their fields are only ever added, at the end. A reader passes over those
// that it does not know, and takes a missing field at its default. `protocol` goes up when something is
// added that the daemon must not send to a keeper that would pass over it.
namespace cgjob::wire {

inline constexpr std::uint32_t protocol = 1;

// Makes this connection the daemon's, in place of any before it.
struct Hello {
    std::uint32_t protocol = 0;
};

struct Settings {
    std::uint64_t keep_free = 0;              // bytes of the disk that output must leave
    std::optional<std::uint64_t> user_bytes;  // as in Quota
};

// Comes with the job's standard input, which the keeper holds so that it outlives the daemon.
struct HoldInput {
    JobId job;
};

// The timeout counts from the attempt's start, so a repeat changes nothing.
struct Adjustment {
    AttemptId id;
    std::optional<Duration> timeout;
    Limits limits;
};

// What a user has in the store, without the output of jobs that are running.
struct Stored {
    std::uint32_t uid = 0;
    std::uint64_t bytes = 0;
};

struct Offer {
    Launch launch;
    std::uint32_t slots = 0;
};

// Comes with a socket, on which a new cgjob-agent is to serve the daemon.
struct StartAgent {
    std::string environment;  // packed
    std::optional<Identity> identity;
};

using ToKeeper = std::variant<Hello, Settings, Launch, HoldInput, order::Stop, order::Forget,
                              order::DropInput, order::Close, order::Freeze, order::Signal, Adjustment,
                              Stored, Offer, order::Recall, StartAgent>;

struct Welcome {
    std::uint32_t protocol = 0;
    std::string version;
    bool program_replaced = false;  // on disk, since it started
    report::Greeting greeting;
    Abilities abilities;
};

struct OutputGrew {
    JobId job;
};

// Output is being held back for want of disk space.
struct DiskLow {};

using FromKeeper = std::variant<Welcome, report::Started, report::Signalled, report::Ended, OutputGrew,
                                DiskLow, report::Frozen, report::Notice, report::Taken, report::Recalled>;

std::string encode(const ToKeeper& message);
std::string encode(const FromKeeper& message);

// None for a message from a later release. Throws if it is malformed.
std::optional<ToKeeper> decode_to_keeper(std::string_view bytes);
std::optional<FromKeeper> decode_from_keeper(std::string_view bytes);

}  // namespace cgjob::wire
