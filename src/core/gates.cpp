#include "cgjob/core/gates.hpp"

#include <algorithm>
#include <bit>

namespace cgjob {

std::vector<Gates::Block> Gates::blocks_of(const IdSet& ids) {
    std::vector<Block> blocks;
    for (IdRange rest : ids.ranges()) {
        while (rest.first <= rest.last) {
            const int level = std::min(std::countr_zero(rest.first.value),
                                       static_cast<int>(std::bit_width(rest.size())) - 1);
            blocks.push_back({level, rest.first.value >> level});
            rest.first = rest.first + (std::uint64_t{1} << level);
        }
    }
    return blocks;
}

std::vector<GateId> Gates::gates_naming(JobId cause) const {
    std::vector<GateId> found;
    for (int level = 0; !index_.empty() && level <= index_.rbegin()->first.level; ++level) {
        const auto block = index_.find({level, cause.value >> level});
        if (block != index_.end()) found.insert(found.end(), block->second.begin(), block->second.end());
    }
    return found;
}

void Gates::attach(GateId gate, IdRange dependants) {
    gates_[gate].dependants.insert(dependants);
}

void Gates::detach(GateId gate, JobId dependant) {
    Gate& entry = gates_.at(gate);
    entry.dependants.take(dependant);
    if (!entry.dependants.empty()) return;
    for (const Block block : blocks_of(entry.causes.all)) {
        auto& named = index_.at(block);
        named.erase(gate);
        if (named.empty()) index_.erase(block);
    }
    gates_.erase(gate);
}

bool Gates::lacks_definition(GateId gate) const {
    const auto entry = gates_.find(gate);
    return entry != gates_.end() && !entry->second.defined;
}

void Gates::define(GateId gate, Causes causes, std::uint64_t unfinished) {
    for (const Block block : blocks_of(causes.all)) index_[block].insert(gate);
    Gate& entry = gates_.at(gate);
    entry.defined = true;
    entry.causes = std::move(causes);
    entry.unfinished = unfinished;
}

Gates::Passage Gates::finished(JobId cause, bool succeeded) {
    Passage passage;
    for (const GateId gate : gates_naming(cause)) {
        Gate& entry = gates_.at(gate);
        --entry.unfinished;
        if (!succeeded && entry.causes.must_succeed.contains(cause)) {
            passage.failed.push_back(gate);
        } else if (entry.unfinished == 0) {
            passage.opened.push_back(gate);
        }
    }
    return passage;
}

std::vector<GateId> Gates::revived(JobId cause) {
    std::vector<GateId> shut;
    for (const GateId gate : gates_naming(cause)) {
        if (gates_.at(gate).unfinished++ == 0) shut.push_back(gate);
    }
    return shut;
}

bool Gates::is_open(GateId gate) const {
    const Gate& entry = gates_.at(gate);
    return entry.defined && entry.unfinished == 0;
}

std::vector<IdRange> Gates::dependants(GateId gate) const {
    const auto entry = gates_.find(gate);
    return entry != gates_.end() ? entry->second.dependants.ranges() : std::vector<IdRange>();
}

}  // namespace cgjob
