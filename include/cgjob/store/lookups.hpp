#pragma once

#include <glib.h>

#include <memory>
#include <optional>
#include <string>

#include "cgjob/core/range_map.hpp"
#include "cgjob/store/store.hpp"

// What a submission's key, singleton name or dependencies meet.
namespace cgjob::store {

class CommandDigest {
public:
    CommandDigest();

    void add(std::span<const std::string> argv);
    // Nothing can be added afterwards.
    [[nodiscard]] std::string text() const;

private:
    std::unique_ptr<GChecksum, void (*)(GChecksum*)> sum_;
};

struct Keyed {
    Receipt receipt;
    std::string command_digest;
};

std::optional<Keyed> find_keyed(Database& database, std::uint32_t uid, const std::string& key);
// An unfinished job with that name, outside this batch, whose jobs are one run together.
std::optional<JobId> find_singleton(Database& database, std::uint32_t uid, const std::string& name,
                                    std::optional<std::uint64_t> batch = {});

// For retrying finished jobs in the order of their ids. A batch's jobs share one answer.
class SingletonRivals {
public:
    explicit SingletonRivals(Store& store) : store_(store) {}

    // The unfinished job, if any, that keeps this one of the same singleton from a retry.
    std::optional<JobId> of(JobId id);

private:
    Store& store_;
    std::optional<std::uint64_t> batch_;
    std::string singleton_;
    std::optional<JobId> rival_;
};

// Takes other users' jobs out of `ids`, with their erased failures. Returns whether this user has any there.
bool keep_own_jobs(Database& database, std::uint32_t uid, IdSet& ids);

}  // namespace cgjob::store
