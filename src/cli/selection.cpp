#include "cgjob/cli/selection.hpp"

#include "cgjob/core/selector.hpp"

namespace cgjob::cli {
namespace {

constexpr std::uint32_t jobs_a_page = 1000;

// Keeping only the last would act on fewer jobs than were asked for.
Expected<> add_selector_option(OptionTexts& texts, std::string_view name, std::string word) {
    const auto earlier = texts.find(std::string(name));
    if (earlier != texts.end() &&
        must(find_option(selector_options(), name))->info.kind != OptionKind::list &&
        earlier->second.front() != word)
        return invalid("--{} is given twice, and selects only one; use a command for each", name);
    return add_to<selector_options>(texts, name, std::move(word));
}

}  // namespace

const TableFlags selector_flags{"Selectors, which narrow each other", rows_of<selector_options>,
                                add_selector_option};

OptionTexts selector_of(const Invocation& invocation) {
    OptionTexts selector = invocation.options;
    for (const auto& word : invocation.operands) must(selector_flags.add(selector, "ids", word));
    return selector;
}

OptionTexts required_selector(const Invocation& invocation, std::string_view verb) {
    OptionTexts selector = selector_of(invocation);
    if (selector.empty() && !invocation.has("all")) {
        fail(Errc::invalid_argument, "{} needs jobs: give ids, a selector such as --name, or --all", verb);
    }
    return selector;
}

OptionTexts selector_of(std::span<const IdRange> ranges) {
    std::vector<std::string> ids;
    for (const auto& [first, last] : ranges) {
        ids.push_back(first == last ? fmt::to_string(first.value) : fmt::format("{}-{}", first, last));
    }
    return {{"ids", std::move(ids)}};
}

OptionTexts pin_last(Client& client, OptionTexts selector) {
    Selector resolved = must(resolve_selector(selector));
    if (!resolved.last) return selector;
    for_each_page(client, {{"ids", {"last"}}}, [&](const std::vector<JobRecord>& page) {
        resolved.ids.push_back({page.front().id, page.front().id});
    });
    if (resolved.ids.empty()) fail(Errc::no_such_job, "there is no last job");
    selector["ids"] = selector_of(resolved.ids).at("ids");
    return selector;
}

void for_each_page(Client& client, const OptionTexts& selector,
                   const std::function<void(const std::vector<JobRecord>&)>& visit) {
    std::uint64_t after = 0;
    do {
        sys::Message reply = client.call("List", selector, after, jobs_a_page);
        const auto page = reply.read<std::vector<JobRecord>>();
        after = reply.read<std::uint64_t>();
        if (!page.empty()) visit(page);
    } while (after != 0);
}

JobRecord get_job(Client& client, JobId id) {
    return client.call("Get", id).read<JobRecord>();
}

JobRecord only_job(Client& client, const Invocation& invocation, std::string_view verb) {
    const OptionTexts selector = selector_of(invocation);
    if (selector.empty()) fail(Errc::invalid_argument, "{} needs a job: give its id, or \"last\"", verb);
    std::optional<JobRecord> job;
    for_each_page(client, selector, [&](const std::vector<JobRecord>& page) {
        if (job || page.size() > 1) {
            fail(Errc::invalid_argument, "{} takes one job, and several are selected; cgjob list shows them",
                 verb);
        }
        job = page.front();
    });
    if (!job) fail(Errc::no_such_job, "no job matches; cgjob list --all shows those that there are");
    return std::move(*job);
}

}  // namespace cgjob::cli
