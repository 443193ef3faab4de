#include "cgjob/cli/submission.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

#include "cgjob/cli/selection.hpp"
#include "cgjob/core/job_options.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::cli {
namespace {

Expected<> add_job_option(OptionTexts& texts, std::string_view name, std::string word) {
    if (name == "env" && !word.empty() && word.find('=') == std::string::npos) {
        const char* value = std::getenv(word.c_str());
        if (value == nullptr) return {};
        word += fmt::format("={}", value);
    }
    return add_to<job_options>(texts, name, std::move(word));
}

std::string current_folder() {
    const std::unique_ptr<char, void (*)(void*)> path(getcwd(nullptr, 0), std::free);
    if (!path) {
        fail(Errc::failed, "{}; change to another, or give --cwd a full path",
             sys::SystemFailure(errno, "find the current folder").what());
    }
    return path.get();
}

std::string current_umask() {
    const mode_t mask = umask(0);
    umask(mask);
    return fmt::format("{:03o}", mask);
}

std::vector<std::string> current_environment() {
    std::vector<std::string> variables;
    for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
        const auto equals = std::string_view(*entry).find('=');
        if (equals != 0 && equals != std::string_view::npos) variables.emplace_back(*entry);
    }
    return variables;
}

}  // namespace

const TableFlags job_flags{"Job options", rows_of<job_options>, add_job_option};

// Not normalised, since ".." after a symbolic link is the kernel's to resolve.
std::string absolute_path(const std::string& path) {
    if (path.starts_with('/')) return path;
    const std::string folder = current_folder();
    return path.empty() || path == "." ? folder : fmt::format("{}/{}", folder == "/" ? "" : folder, path);
}

OptionTexts anchored(OptionTexts options) {
    for (auto& [name, words] : options) {
        if (name == "cwd" || name == "stdin") words = {absolute_path(words.front())};
    }
    return options;
}

Submission::Submission(OptionTexts options) : options_(std::move(options)), token_(sys::random_token()) {
    options_.insert({"umask", {current_umask()}});
    if (!must(resolve_options(job_options(), options_)).clean_env)
        options_["environment"] = current_environment();
}

Submission::Submission(const Invocation& invocation) : Submission(anchored(invocation.options)) {
    if (invocation.operands.empty()) fail(Errc::invalid_argument, "the command is empty; give one after --");
    must(check_command(invocation.operands));
    command_ = api::as_bytes(invocation.operands);
    if (!options_.contains("cwd")) options_["cwd"] = {current_folder()};
}

bool Submission::made(Client& client, JobId id) const {
    return !keyed() || get_job(client, id).submitted_at >= first_sent_;
}

void Submission::write_options(sys::Message& request, const sys::Fd& input) {
    if (!first_sent_) first_sent_ = sys::wall_now();
    request.write_container('a', "{sv}", [&] {
        api::write_option_entries(request, options_);
        request.write_entry(api::token_key, token_);
        if (watch_) request.write_entry(api::watch_key, true);
        if (input) request.write_entry(api::stdin_fd_key, input);
    });
}

JobId Submission::send(Client& client, const sys::Fd& input) {
    sys::Message reply = client.send([&](const sys::Bus& bus) {
        sys::Message request = bus.new_call(api::manager, "SubmitBytes");
        write_options(request.write(command_), input);
        return request;
    });
    return reply.read<JobId>();
}

Batch Submission::send_map(Client& client, const sys::Fd& inputs) {
    client.allow_long_calls();
    sys::Message reply = client.send([&](const sys::Bus& bus) {
        // A daemon that died while reading has moved the shared offset.
        lseek(inputs.get(), 0, SEEK_SET);
        sys::Message request = bus.new_call(api::manager, "SubmitMap");
        write_options(request.write(command_, inputs), {});
        return request;
    });
    const auto [number, first, count] = reply.read_all<std::uint64_t, JobId, std::uint64_t>();
    return {number, {first, first + count - 1}};
}

Graph Submission::send_graph(Client& client, std::span<const config::NamedJob> jobs, bool dry_run) {
    client.allow_long_calls();
    std::vector<std::tuple<std::string, std::vector<sys::Bytes>, OptionTexts>> nodes;
    nodes.reserve(jobs.size());
    for (const auto& job : jobs) nodes.emplace_back(job.name, api::as_bytes(job.argv), job.options);
    sys::Message reply = client.send([&](const sys::Bus& bus) {
        sys::Message request = bus.new_call(api::manager, "SubmitGraph");
        write_options(request.write(nodes), {});
        request.write(dry_run);
        return request;
    });
    auto [batch, ids] = reply.read_all<std::uint64_t, std::vector<JobId>>();
    return {batch != 0 ? std::optional(batch) : std::nullopt, std::move(ids)};
}

}  // namespace cgjob::cli
