#include "cgjob/daemon/engine.hpp"

#include "cgjob/core/overloaded.hpp"
#include "cgjob/daemon/journal.hpp"
#include "cgjob/daemon/machine.hpp"
#include "cgjob/daemon/output_files.hpp"
#include "cgjob/store/schema.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::daemon {
namespace {

// What the keeper can tell again, and nobody waits for, may share a later commit.
constexpr Duration lazy_commit_delay = 5ms;
// Nothing tells when space is freed.
constexpr Duration disk_poll = 500ms;

}  // namespace

Engine::Engine(sys::EventLoop& loop, sys::Instance instance, int state_directory,
               config::ConfigSource& config, Hooks hooks)
    : instance_(instance),
      config_(config),
      hooks_(std::move(hooks)),
      disk_(state_directory, config.current().disk),
      store_(sys::state_directory(instance) + "/" + store::store_file_name),
      output_directory_(
          sys::open_private_directory(sys::state_directory(instance) + "/" + sys::output_directory_name)),
      keeper_(
          loop, sys::keeper_directory(instance),
          {.start_keeper = hooks_.start_keeper,
           .received = [this](wire::FromKeeper message) { guarded([&] { receive(std::move(message)); }); },
           .lost = [this](bool heard_out) { guarded([&] { step(event::KeeperGone{heard_out}); }); }}),
      local_(runner_, store_, keeper_, is_shared()),
      cluster_(loop, runner_, store_, keeper_, output_directory(), is_shared(),
               {.tell = stepper(),
                .output_grew = [this](JobId job) { output_grew(job); },
                .has_room =
                    [this](std::uint32_t uid) {
                        check_disk();
                        return !disk_low_ && bytes_left_for(uid) > 0;
                    }}),
      start_alarm_(loop, [] {}),
      pressure_timer_(loop, [] {}),
      offer_timer_(loop, [] {}),
      commit_timer_(loop, [this] { commit_due_ = true; }),
      disk_timer_(loop, [this] { guarded([this] { check_disk(); }); }),
      retry_timer_(loop, [this] { retry_store(); }) {
    if (is_shared()) store_.meter().enable();
    store_.database().on_progress(hooks_.progressed);
    // A store that was put aside leaves its output behind, under ids that must not come again.
    if (store_.next_job() == JobId{1}) store_.skip_ids_through(highest_output_id(output_directory()));
    load();
}

void Engine::load() {
    last_committed_event_ = store_.events().last();
    runner_ = Runner(lifecycle_);
    apply_config();
    step(event::DiskLow{disk_low_});
    store_.recover(stepper());
    cluster_.load();
    expendable_ = store::expendable_jobs(store_.database());
}

void Engine::apply_config() {
    step(event::QueuesSet{must(resolve_queues(config_.current().queues, store_.queues(), usable_cpus()))});
    for (const auto& [name, queue] : runner_.scheduler().queues()) {
        if (const auto pressure = queue.heeds_pressure() ? read_pressure() : Pressure{}; !pressure) {
            sys::log(LOG_ERR, "the queue {} will start nothing: {}", name, pressure.error().message);
        }
    }
    Resources resources = config_.current().resources;
    resources[std::string(memory_resource)].count = usable_memory();
    step(event::ResourcesSet{std::move(resources)});
    disk_.configure(config_.current().disk);
    send_settings();
}

void Engine::send_settings() {
    if (keeper_.connected()) keeper_.send(wire::Settings{disk_.keep_free(), quota().bytes});
    told_stored_.clear();
    check_disk();
}

void Engine::check_disk() {
    if (const bool low = disk_.measure(); std::exchange(disk_low_, low) != low) {
        sys::log(low ? LOG_WARNING : LOG_INFO, "{}",
                 low ? "the disk is nearly full: no job is accepted or started, and output is held back"
                     : "the disk has room again");
        store_.set_frugal(low);
        step(event::DiskLow{low});
    }
    check_quotas();
    if (disk_low_ || some_user_is_full_) disk_timer_.start(disk_poll);
}

void Engine::receive(wire::FromKeeper message) {
    std::visit(
        Overloaded{[&](wire::Welcome& welcome) {
                       abilities_ = std::move(welcome.abilities);
                       greet(std::move(welcome.greeting));
                   },
                   [&](wire::OutputGrew grew) { output_grew(grew.job); },
                   [&](wire::DiskLow) { check_disk(); }, [&](auto& report) { step(std::move(report)); }},
        message);
}

void Engine::output_grew(JobId job) {
    measure_output(job);
    hooks_.output_grew(job);
}

