#include "slurm/fake_cluster.hpp"

#include <algorithm>
#include <sstream>

#include "cgjob/core/cluster.hpp"
#include "cgjob/core/overloaded.hpp"

namespace cgjob::slurm::test {
namespace {

constexpr std::uint32_t most_in_an_array = 4;

std::string option_in(const std::vector<std::string>& argv, const std::string& start) {
    const auto found =
        std::find_if(argv.begin(), argv.end(), [&](const auto& word) { return word.starts_with(start); });
    return found != argv.end() ? found->substr(start.size()) : "";
}

bool has_word(const std::vector<std::string>& argv, const std::string& word) {
    return std::count(argv.begin(), argv.end(), word) > 0;
}

}  // namespace

Answer FakeCluster::serve(const Request& request) {
    return std::visit(Overloaded{[&](const request::Run& client) { return run(client.argv); },
                                 [&](const request::Prepare& prepare) {
                                     for (const auto& spec : prepare.specs)
                                         folders_[prepare.token].try_emplace(spec.index,
                                                                             Files{spec.launch.id});
                                     return Answer{};
                                 },
                                 [&](const request::Look& items) { return look(items); },
                                 [&](const request::Discard& discard) {
                                     for (const std::uint32_t index : discard.indices) {
                                         if (Files* files = files_of(discard.token, index))
                                             files->discarded = true;
                                     }
                                     return Answer{};
                                 },
                                 [&](const request::Remove& remove) {
                                     folders_.erase(remove.token);
                                     return Answer{};
                                 }},
                      request);
}

Answer FakeCluster::run(const std::vector<std::string>& argv) {
    listings += argv[0] == "squeue" ? 1 : 0;
    if (!reachable) return {Answer::Outcome::failed, "Unable to contact slurm controller (connect failure)"};
    if (argv[0] == "sbatch") return submit(argv);
    Answer answer;
    for (Job& job : jobs_) {
        if (argv[0] == "scontrol" && argv[2] == std::to_string(job.array) && job.state == State::held)
            job.state = State::pending;
        const std::string id = slurm_job_id(job.array, !job.index, job.index.value_or(0));
        if (argv[0] == "scancel" && !has_word(argv, "--batch") && has_word(argv, id) &&
            job.state < State::completed)
            job.state = State::cancelled;
        if (argv[0] != "squeue" || option_in(argv, "--name=").find(job.token) == std::string::npos) continue;
        constexpr std::array states = {"PENDING", "PENDING", "RUNNING", "COMPLETED", "CANCELLED"};
        answer.text +=
            fmt::format("{}|{}|{}||{}|{}\n", job.array, job.index ? std::to_string(*job.index) : "N/A",
                        states.at(static_cast<std::size_t>(job.state)), job.token,
                        job.state == State::held ? "JobHeldUser" : "None");
    }
    return answer;
}

Answer FakeCluster::submit(const std::vector<std::string>& argv) {
    std::vector<std::optional<std::uint32_t>> indices;
    std::istringstream ranges(option_in(argv, "--array="));
    for (std::string range; std::getline(ranges, range, ',');) {
        const auto last = std::stoul(range.substr(range.find('-') + 1));
        if (last >= most_in_an_array) return {Answer::Outcome::failed, "Invalid job array specification"};
        for (auto index = std::stoul(range); index <= last; ++index) indices.emplace_back(index);
    }
    if (indices.empty()) indices.emplace_back();
    const auto waiting =
        std::count_if(jobs_.begin(), jobs_.end(), [](const Job& job) { return job.state < State::running; });
    if (waiting + indices.size() > submit_limit)
        return {Answer::Outcome::failed, "AssocGrpSubmitJobsLimit\nJob violates accounting/QOS policy"};
    last_array_size = indices.size();
    ++last_id_;
    for (const auto index : indices) {
        jobs_.push_back({last_id_, index, option_in(argv, "--job-name="),
                         has_word(argv, "--hold") ? State::held : State::pending});
    }
    if (random_() % 4 == 0) return {Answer::Outcome::failed, "Socket timed out on send/recv operation"};
    return {Answer::Outcome::done, fmt::format("{}\n", last_id_)};
}

FakeCluster::Files* FakeCluster::files_of(const std::string& token, std::uint32_t index) {
    const auto folder = folders_.find(token);
    return folder != folders_.end() && folder->second.contains(index) ? &folder->second.at(index) : nullptr;
}

Answer FakeCluster::look(const request::Look& request) {
    Answer answer;
    for (const auto& item : request.items) {
        Sighting& seen = answer.sightings.emplace_back();
        Files* files = files_of(item.token, item.index);
        seen.missing = files == nullptr;
        if (seen.missing) continue;
        seen.sealed = files->sealed = files->sealed || (item.seal && !files->news.started_at);
        files->stop_ordered = files->stop_ordered || item.stop;
        seen.news = files->news;
        if (!seen.news.started_at || files->discarded) continue;
        seen.output_size = fake_output.size();
        seen.output = fake_output.substr(item.offset, std::min<std::uint64_t>(request.most_output, 8));
    }
    return answer;
}

void FakeCluster::tick() {
    for (Job& job : jobs_) {
        if (random_() % 4 != 0) continue;
        Files* files = files_of(job.token, job.index.value_or(0));
        if (job.state == State::pending && reachable) {
            job.state = files != nullptr && !files->sealed ? State::running : State::completed;
            if (job.state != State::running) continue;
            ++runs[files->id];
            files->news.started_at = WallTime();
        } else if (job.state == State::running) {
            job.state = State::completed;
            if (files == nullptr) continue;
            files->news.ending = {.cause = files->stop_ordered ? StopCause::cancel : StopCause::none,
                                  .exit_code = 0};
            files->news.in_doubt = random_() % 2 == 0;
        }
    }
    std::erase_if(jobs_, [&](const Job& job) { return job.state >= State::completed && random_() % 4 == 0; });
}

bool FakeCluster::is_tidy() const {
    return folders_.empty() && std::all_of(jobs_.begin(), jobs_.end(),
                                           [](const Job& job) { return job.state >= State::running; });
}

}  // namespace cgjob::slurm::test
