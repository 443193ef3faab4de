#pragma once

#include <map>
#include <string>
#include <vector>

#include "cgjob/core/range_map.hpp"
#include "cgjob/core/ticket.hpp"

namespace cgjob {

// Whose turn it is: in each queue, the user's who was served longest ago.
class Turns {
public:
    void served(const Ticket& ticket);
    // Takes jobs in the order of their ranks, which it keeps among one user's jobs in one queue.
    void sort(std::vector<Rank>& jobs, const RangeMap<Ticket>& tickets) const;

private:
    [[nodiscard]] std::uint64_t last_served(const std::string& queue, std::uint32_t uid) const;

    std::uint64_t count_ = 0;
    // The queue "" stands for any.
    std::map<std::pair<std::string, std::uint32_t>, std::uint64_t> served_;
};

}  // namespace cgjob