void Engine::greet(report::Greeting greeting) {
    for (const AttemptId id : greeting.attempts) measure_output(id.job);
    send_settings();
    // The keeper would take a new job with an id that it knows for a repeat.
    for (const AttemptId id : greeting.attempts) store_.skip_ids_through(id.job);
    step(std::move(greeting));
}

void Engine::step(Event event) {
    const Now now = sys::now();
    Effects effects;
    runner_.step(std::move(event), now, effects);
    for (Change& change : effects.changes) take(change, now.wall);
    orders_.insert(orders_.end(), effects.orders.begin(), effects.orders.end());
    cluster_orders_.insert(cluster_orders_.end(), effects.cluster_orders.begin(),
                           effects.cluster_orders.end());
    idle_queues_.insert(idle_queues_.end(), effects.idle_queues.begin(), effects.idle_queues.end());
}

store::Receipt Engine::submit(store::Submission submission) {
    commit_due_ = true;
    return store_.add(std::move(submission), sys::wall_now(), stepper());
}

store::Receipt Engine::publish(store::Draft& draft) {
    commit_due_ = true;
    return store_.publish(draft, sys::wall_now(), stepper());
}

bool Engine::can_wait(const Change& change) const {
    if (const auto* finished = std::get_if<change::Finished>(&change))
        return finished->count == 1 && !hooks_.is_watched(finished->last.job);
    return std::holds_alternative<report::Started>(change) ||
           std::holds_alternative<change::AttemptEnded>(change);
}

void Engine::take(Change& change, WallTime now) {
    commit_due_ = commit_due_ || !can_wait(change);
    if (const auto* started = std::get_if<report::Started>(&change)) news_.push_back({started->id});
    if (auto* ended = std::get_if<change::AttemptEnded>(&change)) {
        report::Ended& report = ended->report;
        // Of an attempt whose keeper was lost, nobody knows whether it had written any.
        const auto file_size =
            report.output_in_file ? output_file_size(output_directory(), report.id) : std::nullopt;
        report.output_in_file = file_size.has_value();
        ended->output_size = file_size.value_or(report.inline_output.size());
        std::erase_if(news_, [&](const AttemptNews& start) { return start.id == report.id; });
        news_.push_back({report.id, ended->verdict.result});
        ++attempts_ended_;
    }
    if (const auto* finished = std::get_if<change::Finished>(&change)) {
        hooks_.job_finished(finished->last.job + (finished->count - 1));
        for (std::uint64_t index = 0; finished->rm && index < finished->count; ++index)
            expendable_.push_back(finished->last.job + index);
    }
    queues_changed_ = queues_changed_ || std::holds_alternative<change::QueuePaused>(change);
    store_.apply(change, now);
}

// The files go first: their room may be what the commit needs, and a crash then leaves no file without a job.
void Engine::erase(std::span<const JobId> ids) {
    for (const AttemptId id : store_.erase(ids, sys::wall_now())) remove_output_file(output_directory(), id);
    commit_due_ = true;
}

void Engine::end_turn() {
    keeper_.end_turn();
    if (keeper_.worth_replacing() && !runner_.has_local_attempts() && !runner_.has_offers()) {
        settle();
        keeper_.replace();
        step(event::KeeperGone{});
    }
    guarded([this] { schedule(); });
    const bool has_orders = std::any_of(orders_.begin(), orders_.end(), [&](const Order& order) {
        return !std::holds_alternative<order::Forget>(order) || !store_.database().in_transaction();
    });
    if (commit_due_ || has_orders || !completions_.empty()) {
        settle();
    } else if (store_.database().in_transaction()) {
        commit_timer_.start(lazy_commit_delay);
    }
    keeper_.end_turn();
    rest_while_relaying();
}

std::optional<Error> Engine::settle() {
    const bool has_changes = store_.database().in_transaction();
    // An input that a stored job relies on must be with the keeper by then.
    keeper_.flush();
    if (auto failure = guarded([this] { store_.commit(); })) return failure;
    commit_due_ = false;
    last_committed_event_ = store_.events().last();
    if (has_changes) retry_pause_ = 0s;
    const auto completions = std::exchange(completions_, {});
    guarded([this] { send_orders(); });
    for (const Completion& complete : completions) complete(nullptr);
    guarded([this] {
        for (const AttemptNews& news : std::exchange(news_, {})) {
            if (instance_ != sys::Instance::standalone) journal_.tell(store_.database(), news);
        }
    });
    return std::nullopt;
}

}  // namespace cgjob::daemon
