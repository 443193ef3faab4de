#include "cgjob/agent/agent.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>

#include "cgjob/agent/client.hpp"
#include "cgjob/core/overloaded.hpp"
#include "cgjob/slurm/spool.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/wire/channel.hpp"

namespace cgjob::agent {
namespace {

using slurm::Answer;
using slurm::Folder;
using slurm::Sighting;
namespace request = slurm::request;

bool exists(const std::string& path) {
    return access(path.c_str(), F_OK) == 0;
}

bool may_pass(int error) {
    constexpr std::array passing = {EAGAIN, EDQUOT, EIO, EMFILE, ENFILE, ENOMEM, ENOSPC, ESTALE, ETIMEDOUT};
    return std::count(passing.begin(), passing.end(), error) > 0;
}

Answer prepare(const request::Prepare& request) {
    if (request.spool_in_use && !exists(request.spool))
        return {Answer::Outcome::failed_for_now, fmt::format("the spool {} is missing", request.spool)};
    if (request.make_spool && !exists(request.spool)) sys::open_private_directory(request.spool);
    const Folder folder = Folder::make(request.spool, request.token);
    for (const auto& [index, launch] : request.specs) folder.prepare(index, launch);
    return {};
}

Answer discard(const request::Discard& request) {
    const Folder folder(slurm::folder_path(request.spool, request.token));
    for (const std::uint32_t index : request.indices) folder.discard_output(index);
    return {};
}

// The news is read before the output, so that an ending comes with all of that. Signals go last, as they are
// sent again after a failure.
Sighting sight(const Folder& folder, const request::Look::Item& item, std::uint64_t most_output) {
    Sighting seen{.sealed = item.seal && folder.seal(item.index)};
    if (!seen.sealed) seen.news = folder.read_news(item.index);
    const bool takes_orders = !seen.sealed && !seen.news.ending;
    if (takes_orders && item.stop) folder.add_order(item.index, *item.stop);
    if (seen.news.started_at) folder.read_output(item.index, item.offset, most_output, seen);
    if (item.final) seen.log = folder.end_of_log(item.index);
    if (takes_orders) {
        for (const order::Signal& signal : item.signals) folder.add_order(item.index, signal);
    }
    return seen;
}

Answer look(const request::Look& request) {
    Answer answer;
    std::uint64_t most_output = request.most_output;
    for (const auto& item : request.items) {
        Sighting& seen = answer.sightings.emplace_back();
        const std::string path = slurm::folder_path(request.spool, item.token);
        try {
            seen = sight(Folder(path), item, most_output);
            most_output -= seen.output.size();
        } catch (const sys::SystemFailure& failure) {
            // A spool that is not there may only be unmounted.
            seen.missing = failure.number() == ENOENT && exists(request.spool);
            if (!seen.missing) seen.trouble = failure.what();
        } catch (const Failure& failure) {
            seen.trouble = failure.what();
        }
    }
    return answer;
}

Answer answer_to(std::string_view message, int daemon) try {
    const auto asked = slurm::decode_request(message);
    if (!asked) return {Answer::Outcome::failed_for_now, "cgjob-agent is older than the daemon"};
    return std::visit(Overloaded{[&](const request::Run& run) { return run_client(run, daemon); },
                                 [](const request::Prepare& specs) { return prepare(specs); },
                                 [](const request::Look& items) { return look(items); },
                                 [](const request::Discard& outputs) { return discard(outputs); },
                                 [](const request::Remove& remove) {
                                     Folder::remove(slurm::folder_path(remove.spool, remove.token));
                                     return Answer{};
                                 }},
                      *asked);
} catch (const sys::SystemFailure& failure) {
    return {may_pass(failure.number()) ? Answer::Outcome::failed_for_now : Answer::Outcome::failed,
            failure.what()};
} catch (const Failure& failure) {
    return {Answer::Outcome::failed, failure.what()};
}

}  // namespace

void serve(const sys::Fd& daemon) {
    std::string incoming;
    std::array<char, 64 << 10> block{};
    for (ssize_t size = 0; (size = read(daemon.get(), block.data(), block.size())) > 0;) {
        incoming.append(block.data(), size);
        std::string_view rest = incoming;
        while (const auto message = wire::take_framed(rest))
            sys::write_all(daemon.get(), wire::framed(slurm::encode(answer_to(*message, daemon.get()))));
        incoming.erase(0, incoming.size() - rest.size());
    }
}

}  // namespace cgjob::agent
