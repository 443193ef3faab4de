#include "cgjob/cli/checks.hpp"
#include "cgjob/cli/cures.hpp"
#include "cgjob/cli/job_cells.hpp"
#include "cgjob/cli/output_follower.hpp"
#include "cgjob/cli/selection.hpp"
#include "cgjob/cli/submission.hpp"
#include "cgjob/cli/wording.hpp"
#include "cgjob/sys/cgroup.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"

// Checks that submit a job, or ask what would happen if they did.
namespace cgjob::cli {
namespace {

constexpr Duration trial_patience = 15s;
// For a job that is ahead of the trial to make way.
constexpr Duration trial_queue_patience = 1s;

struct LimitProbe {
    const char* controller;
    const char* option;
    const char* value;
};

constexpr LimitProbe limit_probes[] = {
    {"cpu", "cpu-quota", "100%"}, {"memory", "memory", "16M"}, {"pids", "tasks", "16"}};

// Why the runner would refuse a job with these options. Nothing is stored.
std::optional<Error> refusal_of_job(Client& client, OptionTexts options) {
    try {
        const config::NamedJob job{.name = "doctor", .argv = {"true"}};
        options["clean-env"] = {"true"};
        Submission(std::move(options)).send_graph(client, std::span(&job, 1), true);
        return std::nullopt;
    } catch (const Failure& failure) {
        return failure.error();
    }
}

bool is_on_cgroup_v1(const std::string& controller) {
    const std::string membership = sys::read_file(AT_FDCWD, "/proc/self/cgroup").value_or("");
    return membership.find(':' + controller + ':') != std::string::npos ||
           membership.find(':' + controller + ',') != std::string::npos;
}

std::string erase_finished_jobs(sys::Instance instance) {
    return cure::cgjob(instance,
                       instance == sys::Instance::system ? "clean --all --owner all" : "clean --all");
}

Finding unstarted_trial(sys::Instance instance, const JobRecord& job) {
    const std::string text = "it could not start: " + job.waiting_for.value_or("no reason is given");
    if (job.reason == Reason::queue_paused)
        return {Verdict::warning, text, cure::cgjob(instance, "queue resume " + quoted_argument(job.queue))};
    if (job.reason == Reason::disk) return {Verdict::fault, text, erase_finished_jobs(instance)};
    // A runner that is busy is not at fault.
    return {Verdict::skipped, text};
}

// The job's record once it is finished, or has been waited for long enough.
JobRecord await_trial(Client& client, Watcher& watcher, JobId id) {
    const auto after_waiting = [&](Duration patience) {
        const MonoTime end = sys::mono_now() + patience;
        while (!watcher.done() && sys::mono_now() < end) watcher.next(end);
        return get_job(client, id);
    };
    JobRecord job = after_waiting(trial_queue_patience);
    // A job that has an attempt has been handed to the keeper.
    return job.result || job.attempt == 0 ? job : after_waiting(trial_patience);
}

}  // namespace

Finding check_controllers(sys::Instance instance) {
    Client client(instance);
    std::vector<std::string> lacking;
    std::vector<std::string> flags;
    std::string reason;
    for (const auto& [controller, option, value] : limit_probes) {
        const auto refusal = refusal_of_job(client, {{option, {value}}});
        if (!refusal) continue;
        if (refusal->code != Errc::unsupported)
            return {Verdict::skipped, "not checked, as the runner takes no job"};
        lacking.emplace_back(controller);
        flags.push_back(fmt::format("--{}", option));
        reason = refusal->message.substr(refusal->message.find(": ") + 2);
    }
    if (lacking.empty()) return {Verdict::ok, "cpu, memory and pids are delegated, so every limit works"};

    const auto finding = [&](std::string_view why, std::string command) {
        return Finding{Verdict::warning, fmt::format("jobs cannot have {}: {}", fmt::join(flags, ", "), why),
                       std::move(command)};
    };
    const std::string names = fmt::format("{}", fmt::join(lacking, ", "));
    if (reason.find("not delegated") == std::string::npos) return finding(reason, "");
    if (std::ranges::any_of(lacking, is_on_cgroup_v1))
        return finding(
            fmt::format("cgroup v1 has {}; run this, on the host if this is a container, then reboot", names),
            cure::boot_with_cgroup_v2());
    const auto top = sys::Cgroup::open("/");
    if (!top || !std::ranges::all_of(lacking, [&](const std::string& name) { return top->offers(name); }))
        return finding(
            fmt::format("the cgroup tree lacks {}, which the kernel or a container's host must give it",
                        names),
            "");
    return finding(fmt::format("the runner is not given {}", names), cure::delegate(instance, lacking));
}

Finding check_room(sys::Instance instance, const Finding& state_folder) {
    Client client(instance);
    const auto refusal = refusal_of_job(client, {});
    if (!refusal || refusal->code != Errc::disk_full) return state_folder;
    return {Verdict::fault,
            fmt::format("jobs are refused, with {}. Erase the finished ones, free other space, or lower "
                        "keep-free in the config",
                        state_folder.text.substr(0, state_folder.text.find(';'))),
            erase_finished_jobs(instance)};
}

Finding check_trial_job(sys::Instance instance) {
    Submission submission(Invocation{.options = {{"name", {"doctor"}},
                                                 {"cwd", {"/"}},
                                                 {"clean-env", {"true"}},
                                                 {"rm", {"true"}},
                                                 {"shell", {"false"}},
                                                 {"retries", {"0"}},
                                                 {"priority", {"1000000"}}},
                                     .operands = {"/bin/sh", "-c", "echo $CGJOB_ID"}});
    submission.watch();
    Client client(instance);
    client.follow();
    const MonoTime began = sys::mono_now();
    client.set_deadline(began + 2 * trial_patience);
    const JobId id = submission.send(client);
    Watcher watcher(client, {id, id}, false);
    const JobRecord job = await_trial(client, watcher, id);
    if (!job.result) client.call("Cancel", id);
    const bool waits_in_slurm = job.slurm_id && job.state == JobState::queued;
    if (job.attempt == 0 || waits_in_slurm) return unstarted_trial(instance, job);

    std::string output;
    OutputFollower(client, {id, job.attempt}, [&](Stream, std::string_view bytes) {
        output += bytes;
    }).replay({});
    watcher.release();
    if (job.result == Result::success && output == fmt::format("{}\n", id))
        return {Verdict::ok, fmt::format("job {} ran and its output came back, in {}", id,
                                         human_duration(sys::mono_now() - began))};
    return {Verdict::fault,
            fmt::format("job {} read \"{}\": {}", id, state_cell(job).text,
                        job.detail.value_or(fmt::format("it printed \"{:.200}\"", output))),
            cure::read_log(instance)};
}

}  // namespace cgjob::cli
