#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "cgjob/slurm/commands.hpp"
#include "cgjob/slurm/outcome.hpp"

// The rules for one user's cluster jobs, with no I/O and no clock. An array takes these steps, and after a
// crash goes on from what was committed:
//
//   1. Its token and its attempts are committed.
//   2. Its folder is written.
//   3. sbatch submits it held, named by the token. If no answer comes, squeue is searched for that name.
//   4. Slurm's id is committed.
//   5. That id is released. Any other job of that name is cancelled.
//
// Should Slurm start an attempt twice all the same, only one shim gets its claim in the spool.
namespace cgjob::slurm {

namespace record {

struct Formed {
    JobArray array;
};

struct Numbered {
    std::string token;
    std::uint64_t slurm_id;
};

struct Placed {
    AttemptId id;
    std::string node;
};

struct Output {
    AttemptId id;
    std::uint64_t offset;
    std::string bytes;
};

struct Dropped {
    std::string token;
};

}  // namespace record

using Record = std::variant<record::Formed, record::Numbered, record::Placed, record::Output, record::Dropped,
                            report::Started, report::Signalled, report::Ended>;

// Each has an agent of its own, so that what hangs holds up nothing else: a spool's path, or Slurm's clients.
using Lane = std::string;
inline const Lane clients_lane;

// No request may be sent before the records beside it are committed.
struct Steps {
    std::vector<Record> records;
    std::vector<std::pair<Lane, Request>> requests;
};

class Desk {
public:
    struct Sources {
        std::function<std::string()> new_token;
        std::function<Launch(AttemptId)> launch_for;
    };

    struct Status {
        std::string slurm_reason;
        std::string trouble;  // why the news is stale, or the job not yet submitted
        bool submitted = false;
    };

    // A spool under `home` is made if it is missing.
    Desk(std::uint32_t uid, std::string home, Sources sources)
        : uid_(uid), home_(std::move(home)), sources_(std::move(sources)) {}

    void add(AttemptId id, ArrayShape shape);
    void recover(JobArray array);
    // `patience` is how long its shim may take, before Slurm is told to end it.
    void cancel(const order::Stop& stop, Duration patience, Now now, Steps& steps);
    void signal(const order::Signal& signal);

    // To the lane's last request.
    void answered(const Lane& lane, Answer answer, Now now, Steps& steps);
    // After any of the above, and at `next_due`. Without `room`, output stays in the spool.
    void advance(bool room, Now now, Steps& steps);
    [[nodiscard]] std::optional<MonoTime> next_due(MonoTime now) const;

    [[nodiscard]] bool idle() const { return unplaced_.empty() && arrays_.empty(); }
    [[nodiscard]] Status status(AttemptId id, MonoTime now) const;

private:
    struct Task {
        std::optional<order::Stop> stop;
        std::optional<MonoTime> force_at;  // when a cancel no longer waits for the shim or the spool
        bool stop_unsent = false;
        std::vector<order::Signal> signals;
        std::uint64_t copied = 0;
        MonoTime look_at;
        bool started = false;
        bool signalled = false;
        bool missed = false;  // by the last listing
        bool over = false;    // as far as Slurm knows
        std::string state;
        std::string reason;
        std::string node;
        std::string trouble;
    };

    // `unsure`: Slurm may or may not have it. `unseen`: it has, but may not have released it.
    enum class Phase { unwritten, written, unsure, held, unseen, released };

    struct Array {
        JobArray stored;
        std::map<std::uint32_t, Task> tasks;  // beside `stored.attempts`
        Phase phase = Phase::unwritten;
        bool in_slurm = false;      // some job of its name may be alive
        bool was_in_slurm = false;  // before the last sbatch
        std::uint32_t next_to_write = 0;
        std::map<std::uint32_t, AttemptId> submitted;  // by the sbatch that is running
        std::set<std::string> to_cancel;
        std::set<std::string> to_ring;
        std::vector<std::uint32_t> to_discard;  // output that holds room which the other tasks may need
        MonoTime spool_pause_ends;
        int failed_removals = 0;
        std::string trouble;

        [[nodiscard]] std::string job_id(std::uint32_t index) const {
            return slurm_job_id(stored.slurm_id.value_or(0), stored.single, index);
        }
    };

    struct Place {
        std::string token;
        std::uint32_t index;
    };

    struct Call {
        enum class Kind { submit, release, cancel, ring, list };

        Kind kind;
        std::vector<std::string> tokens;
    };

    struct Visit {
        Request request;
        MonoTime began;
    };

    // desk.cpp: attempts come and go.
    void form_arrays(Steps& steps);
    void conclude(Array& array, std::uint32_t index, const Ending& ending, Steps& steps);
    void refuse(Array& array, std::string_view why, WallTime now, Steps& steps);
    void disband(Array& array);
    void force_cancels(Array& array, Now now, Steps& steps);
    [[nodiscard]] std::optional<MonoTime> hung_at(const Array& array) const;
    Task* find_task(AttemptId id);

    // desk_clients.cpp: sbatch, scontrol, scancel and squeue.
    std::optional<request::Run> next_call(MonoTime now);
    [[nodiscard]] std::optional<Duration> poll_interval() const;
    void called(const Call& call, const Answer& answer, Now now, Steps& steps);
    void submitted(Array& array, const Answer& answer, Now now, Steps& steps);
    void listed(Array& array, std::span<const Row> rows, MonoTime now, Steps& steps);
    static void number(Array& array, std::uint64_t slurm_id, Steps& steps);

    // desk_spool.cpp: writing, watching and removing folders.
    std::optional<Request> next_visit(const Lane& spool, bool room, MonoTime now);
    request::Prepare next_specs(const Array& array);
    std::optional<request::Look> next_look(const Lane& spool, bool room, MonoTime now);
    void visited(const request::Prepare& prepare, const Answer& answer, Now now, Steps& steps);
    void visited(const request::Remove& remove, const Answer& answer, Now now, Steps& steps);
    void visited(const request::Discard& discard, const Answer& answer, Now now, Steps& steps);
    void visited(const request::Look& look, Answer& answer, Now now, Steps& steps);
    void sighted(Array& array, const request::Look::Item& item, Sighting seen, bool room, Now now,
                 Steps& steps);
    static void relay(AttemptId id, Task& task, Sighting& seen, WallTime now, Steps& steps);
    static void place(AttemptId id, Task& task, std::string_view node, Steps& steps);

    std::uint32_t uid_;
    std::string home_;
    Sources sources_;
    std::map<AttemptId, ArrayShape> unplaced_;
    std::map<std::string, Array> arrays_;  // by token
    std::map<AttemptId, Place> places_;
    std::size_t sites_largest_array_ = 1000;  // Slurm's default allows 1001; it shrinks when one is refused
    std::size_t largest_array_ = sites_largest_array_;  // less for a while, after a limit on submitted jobs

    std::optional<Call> call_;
    std::optional<MonoTime> listed_at_;
    std::string slurm_trouble_;  // until a listing succeeds, nothing else is tried
    std::map<Lane, Visit> visits_;
};

}  // namespace cgjob::slurm
