#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "cgjob/core/range_map.hpp"
#include "cgjob/core/ticket.hpp"

namespace cgjob {

struct Causes {
    IdSet must_succeed;
    IdSet all;  // with those that only have to finish
};

// The dependencies of waiting jobs. A gate counts its unfinished causes, and lasts while a job waits behind
// it. A job's end touches only the gates that name it.
class Gates {
public:
    struct Passage {
        std::vector<GateId> opened;
        std::vector<GateId> failed;
    };

    // A gate is shut until it is defined.
    void attach(GateId gate, IdRange dependants);
    void detach(GateId gate, JobId dependant);
    // Whether jobs wait behind it and it is not defined yet.
    [[nodiscard]] bool lacks_definition(GateId gate) const;
    void define(GateId gate, Causes causes, std::uint64_t unfinished);

    Passage finished(JobId cause, bool succeeded);
    // For a cause that is unfinished again. Returns the gates that this shuts.
    std::vector<GateId> revived(JobId cause);

    [[nodiscard]] bool is_open(GateId gate) const;
    [[nodiscard]] bool names(JobId cause) const { return !gates_naming(cause).empty(); }
    [[nodiscard]] const Causes& causes(GateId gate) const { return gates_.at(gate).causes; }
    [[nodiscard]] std::uint64_t unfinished(GateId gate) const { return gates_.at(gate).unfinished; }
    // None for a gate that is gone.
    [[nodiscard]] std::vector<IdRange> dependants(GateId gate) const;

private:
    struct Gate {
        bool defined = false;
        Causes causes;
        std::uint64_t unfinished = 0;
        IdSet dependants;
    };

    // The 2^level ids from index << level. Any range is a few of these, and any id is in one a level.
    struct Block {
        int level;
        std::uint64_t index;

        auto operator<=>(const Block&) const = default;
    };

    static std::vector<Block> blocks_of(const IdSet& ids);
    [[nodiscard]] std::vector<GateId> gates_naming(JobId cause) const;

    std::map<GateId, Gate> gates_;
    std::map<Block, std::set<GateId>> index_;
};

}  // namespace cgjob
