#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cgjob/core/effects.hpp"
#include "cgjob/core/launch.hpp"

// What the daemon asks of an agent, one request at a time, and what passes through the spool to and from a
// shim. A node may have another release than the runner, so fields are only ever added, at the end.
namespace cgjob::slurm {

// An attempt's spec file is its Launch, and then the orders that came for it.
using ToShim = std::variant<Launch, order::Stop, order::Signal>;

// All that a shim has to tell so far.
struct News {
    std::string node;
    std::optional<WallTime> started_at;
    std::optional<WallTime> signalled_at;
    std::optional<Ending> ending;  // once no process is left and the output is synced
    bool in_doubt = false;         // Slurm may have had a hand in that ending
};

namespace request {

// One of Slurm's clients.
struct Run {
    std::vector<std::string> argv;
    std::string input;
};

struct Prepare {
    struct Spec {
        std::uint32_t index = 0;
        Launch launch;
    };

    std::string spool;
    bool make_spool = false;
    std::string token;
    std::vector<Spec> specs;
    bool spool_in_use = false;  // jobs in Slurm depend on it, so if it is missing it is only away
};

struct Look {
    struct Item {
        std::string token;
        std::uint32_t index = 0;
        std::uint64_t offset = 0;  // of the first byte of output that is wanted
        bool seal = false;         // see that it never starts, unless it has
        bool final = false;        // Slurm is done with it
        std::optional<order::Stop> stop;
        std::vector<order::Signal> signals;
    };

    std::string spool;
    std::uint64_t most_output = 0;  // for all the items together
    std::vector<Item> items;
};

struct Remove {
    std::string spool;
    std::string token;
};

// Frees the output of attempts whose results are committed.
struct Discard {
    std::string spool;
    std::string token;
    std::vector<std::uint32_t> indices;
};

}  // namespace request

using Request =
    std::variant<request::Run, request::Prepare, request::Look, request::Remove, request::Discard>;

struct Sighting {
    std::string trouble;   // why nothing could be seen
    bool missing = false;  // the spool is there, and its folder is not
    bool sealed = false;
    News news;
    std::string output;
    std::uint64_t output_size = 0;
    std::string log;  // the end of what Slurm and the shim wrote about it; only if `final`
};

struct Answer {
    enum class Outcome : std::uint8_t { done, failed, failed_for_now };

    Outcome outcome = Outcome::done;
    std::string text;                 // a client's output, or the reason for a failure
    std::vector<Sighting> sightings;  // one for each item of a Look
};

// An agent is its user's process, so the daemon takes no more than this from it.
inline constexpr std::size_t largest_answer = 32 << 20;
inline constexpr std::size_t most_looked_at = 1000;

std::string encode(const Request& request);
std::string encode(const Answer& answer);
std::string encode(const ToShim& message);
std::string encode(const News& news);

// These throw if the bytes are malformed, and give none for a message from a later release.
std::optional<Request> decode_request(std::string_view bytes);
std::optional<ToShim> decode_to_shim(std::string_view bytes);
Answer decode_answer(std::string_view bytes);
News decode_news(std::string_view bytes);

}  // namespace cgjob::slurm
