#include <algorithm>

#include "cgjob/slurm/desk.hpp"

namespace cgjob::slurm {
namespace {

constexpr std::size_t most_jobs_a_call = 1000;

void take_some(std::set<std::string>& from, std::vector<std::string>& jobs) {
    while (!from.empty() && jobs.size() < most_jobs_a_call)
        jobs.push_back(from.extract(from.begin()).value());
}

}  // namespace

std::optional<Duration> Desk::poll_interval() const {
    std::optional<Duration> interval;
    for (const auto& [token, array] : arrays_) {
        if (array.in_slurm || (!slurm_trouble_.empty() && !array.tasks.empty()))
            interval = earliest(interval, std::optional(array.stored.shape.poll_interval));
    }
    return interval;
}

std::optional<request::Run> Desk::next_call(MonoTime now) {
    const auto interval = poll_interval();
    if (interval && (!listed_at_ || now >= *listed_at_ + *interval)) {
        call_ = {Call::Kind::list};
        for (const auto& [token, array] : arrays_) call_->tokens.push_back(token);
        return list_command(call_->tokens);
    }
    if (!slurm_trouble_.empty()) return std::nullopt;

    // Cancels go before any release.
    for (const auto kind : {Call::Kind::cancel, Call::Kind::ring}) {
        Call call{kind};
        std::vector<std::string> jobs;
        for (auto& [token, array] : arrays_) {
            auto& due = kind == Call::Kind::cancel ? array.to_cancel : array.to_ring;
            if (!due.empty()) call.tokens.push_back(token);
            take_some(due, jobs);
        }
        if (jobs.empty()) continue;
        call_ = std::move(call);
        return kind == Call::Kind::cancel ? cancel_command(jobs) : ring_command(jobs);
    }
    for (const Phase phase : {Phase::held, Phase::written}) {
        for (auto& [token, array] : arrays_) {
            if (array.phase != phase || array.tasks.empty()) continue;
            call_ = {phase == Phase::held ? Call::Kind::release : Call::Kind::submit, {token}};
            if (phase == Phase::held) return release_command(*array.stored.slurm_id);
            array.was_in_slurm = std::exchange(array.in_slurm, true);
            array.submitted = array.stored.attempts;
            return submit_command(array.stored);
        }
    }
    return std::nullopt;
}

void Desk::called(const Call& call, const Answer& answer, Now now, Steps& steps) {
    const bool done = answer.outcome == Answer::Outcome::done;
    std::map<std::string, std::vector<Row>> listing;
    if (call.kind == Call::Kind::list) {
        // Counted from the answer, so that a slow controller is not asked without pause.
        listed_at_ = now.mono;
        auto rows = done ? parse_listing(answer.text) : std::nullopt;
        slurm_trouble_ = rows ? ""
                              : one_line(done ? "squeue printed what was not asked for: " + answer.text
                                              : "no news from Slurm: " + answer.text);
        if (!rows) return;
        largest_array_ = std::min(2 * largest_array_, sites_largest_array_);
        for (Row& row : *rows) listing[row.token].push_back(std::move(row));
    } else {
        listed_at_ = listed_at_.value_or(now.mono);
        if (!done && classify_refusal(answer) == Refusal::passing)
            slurm_trouble_ = one_line("no news from Slurm: " + answer.text);
    }
    for (const std::string& token : call.tokens) {
        const auto found = arrays_.find(token);
        if (found == arrays_.end()) continue;
        Array& array = found->second;
        // The next listing shows what is left to do after a failure.
        switch (call.kind) {
            case Call::Kind::submit:
                submitted(array, answer, now, steps);
                break;
            case Call::Kind::release:
                array.phase = done ? Phase::released : Phase::unseen;
                array.trouble = done ? "" : one_line("Slurm does not release it: " + answer.text);
                break;
            case Call::Kind::cancel:
                if (!done && array.phase == Phase::held) array.phase = Phase::unseen;
                break;
            case Call::Kind::ring:
                break;
            case Call::Kind::list:
                if (array.in_slurm) listed(array, listing[token], now.mono, steps);
                break;
        }
    }
}

void Desk::number(Array& array, std::uint64_t slurm_id, Steps& steps) {
    array.stored.slurm_id = slurm_id;
    array.trouble.clear();
    steps.records.emplace_back(record::Numbered{array.stored.token, slurm_id});
}

void Desk::submitted(Array& array, const Answer& answer, Now now, Steps& steps) {
    const auto sent = std::exchange(array.submitted, {});
    array.phase = Phase::unsure;
    if (answer.outcome == Answer::Outcome::done) {
        const auto slurm_id = parse_submitted(answer.text);
        if (!slurm_id) {
            array.trouble = one_line("sbatch printed no job id: " + answer.text);
            return;
        }
        number(array, *slurm_id, steps);
        array.phase = Phase::held;
        for (const auto& [index, id] : sent) {
            if (!array.tasks.contains(index)) array.to_cancel.insert(array.job_id(index));
        }
        return;
    }
    const Refusal refusal = classify_refusal(answer);
    if (refusal == Refusal::passing || array.tasks.empty()) return;
    if (refusal == Refusal::submit_limit && array.stored.single) {
        array.trouble = one_line(answer.text);
        return;
    }
    array.in_slurm = array.was_in_slurm;
    if (refusal == Refusal::lasting || array.stored.single)
        return refuse(array, answer.text, now.wall, steps);
    disband(array);
    if (refusal == Refusal::array_size) sites_largest_array_ = std::min(sites_largest_array_, largest_array_);
}

void Desk::listed(Array& array, std::span<const Row> rows, MonoTime now, Steps& steps) {
    if (!array.stored.slurm_id && !array.tasks.empty()) {
        const auto alive = std::find_if_not(rows.begin(), rows.end(), std::mem_fn(&Row::is_over));
        if (alive == rows.end()) {
            // The folder may not be whole either, and writing it again changes nothing that is.
            if (array.phase == Phase::unsure) {
                array.phase = Phase::unwritten;
                array.next_to_write = 0;
            }
            return;
        }
        // Its folder is being written; Slurm has taken its time over an earlier sbatch.
        if (array.phase == Phase::unwritten) return;
        number(array, alive->array, steps);
        array.phase = Phase::unseen;
    }

    std::map<std::uint32_t, const Row*> own;
    array.in_slurm = !array.tasks.empty();
    for (const Row& row : rows) {
        const std::uint32_t index = row.index.value_or(0);
        array.in_slurm = array.in_slurm || !row.is_over();
        if (row.array == array.stored.slurm_id && array.tasks.contains(index)) {
            own[index] = &row;
        } else if (row.is_pending()) {
            // One that runs has its result in already, or finds its claim taken.
            array.to_cancel.insert(row.job_id());
        }
    }
    bool held = false;
    for (auto& [index, task] : array.tasks) {
        const Row* row = own.contains(index) ? own[index] : nullptr;
        if (row != nullptr) {
            task.state = one_line(row->state);
            place(array.stored.attempts.at(index), task, row->node, steps);
            held = held || row->is_held();
        } else if (!task.over) {
            task.state.clear();
        }
        task.reason =
            row != nullptr && row->is_pending() && row->reason != "None" ? one_line(row->reason) : "";
        // Some sites answer squeue from a cache, so one listing without it proves nothing.
        const bool missed_before = std::exchange(task.missed, row == nullptr);
        const bool over = row != nullptr ? row->is_over() : missed_before || task.over;
        if (over && !task.over) task.look_at = {};
        task.over = over;
        if (!over && task.force_at && now >= *task.force_at) array.to_cancel.insert(array.job_id(index));
    }
    if (array.phase == Phase::unseen && !own.empty()) array.phase = held ? Phase::held : Phase::released;
    if (array.phase == Phase::released) array.trouble.clear();
}

}  // namespace cgjob::slurm
