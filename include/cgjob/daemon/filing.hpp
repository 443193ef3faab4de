#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "cgjob/daemon/intake.hpp"
#include "cgjob/daemon/submit_options.hpp"

namespace cgjob::daemon {

// Stores the jobs of one submission, all or none. A large batch comes in slices and takes a step for each,
// so that other clients are served in between.
class Filing {
public:
    static constexpr std::size_t slice_jobs = 2048;
    static constexpr std::size_t slice_bytes = 1 << 20;

    // A map's commands depend on whether they run under a shell.
    using MakeSlices = std::function<std::vector<store::Commands>(const JobOptions&)>;

    Filing(SubmitOptions options, bool is_batch, MakeSlices make_slices)
        : options_(std::move(options)), is_batch_(is_batch), make_slices_(std::move(make_slices)) {}

    // True once the reply is filled.
    bool step(Call& call);

private:
    enum class Stage { prepare, survey, admit, write };

    std::optional<store::Receipt> advance(Call& call);
    void survey(const store::Commands& slice);
    std::optional<store::Receipt> admit(Call& call);
    void check_input(Call& call);
    store::JobGroup& group() { return submission_.groups.front(); }

    SubmitOptions options_;
    bool is_batch_;
    MakeSlices make_slices_;
    Stage stage_ = Stage::prepare;
    store::Submission submission_;
    std::vector<store::Commands> slices_;
    std::size_t next_slice_ = 0;
    std::uint64_t jobs_ = 0;
    std::uint64_t bytes_ = 0;
    store::CommandDigest digest_;
    std::shared_ptr<store::Draft> draft_;
};

}  // namespace cgjob::daemon
