#pragma once

#include <map>
#include <string>

#include "cgjob/core/ticket.hpp"

namespace cgjob {

// What some set of running jobs takes up.
class Occupancy {
public:
    void add(const Ticket& ticket, const Holdings& holdings) {
        ++by_queue_[ticket.queue];
        ++by_user_[ticket.uid];
        if (ticket.batch) ++by_batch_[ticket.batch->ids.first];
        ledger_.add(holdings);
    }

    void remove(const Ticket& ticket, const Holdings& holdings) {
        --by_queue_[ticket.queue];
        --by_user_[ticket.uid];
        if (ticket.batch && --by_batch_[ticket.batch->ids.first] == 0)
            by_batch_.erase(ticket.batch->ids.first);
        ledger_.remove(holdings);
    }

    [[nodiscard]] std::uint32_t in_queue(const std::string& queue) const {
        return count_of(by_queue_, queue);
    }
    [[nodiscard]] bool batch_is_full(const Ticket& ticket) const {
        return ticket.batch && ticket.batch->slots > 0 &&
               count_of(by_batch_, ticket.batch->ids.first) >= ticket.batch->slots;
    }
    [[nodiscard]] std::uint32_t of_user(std::uint32_t uid) const { return count_of(by_user_, uid); }
    [[nodiscard]] const Ledger& ledger() const { return ledger_; }

private:
    template <class Key>
    static std::uint32_t count_of(const std::map<Key, std::uint32_t>& counts, const Key& key) {
        const auto found = counts.find(key);
        return found != counts.end() ? found->second : 0;
    }

    std::map<std::string, std::uint32_t> by_queue_;
    std::map<JobId, std::uint32_t> by_batch_;
    std::map<std::uint32_t, std::uint32_t> by_user_;
    Ledger ledger_;
};

}  // namespace cgjob
