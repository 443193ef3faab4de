#include "cgjob/api/options.hpp"
#include "cgjob/daemon/accounts.hpp"
#include "cgjob/daemon/methods.hpp"
#include "cgjob/store/queries.hpp"

// Which jobs a caller's request is about.
namespace cgjob::daemon {
namespace {

// None for all.
std::optional<std::uint32_t> named_owner(const std::string& owner) {
    if (owner == "all") return std::nullopt;
    if (const auto uid = uid_of(owner)) return uid;
    fail(Errc::invalid_argument, "owner: there is no user \"{:.80}\"", owner);
}

void limit_to_owner(Call& call, Selector& selector, Right right, bool is_empty) {
    // A name is private, and selecting by it would tell it.
    if (selector.name) right = Right::own;
    if (selector.owner) {
        selector.uid = named_owner(*selector.owner);
        must(authorize(call.caller, right, selector.uid));
    } else {
        const bool names_jobs = !selector.ids.empty() || selector.batch;
        const bool everyones =
            (names_jobs || (is_empty && right == Right::use)) && authorize(call.caller, right);
        if (!everyones) selector.uid = call.caller.uid;
    }
    for (const IdRange range : selector.ids) {
        if (range.size() == 1) call.require(right, range.first);
    }
}

}  // namespace

void Call::require(Right right, JobId job) const {
    if (authorize(caller, right)) return;
    const auto owner = store::owner_of(database(), job);
    if (!owner) return;
    if (const auto allowed = authorize(caller, right, owner); !allowed) {
        fail(allowed.error().code, "job {} is another user's: {}", job, allowed.error().message);
    }
}

Selector read_selector(Call& call, Right right) {
    const OptionTexts texts = api::read_options(call.request, selector_options());
    Selector selector = must(resolve_selector(texts));
    if (selector.queue) {
        // A queue that is gone may still have jobs.
        const auto known = call.engine.runner().scheduler().check_queue(*selector.queue);
        if (!known && !store::queue_has_jobs(call.database(), *selector.queue)) must(known);
    }
    if (call.engine.is_shared() || selector.owner) limit_to_owner(call, selector, right, texts.empty());
    if (std::exchange(selector.last, false)) {
        const bool own = call.engine.is_shared() && !selector.owner;
        const JobId last = store::last_job(call.database(), own ? call.caller.uid : selector.uid);
        if (last == JobId{}) fail(Errc::no_such_job, "there is no last job, as you have none");
        selector.ids.push_back({last, last});
    }
    return selector;
}

}  // namespace cgjob::daemon
