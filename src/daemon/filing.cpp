#include "cgjob/daemon/filing.hpp"

#include <unistd.h>

#include "cgjob/api/names.hpp"
#include "cgjob/api/records.hpp"
#include "cgjob/core/capacity.hpp"
#include "cgjob/store/queries.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::daemon {

bool Filing::step(Call& call) {
    const auto receipt = advance(call);
    if (!receipt) return false;
    if (options_.watch && receipt->count > 0) call.watch(std::array{receipt->ids()});
    if (is_batch_) {
        call.reply.write(receipt->batch.value_or(0), receipt->first, receipt->count);
    } else {
        call.reply.write(receipt->first);
    }
    return true;
}

std::optional<store::Receipt> Filing::advance(Call& call) {
    // Between two steps, another call may have used the token.
    if (stage_ == Stage::prepare || slices_.size() > 1) {
        if (auto receipt = earlier_receipt(call, options_)) return receipt;
    }
    switch (stage_) {
        case Stage::prepare: {
            Intake intake(call.engine, call.caller);
            submission_ = intake.new_submission(is_batch_, options_.token);
            submission_.groups.push_back(intake.prepare_new(options_.texts));
            slices_ = make_slices_(group().options);
            stage_ = Stage::survey;
            return std::nullopt;
        }
        case Stage::survey:
            survey(slices_.at(next_slice_));
            if (++next_slice_ == slices_.size()) stage_ = Stage::admit;
            return std::nullopt;
        case Stage::admit:
            return admit(call);
        case Stage::write:
            break;
    }
    // A stop may have begun meanwhile, or others have taken the room.
    Intake intake(call.engine, call.caller);
    intake.require_admission(group().options);
    intake.require_room(jobs_);
    if (options_.watch) call.watches.require_room(call.request.sender(), call.caller.uid);
    if (next_slice_ == slices_.size()) return call.engine.publish(*draft_);
    call.engine.store().extend(*draft_, slices_[next_slice_++]);
    return std::nullopt;
}

// The store would find out only after writing gigabytes.
void Filing::survey(const store::Commands& slice) {
    slice([&](std::span<const std::string> argv) {
        must(check_command(argv));
        ++jobs_;
        for (const auto& word : argv) bytes_ += word.size() + 1;
        must(capacity::check(bytes_, capacity::batch_command_bytes, "bytes of commands in a batch"));
        if (!group().options.key.empty()) digest_.add(argv);
    });
}

std::optional<store::Receipt> Filing::admit(Call& call) {
    Engine& engine = call.engine;
    Intake intake(engine, call.caller);
    if (auto keyed = intake.match_key(group(), digest_)) {
        // Its first or last jobs may have been erased, and the answer is the same even so.
        if (keyed->count < jobs_ && keyed->batch) {
            keyed->first = store::batch_ids(call.database(), *keyed->batch).value().first;
            keyed->count = jobs_;
        }
        return keyed;
    }
    intake.admit(group().options);
    check_input(call);
    if (slices_.size() == 1) {
        group().commands = slices_.front();
        auto receipt = engine.submit(std::move(submission_));
        if (options_.input) engine.keeper().send(wire::HoldInput{receipt.first}, std::move(options_.input));
        return receipt;
    }
    must(submission_.allowance.check(jobs_, bytes_ + jobs_ * store::Meter::row_bytes));
    draft_ = engine.store().begin_draft(submission_, jobs_, sys::wall_now());
    // From its first job on, the batch holds its key and its singleton name.
    engine.store().extend(*draft_, slices_.front());
    next_slice_ = 1;
    stage_ = Stage::write;
    return std::nullopt;
}

void Filing::check_input(Call& call) {
    if (!options_.input) return;
    if (is_batch_ || !group().options.stdin_path.empty())
        fail(Errc::invalid_argument, "{}: is only for a single job without `stdin`", api::stdin_fd_key);
    if (group().options.on_cluster) {
        fail(Errc::unsupported,
             "a job on Slurm cannot read this standard input; give --stdin FILE, or </dev/null");
    }
    if (group().options.retries > 0 && lseek(options_.input.get(), 0, SEEK_CUR) < 0) {
        fail(Errc::invalid_argument,
             "a retry could not read the piped standard input again; give a file, or </dev/null, or "
             "--retries 0");
    }
    must(capacity::check(call.engine.runner().scheduler().room().of_user(call.caller.uid).passed_inputs + 1,
                         capacity::passed_inputs_a_user,
                         "queued jobs with a passed standard input for each user"));
    call.engine.require_keeper();
    group().spec.stdin_passed = true;
}

}  // namespace cgjob::daemon
