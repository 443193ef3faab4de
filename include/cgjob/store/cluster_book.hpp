#pragma once

#include <vector>

#include "cgjob/core/cluster.hpp"
#include "cgjob/core/job_record.hpp"
#include "cgjob/store/database.hpp"

namespace cgjob::store {

// What the store keeps of cluster jobs, in tables that no local job touches.
class ClusterBook {
public:
    explicit ClusterBook(Database& database);

    // Its attempts may have been in another array, which Slurm refused.
    void add_array(const JobArray& array);
    void number_array(const std::string& token, std::uint64_t slurm_id);
    void set_node(AttemptId id, const std::string& node);
    // The attempts that Slurm had keep their ids and nodes, until their jobs are erased.
    void drop_array(const std::string& token);
    void erase(IdRange jobs);

    // Each with those of its attempts that have not ended.
    std::vector<JobArray> arrays();

private:
    Database* database_;
    bool in_use_;
};

// Of the record's attempt.
void read_placement(Database& database, JobRecord& job);

}  // namespace cgjob::store
