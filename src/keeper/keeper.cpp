#include "cgjob/keeper/keeper.hpp"

#include <sys/random.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cgjob/keeper/scope.hpp"
#include "cgjob/keeper/scope_unit.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/instance.hpp"

namespace cgjob::keeper {
namespace {

// For the jobs of a keeper that is itself told to stop. Its unit allows a little more.
constexpr Duration termination_time = 30s;
// A daemon that fails at its start would otherwise leave its keeper behind.
constexpr Duration first_hello_patience = 60s;

KeeperId new_incarnation() {
    KeeperId id;
    sys::check(getrandom(&id.value, sizeof id.value, 0), "get a random number");
    return id;
}

bool program_was_replaced() {
    struct stat status {};
    return stat("/proc/self/exe", &status) == 0 && status.st_nlink == 0;
}

}  // namespace

Keeper::Keeper(sys::EventLoop& loop, const Setting& setting)
    : loop_(loop),
      id_(new_incarnation()),
      jobs_(setting.jobs),
      survey_(survey_cgroups(*jobs_, setting.instance)),
      tasks_(loop, jobs_),
      tethers_(loop),
      manager_(loop, setting.instance),
      child_watch_(loop, SIGCHLD, [this] { reap(); }),
      term_watch_(loop, SIGTERM, [this] { terminate(); }),
      int_watch_(loop, SIGINT, [this] { terminate(); }),
      unwanted_timer_(loop, [this] { close({}); }),
      disk_(loop),
      host_{.loop = loop,
            .disk = disk_,
            .tasks = tasks_,
            .tethers = tethers_,
            .survey = survey_,
            .output_directory =
                sys::open_private_directory(setting.state_directory + "/" + sys::output_directory_name),
            .job_rlimits = setting.job_rlimits,
            .tell = [this](const wire::FromKeeper& message) { link_.tell(message); }},
      owner_{.input_for = [this](const Launch& launch) { return input_for(launch); },
             .spawned = [this](pid_t pid, AttemptId id) { mains_[pid] = id; },
             .reap = [this] { reap(); },
             .ended =
                 [this](report::Ended ended, bool spare_file) {
                     ended_.push_back(std::move(attempts_.extract(ended.id).mapped()));
                     offers_.ended(ended_.back()->queue());
                     results_.add(std::move(ended), spare_file);
                 }},
      results_(host_, sys::open_private_directory(setting.state_directory + "/results")),
      agents_(jobs_, setting.job_rlimits),
      link_(loop, setting.socket_directory, [this](wire::ToKeeper message, sys::Fd attachment) {
          std::visit([&](auto& content) { on(content, std::move(attachment)); }, message);
      }) {
    OutputFile::remove_drafts(host_.output_directory.get());
    unwanted_timer_.start(first_hello_patience);
}

void Keeper::adopt_from(const JobCgroup::Parent& parent, bool in_scope) {
    for (auto& [id, cgroup] : JobCgroup::find_all(parent)) {
        if (!attempts_.contains(id) && !results_.contains(id))
            add_attempt({.id = id, .scope = in_scope}).adopt(std::move(cgroup));
    }
}

void Keeper::adopt_scopes(const sys::Cgroup& slice) {
    for (const auto& name : slice.child_names()) {
        try {
            const auto scope = parse_scope_name(name) ? slice.child(name) : std::nullopt;
            if (auto jobs = scope ? scope->child(jobs_cgroup_name) : std::nullopt)
                adopt_from(std::make_shared<const sys::Cgroup>(std::move(*jobs)), true);
        } catch (const sys::SystemFailure& failure) {
            // systemd removes each as soon as it is empty.
            if (failure.number() != ENOENT && failure.number() != ENODEV) throw;
        }
    }
}

void Keeper::run() {
    while (!may_leave()) {
        loop_.run_turn();
        take_offers();
        link_.end_turn();
        results_.set_attended(link_.connected());
        ended_.clear();
    }
}

bool Keeper::may_leave() const {
    return closing_ && !link_.connected() && attempts_.empty() && results_.all_saved() && disk_.idle();
}

void Keeper::start(Launch launch) {
    if (!attempts_.contains(launch.id) && !results_.contains(launch.id))
        add_attempt(std::move(launch)).start();
}

// A daemon that outlives this keeper then knows that an offer which it did not hear of never started.
void Keeper::take_offers() {
    const auto announce = [this](AttemptId id) { return link_.tell_now(report::Taken{id}); };
    while (auto launch = offers_.take(announce)) start(std::move(*launch));
}

Attempt& Keeper::add_attempt(Launch launch) {
    offers_.began(launch.queue);
    std::unique_ptr<Site> site;
    if (launch.scope && survey_.abilities.no_scope.empty()) {
        site = std::make_unique<Scope>(host_, manager_, launch.id, launch.limits.nice);
    } else {
        site = std::make_unique<PlainSite>(jobs_);
    }
    auto& attempt = attempts_[launch.id];
    attempt = std::make_unique<Attempt>(host_, owner_, std::move(launch), std::move(site));
    if (closing_) attempt->limit(*closing_);
    return *attempt;
}

Attempt* Keeper::find_attempt(AttemptId id) const {
    const auto found = attempts_.find(id);
    return found != attempts_.end() ? found->second.get() : nullptr;
}

std::optional<int> Keeper::input_for(const Launch& launch) const {
    if (!launch.stdin_passed) return 0;
    const auto held = inputs_.find(launch.id.job);
    if (held == inputs_.end()) return std::nullopt;
    const auto& [input, start] = held->second;
    // A later attempt must read all that the first did.
    const bool whole =
        input && (launch.id.number == 1 || (start >= 0 && lseek(input.get(), start, SEEK_SET) == start));
    return whole ? std::optional(input.get()) : std::nullopt;
}

// Orphans come here too, as the keeper is their subreaper.
void Keeper::reap() {
    for (siginfo_t status{}; waitid(P_ALL, 0, &status, WEXITED | WNOHANG) == 0 && status.si_pid != 0;
         status = {}) {
        if (const auto main = mains_.extract(status.si_pid)) {
            attempts_.at(main.mapped())->main_exited(status);
        } else {
            agents_.reaped(status.si_pid);
        }
    }
}

void Keeper::close(const StopDeadline& deadline) {
    closing_ = closing_.value_or(deadline).tightened(deadline);
    for (auto& [id, attempt] : attempts_) attempt->limit(deadline);
}

// The daemon is cut off first, so that it starts nothing more here. The next keeper gives it the results.
void Keeper::terminate() {
    link_.hang_up();
    const MonoTime now = sys::mono_now();
    close({now, now + termination_time});
}

void Keeper::on(const wire::Hello&, sys::Fd) {
    unwanted_timer_.set(std::nullopt);
    // A stop that was under way still ends its jobs, but the new daemon has work for this keeper.
    closing_.reset();
    offers_.drop_all();
    report::Greeting greeting{id_, results_.ids(), {}};
    for (const auto& [id, attempt] : attempts_) greeting.attempts.push_back(id);
    for (const auto& [job, input] : inputs_) greeting.held_inputs.push_back(job);
    link_.tell(wire::Welcome{wire::protocol, CGJOB_VERSION, program_was_replaced(), std::move(greeting),
                             survey_.abilities});
    for (const auto& [id, attempt] : attempts_) attempt->repeat_reports();
    results_.repeat_reports();
}

void Keeper::on(const wire::Settings& settings, sys::Fd) {
    host_.settings = settings;
}

void Keeper::on(const wire::Stored& stored, sys::Fd) {
    host_.accounts[stored.uid].stored = stored.bytes;
}

void Keeper::on(Launch& launch, sys::Fd) {
    start(std::move(launch));
}

void Keeper::on(const wire::StartAgent& order, sys::Fd attachment) {
    agents_.start(order, attachment);
}

void Keeper::on(wire::Offer& offer, sys::Fd) {
    offers_.add(std::move(offer));
}

void Keeper::on(const order::Recall&, sys::Fd) {
    offers_.drop_all();
    link_.tell(report::Recalled{});
}

void Keeper::on(const wire::HoldInput& hold, sys::Fd attachment) {
    const off_t start = lseek(attachment.get(), 0, SEEK_CUR);
    inputs_[hold.job] = {std::move(attachment), start};
}

void Keeper::on(const order::Stop& stop, sys::Fd) {
    if (Attempt* attempt = find_attempt(stop.id)) attempt->stop(stop.cause, stop.without_grace);
}

void Keeper::on(const order::Freeze& freeze, sys::Fd) {
    if (Attempt* attempt = find_attempt(freeze.id)) attempt->freeze(freeze.frozen);
}

void Keeper::on(const order::Signal& signal, sys::Fd) {
    if (Attempt* attempt = find_attempt(signal.id)) attempt->signal(signal);
}

void Keeper::on(const wire::Adjustment& adjustment, sys::Fd) {
    if (Attempt* attempt = find_attempt(adjustment.id))
        attempt->adjust(adjustment.timeout, adjustment.limits);
}

void Keeper::on(const order::Forget& forget, sys::Fd) {
    results_.forget(forget.id);
}

void Keeper::on(const order::DropInput& drop, sys::Fd) {
    inputs_.erase(drop.job);
}

void Keeper::on(const order::Close& close, sys::Fd) {
    this->close(close.deadline);
}

}  // namespace cgjob::keeper
