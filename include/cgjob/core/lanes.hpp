#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "cgjob/core/range_map.hpp"
#include "cgjob/core/ticket.hpp"

namespace cgjob {

// The jobs that are ready. Those in one lane ask for the same things, so if its first cannot start then
// none can, and a decision need look only at the first of each.
class Lanes {
public:
    // How many different amounts of the same resources, such as sizes of --memory, are looked at for a
    // queue. A job further back waits its turn even if it would fit.
    static constexpr std::size_t depth = 32;

    void insert(IdRange ids, const Ticket& ticket);
    // Ids that are not there are passed over.
    void erase(IdRange ids, const Ticket& ticket);

    // In the order of service.
    [[nodiscard]] std::vector<Rank> heads() const;
    // The jobs in the lane of a ready one that have its priority.
    [[nodiscard]] const IdSet& peers_of(const Ticket& ready) const;

private:
    // The queue, the names of the resources, whether its jobs have a batch's cap, whether a pause spares
    // them, and the user.
    using GroupKey = std::tuple<std::string, std::vector<std::string>, bool, bool, std::uint32_t>;
    // The amounts, and the first job of the capped batch.
    using LaneKey = std::pair<Demand, JobId>;
    using Lane = std::map<std::int32_t, IdSet, std::greater<>>;

    struct Group {
        std::map<LaneKey, Lane> lanes;
        std::set<Rank> heads;
    };

    static std::pair<GroupKey, LaneKey> keys_of(const Ticket& ticket);
    void change(const Ticket& ticket, const std::function<void(IdSet&)>& how);

    std::map<GroupKey, Group> groups_;
};

}  // namespace cgjob
