#include "cgjob/keeper/results.hpp"

#include <unistd.h>

#include <algorithm>

#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/sys/log.hpp"

namespace cgjob::keeper {
namespace {

// A daemon that takes longer to commit a result may be hung.
constexpr Duration commit_patience = 500ms;

std::optional<report::Ended> read_result(int directory, const std::string& name) {
    try {
        auto message = wire::decode_from_keeper(sys::read_file(directory, name).value_or(""));
        if (message && std::holds_alternative<report::Ended>(*message))
            return std::get<report::Ended>(*message);
    } catch (const Failure& failure) {
        sys::log(LOG_WARNING, "cannot read the saved result {}: {}", name, failure.what());
    }
    return std::nullopt;
}

}  // namespace

Results::Results(Host& host, sys::Fd directory)
    : host_(host), directory_(std::move(directory)), save_timer_(host.loop, [this] { save_due(); }) {
    for (const auto& name : sys::list_directory(directory_.get(), sys::Entries::files)) {
        const auto id = parse_attempt_id(name);
        auto ended = id ? read_result(directory_.get(), name) : std::nullopt;
        if (ended) {
            const bool spare_file = !ended->output_in_file;
            entries_.emplace(*id, Entry{std::move(*ended), spare_file, Saving::done});
        } else {
            unlinkat(directory_.get(), name.c_str(), 0);
        }
    }
}

void Results::add(report::Ended ended, bool spare_file) {
    host_.tell(ended);
    const AttemptId id = ended.id;
    const auto [entry, added] =
        entries_.emplace(id, Entry{std::move(ended), spare_file, Saving::no, sys::mono_now()});
    if (attended_) {
        save_timer_.start(commit_patience);
    } else {
        save(id, entry->second);
    }
}

void Results::forget(AttemptId id) {
    const auto entry = entries_.extract(id);
    if (entry.empty()) return;
    if (entry.mapped().saving == Saving::done) remove_file(directory_.get(), id);
    if (entry.mapped().spare_file) remove_file(host_.output_directory.get(), id);
}

std::vector<AttemptId> Results::ids() const {
    std::vector<AttemptId> all;
    for (const auto& [id, entry] : entries_) all.push_back(id);
    return all;
}

void Results::repeat_reports() const {
    for (const auto& [id, entry] : entries_) host_.tell(entry.ended);
}

void Results::set_attended(bool attended) {
    if (std::exchange(attended_, attended) != attended) save_due();
}

bool Results::all_saved() const {
    return std::all_of(entries_.begin(), entries_.end(),
                       [](const auto& entry) { return entry.second.saving == Saving::done; });
}

void Results::save_due() {
    const MonoTime now = sys::mono_now();
    for (auto& [id, entry] : entries_) {
        if (entry.saving != Saving::no) continue;
        if (!attended_ || now - entry.added >= commit_patience) {
            save(id, entry);
        } else {
            save_timer_.start(commit_patience);
        }
    }
}

void Results::save(AttemptId id, Entry& entry) {
    entry.saving = Saving::under_way;
    host_.disk.post(
        [directory = directory_.get(), id, bytes = wire::encode(wire::FromKeeper(entry.ended))] {
            sys::replace_file(directory, to_string(id), bytes);
        },
        [this, id](int error) {
            const auto kept = entries_.find(id);
            if (kept == entries_.end()) return remove_file(directory_.get(), id);
            kept->second.saving = error == 0 ? Saving::done : Saving::no;
            if (error != 0) save_timer_.start(commit_patience);
        });
}

void Results::remove_file(int directory, AttemptId id) {
    host_.disk.post([directory, id] { unlinkat(directory, to_string(id).c_str(), 0); }, [](int) {});
}

}  // namespace cgjob::keeper
