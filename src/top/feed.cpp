#include "cgjob/top/feed.hpp"

#include <algorithm>

#include "cgjob/cli/wording.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/core/spelling.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/text.hpp"
#include "cgjob/top/memory_use.hpp"

namespace cgjob::top {
namespace {

constexpr Duration least_rest = 100ms;
constexpr Duration longest_rest = 2s;
// A rest is this many times as long as the answers took, so that watching costs a busy daemon little.
constexpr int rest_factor = 10;
// The system bus allows a connection 128 calls under way.
constexpr std::size_t most_timeout_requests = 64;
constexpr const char* runner_away = "the runner is not running; waiting for it";

OptionTexts selector_for(View view) {
    OptionTexts selector{{"owner", {"all"}}};
    if (view == View::running) selector["state"] = {"running", "paused", "stopping"};
    if (view == View::waiting) selector["state"] = {"queued"};
    if (view == View::failed) selector["result"] = cli::failed_results();
    return selector;
}

// To the calls of Feed::ask, in their order.
Snapshot read_snapshot(std::span<sys::Message> answers) {
    std::ranges::for_each(answers, sys::throw_if_error);
    Snapshot snapshot;
    snapshot.queues = answers[0].read<std::vector<QueueLoad>>();
    for (auto& [name, held, total] :
         answers[1].read<std::vector<std::tuple<std::string, std::uint64_t, std::uint64_t>>>())
        snapshot.resources.push_back({std::move(name), held, total});
    std::tie(snapshot.jobs, snapshot.totals) = answers[2].read_all<std::vector<JobRecord>, Totals>();
    if (answers.size() > 3)
        std::tie(snapshot.jobs, snapshot.next) = answers[3].read_all<std::vector<JobRecord>, JobId>();
    return snapshot;
}

// A job's usage changes without an event, and so does the reason why it waits in Slurm.
bool changes_by_itself(const Snapshot& snapshot) {
    std::uint64_t in_slots = 0;
    for (const QueueLoad& queue : snapshot.queues) in_slots += queue.running;
    return in_slots > cli::total_of(snapshot.totals, name_of(JobState::paused));
}

}  // namespace

Feed::Feed(sys::EventLoop& loop, sys::Instance instance, Scene& scene)
    : scene_(scene),
      link_(loop, instance, [this](const std::vector<JobEvent>& events) { hear(events); }),
      refresh_timer_(loop, [this] { ask(); }),
      tail_timer_(loop, [this] { read_output(); }) {}

void Feed::hear(const std::vector<JobEvent>& events) {
    const auto is_edit = [](const JobEvent& event) { return event.kind == EventKind::edited; };
    // After a gap, an edit may have been missed.
    if (events.empty() || events.front().number != last_event_ + 1 || std::ranges::any_of(events, is_edit))
        timeout_requests_.clear();
    if (events.empty()) return refresh_now();
    last_event_ = events.back().number;
    refresh_soon();
}

void Feed::refresh_soon() {
    outdated_ = true;
    if (requests_.empty()) refresh_timer_.set(rested_at_);
}

void Feed::refresh_now() {
    requests_.clear();
    refresh_timer_.set(sys::mono_now());
}

void Feed::follow(std::size_t room_for_jobs) {
    link_.check();
    if (std::exchange(room_, static_cast<std::uint32_t>(room_for_jobs)) != room_for_jobs) refresh_now();
    const JobRecord* job = scene_.selected();
    const AttemptId selected = job != nullptr ? AttemptId{job->id, job->attempt} : AttemptId{};
    if (std::exchange(output_of_, selected) == selected) return;
    scene_.output.clear();
    tail_timer_.set(std::nullopt);
    tail_ = {};
    ask_for_output();
}

void Feed::ask() {
    outdated_ = false;
    asked_at_ = sys::mono_now();
    requests_.clear();
    answers_.clear();
    const auto send = [&](const char* method, const auto&... arguments) {
        const auto keep = [this, place = requests_.size()](sys::Message& answer) {
            answers_[place] = answer;
            if (std::ranges::all_of(answers_, &sys::Message::get)) take_answers();
        };
        requests_.push_back(link_.call(keep, method, arguments...));
        answers_.emplace_back();
    };
    const bool overview = scene_.view() == View::overview;
    send("ListQueues");
    send("ListResources");
    send("Overview", overview ? room_ : 0);
    if (!overview) send("List", selector_for(scene_.view()), scene_.page_start(), room_);
    if (!requests_.back()) scene_.trouble = runner_away;
}

void Feed::take_answers() {
    const MonoTime now = sys::mono_now();
    requests_.clear();
    rested_at_ = now + std::clamp((now - asked_at_) * rest_factor, least_rest, longest_rest);
    try {
        scene_.take(read_snapshot(answers_));
    } catch (const sys::BusError& error) {
        const bool away =
            error.name() == SD_BUS_ERROR_SERVICE_UNKNOWN || error.name() == SD_BUS_ERROR_NAME_HAS_NO_OWNER;
        scene_.trouble = away ? runner_away : sys::printable(error.what());
        // The bus says when a daemon is back.
        if (!away) refresh_timer_.start(sample_interval);
        return;
    }
    scene_.trouble.clear();
    // The page's jobs have all moved on.
    if (scene_.snapshot().jobs.empty() && scene_.turn_page(false)) return refresh_now();
    sample_running_jobs();
    ask_for_output();
    if (outdated_) {
        refresh_soon();
    } else if (changes_by_itself(scene_.snapshot())) {
        refresh_timer_.set(std::max(rested_at_, asked_at_ + sample_interval));
    }
}

void Feed::sample_running_jobs() {
    const Now now = sys::now();
    std::erase_if(timeout_requests_,
                  [&](const auto& entry) { return !scene_.timeouts.contains(entry.first); });
    std::size_t asked = 0;
    for (const JobRecord& job : scene_.snapshot().jobs) {
        if (!is_active(job)) continue;
        if (!timeout_requests_.contains(job.id) && asked++ < most_timeout_requests) ask_for_timeout(job.id);
        Trend& trend = scene_.trends[{job.id, job.attempt}];
        if (!job.cgroup || !job.usage.cpu_usec || !trend.is_due(now.mono)) continue;
        trend.add(now.mono, cli::running_time(job, now.wall).value_or(0s), Duration(*job.usage.cpu_usec),
                  memory_use(*job.cgroup));
    }
}

void Feed::ask_for_timeout(JobId id) {
    scene_.timeouts.try_emplace(id);
    const auto take = [this, id](sys::Message& answer) {
        try {
            sys::throw_if_error(answer);
            const OptionTexts options = api::read_options(answer, job_options());
            const auto timeout = options.find("timeout");
            scene_.timeouts[id] =
                timeout != options.end() ? must(parse_time_limit(timeout->second.at(0))) : std::nullopt;
        } catch (const Failure&) {
            // It is another user's job, or gone.
        }
    };
    timeout_requests_[id] = link_.call(take, "GetOptions", id);
}

void Feed::ask_for_output() {
    output_request_.reset();
    if (output_of_.number == 0) return;
    const auto take = [this](sys::Message& answer) {
        try {
            sys::throw_if_error(answer);
            tail_.open(answer.read<sys::Fd>());
            tail_timer_.start(0s);
        } catch (const Failure& failure) {
            scene_.output = fmt::format("({})", failure.what());
        }
    };
    output_request_ = link_.call(take, "OpenOutput", output_of_.job, output_of_.number);
}

void Feed::read_output() {
    try {
        // With a delay, the loop's turn ends and the screen is drawn.
        if (!tail_.advance()) return tail_timer_.start(1ms);
        scene_.output = tail_.read();
    } catch (const Failure& failure) {
        scene_.output = fmt::format("({})", failure.what());
    }
}

}  // namespace cgjob::top
