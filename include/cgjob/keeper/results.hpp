#pragma once

#include <map>
#include <vector>

#include "cgjob/keeper/host.hpp"

namespace cgjob::keeper {

// The results that no daemon has committed yet. They go to disk when none is there to take them, where
// the next keeper finds them.
class Results {
public:
    Results(Host& host, sys::Fd directory);

    // `spare_file` is an output file that is of no use once the result is committed.
    void add(report::Ended ended, bool spare_file);
    void forget(AttemptId id);
    [[nodiscard]] bool contains(AttemptId id) const { return entries_.contains(id); }
    [[nodiscard]] std::vector<AttemptId> ids() const;
    void repeat_reports() const;

    void set_attended(bool attended);
    [[nodiscard]] bool all_saved() const;

private:
    enum class Saving { no, under_way, done };

    struct Entry {
        report::Ended ended;
        bool spare_file = false;
        Saving saving = Saving::no;
        MonoTime added;
    };

    void save_due();
    void save(AttemptId id, Entry& entry);
    void remove_file(int directory, AttemptId id);

    Host& host_;
    sys::Fd directory_;
    sys::Timer save_timer_;
    std::map<AttemptId, Entry> entries_;
    bool attended_ = false;
};

}  // namespace cgjob::keeper
