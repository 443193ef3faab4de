#pragma once

#include <cstdint>
#include <map>

#include "cgjob/store/database.hpp"

namespace cgjob::store {

// Counts about how many bytes each user has in the store and its output files. Each job and spec has its own
// count, which is given back when it is erased.
class Meter {
public:
    using Totals = std::map<std::uint32_t, std::uint64_t>;

    // For the parts of a row that are not text.
    static constexpr std::uint64_t row_bytes = 100;

    explicit Meter(Database& database) : database_(&database) {}

    // Only a runner that several users share needs it.
    void enable() { enabled_ = true; }
    // `bytes`, or 0 for a user who is not counted.
    [[nodiscard]] std::uint64_t countable(std::uint32_t uid, std::uint64_t bytes) const {
        return enabled_ && uid != 0 ? bytes : 0;
    }

    void add(std::uint32_t uid, std::uint64_t bytes);
    void add_to_job(JobId job, std::uint64_t bytes);
    void subtract(std::uint32_t uid, std::uint64_t bytes);

    Totals totals();
    void rolled_back() { totals_.reset(); }

private:
    Database* database_;
    bool enabled_ = false;
    std::optional<Totals> totals_;  // as last read, until they change
};

}  // namespace cgjob::store
