#include "cgjob/store/cluster_book.hpp"

#include "cgjob/core/packed.hpp"
#include "cgjob/store/schema.hpp"

namespace cgjob::store {

ClusterBook::ClusterBook(Database& database)
    : database_(&database), in_use_(database.value<bool>("SELECT 1 FROM cluster_attempts").has_value()) {}

void ClusterBook::add_array(const JobArray& array) {
    in_use_ = true;
    const ArrayShape& shape = array.shape;
    database_->write("INSERT INTO cluster_arrays VALUES(?, ?, NULL, ?, ?, ?, ?, ?)", array.token, array.uid,
                     array.single, shape.poll_interval.count(), shape.spool, shape.shim,
                     pack(shape.arguments));
    for (const auto& [index, id] : array.attempts) {
        database_->write(
            "INSERT OR REPLACE INTO cluster_attempts(job, number, token, task) VALUES(?, ?, ?, ?)", id.job,
            id.number, array.token, index);
    }
}

void ClusterBook::number_array(const std::string& token, std::uint64_t slurm_id) {
    database_->write("UPDATE cluster_arrays SET slurm_id = ? WHERE token = ?", slurm_id, token);
    database_->write(
        "UPDATE cluster_attempts SET slurm_id = ?1, single = (SELECT single FROM cluster_arrays WHERE token "
        "= ?2)"
        " WHERE token = ?2",
        slurm_id, token);
}

void ClusterBook::set_node(AttemptId id, const std::string& node) {
    database_->write("UPDATE cluster_attempts SET node = ? WHERE job = ? AND number = ?", node, id.job,
                     id.number);
}

void ClusterBook::drop_array(const std::string& token) {
    database_->write("DELETE FROM cluster_arrays WHERE token = ?", token);
    database_->write("DELETE FROM cluster_attempts WHERE token = ? AND slurm_id ISNULL", token);
    database_->write("UPDATE cluster_attempts SET token = NULL WHERE token = ?", token);
}

void ClusterBook::erase(IdRange jobs) {
    if (in_use_)
        database_->write("DELETE FROM cluster_attempts WHERE job BETWEEN ? AND ?", jobs.first, jobs.last);
}

std::vector<JobArray> ClusterBook::arrays() {
    std::vector<JobArray> arrays;
    for (auto rows = database_->query("SELECT * FROM cluster_arrays"); rows.next();) {
        JobArray& array = arrays.emplace_back();
        rows.read(array.token, array.uid, array.slurm_id, array.single);
        array.shape.poll_interval = Duration(rows.get<std::int64_t>());
        rows.read(array.shape.spool, array.shape.shim);
        array.shape.arguments = unpack(rows.get<std::string>());
    }
    for (JobArray& array : arrays) {
        auto rows = database_->query(
            "SELECT task, job, number FROM cluster_attempts JOIN jobs ON id = job AND attempts = number"
            " WHERE token = ? AND phase > ? AND phase < ?",
            array.token, Phase::finished, Phase::queued);
        while (rows.next()) {
            AttemptId& id = array.attempts[rows.get<std::uint32_t>()];
            rows.read(id.job, id.number);
        }
    }
    return arrays;
}

void read_placement(Database& database, JobRecord& job) {
    auto row = database.query(
        "SELECT slurm_id, single, task, node FROM cluster_attempts WHERE job = ? AND number = ? AND slurm_id",
        job.id, job.attempt);
    if (!row.next()) return;
    const auto array = row.get<std::uint64_t>();
    const auto single = row.get<bool>();
    job.slurm_id = slurm_job_id(array, single, row.get<std::uint32_t>());
    row.read(job.node);
}

}  // namespace cgjob::store
