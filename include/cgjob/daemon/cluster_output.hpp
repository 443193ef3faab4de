#pragma once

#include <map>
#include <set>
#include <string>

#include "cgjob/slurm/desk.hpp"

namespace cgjob::daemon {

// Keeps the output that comes from the spool as the keeper keeps a local job's. After a restart it all comes
// again, and is written over itself. A full disk throws StorageFailure, after which it does too.
class ClusterOutput {
public:
    explicit ClusterOutput(int directory) : directory_(directory) {}

    void write(const slurm::record::Output& output);
    // Makes it as safe as the result, and says in the report where it is.
    void conclude(report::Ended& ended);
    // Once the result is committed.
    void forget(AttemptId id);

private:
    template <class Work>
    void attempt(AttemptId id, Work work);

    int directory_;
    std::map<AttemptId, std::string> failures_;
    std::set<AttemptId> spare_files_;
};

}  // namespace cgjob::daemon
