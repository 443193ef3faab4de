#pragma once

#include <map>
#include <optional>
#include <string>

#include "cgjob/core/access.hpp"
#include "cgjob/daemon/engine.hpp"
#include "cgjob/store/lookups.hpp"

namespace cgjob::daemon {

// Turns options as a user gave them into what is stored, or throws why they will not do.
class Intake {
public:
    // The jobs are the caller's, unless another owner is given.
    Intake(Engine& engine, Caller caller, std::optional<std::uint32_t> owner = {});

    // With the room that its user has left.
    store::Submission new_submission(bool is_batch, const std::string& token);
    // For what makes the store grow, other than a submission.
    void require_room(std::uint64_t more_jobs);

    // A graph's jobs, for "name:NAME".
    void name_job(const std::string& name, JobId id) { named_[name] = id; }

    // With the queue's defaults under the options. The commands are the caller's to fill in.
    store::JobGroup prepare_new(const OptionTexts& given);
    // It may depend on the jobs before `own`. Of `given`, which says what is new, only the names count.
    store::JobGroup prepare(OptionTexts texts, const OptionTexts& given, JobId own);

    // The jobs that have the group's key already. Gives the group its digest.
    std::optional<store::Receipt> match_key(store::JobGroup& group, const store::CommandDigest& commands);
    std::optional<store::Receipt> match_key(store::JobGroup& group, std::span<const std::string> argv);
    // Has the job run where its queue's jobs now do.
    void follow_queue(OptionTexts& texts) const;
    // Refuses what this caller may not ask for.
    void check_given(const OptionTexts& given) const;
    void check_singleton(const JobOptions& options);
    // Whether the runner takes jobs for their queue now.
    void require_admission(const JobOptions& options);
    // Whether the runner takes such a job now, and could ever run it.
    void admit(const JobOptions& options);
    void check_runnable(const JobOptions& options);

private:
    struct Sifted {
        std::vector<IdRange> asked;
        IdSet own;
        bool any_own = false;
    };

    [[nodiscard]] const QueueSettings& queue_in(const OptionTexts& texts) const;
    void require_whole(JobId id);
    void leave_out_others(const JobReferences& references, IdSet& ids);
    std::vector<std::string> resolve_references(const JobReferences& references, JobId own);
    [[nodiscard]] std::optional<WallTime> start_time(const JobOptions& options,
                                                     const OptionTexts& given) const;

    Engine& engine_;
    store::Database& database_;
    Caller caller_;
    std::uint32_t uid_;
    WallTime now_;
    std::map<std::string, JobId> named_;
    store::SharedText environment_;  // the latest, which the next job most likely has too
    Sifted sifted_;                  // likewise
};

}  // namespace cgjob::daemon
