#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cgjob/core/option_table.hpp"

namespace cgjob {

// A job's --memory counts against the machine's under this name.
inline constexpr std::string_view memory_resource = "memory";

// A [resources.NAME] table: a plain count, or named items that each have some shares.
struct Resource {
    std::uint64_t count = 0;
    std::vector<std::string> items;
    std::uint64_t shares = 1;
    std::string env;
};

using Resources = std::map<std::string, Resource, std::less<>>;

OptionTable<Resource> resource_options();
Expected<Resource> resolve_resource(std::string_view name, const OptionTexts& texts);

// Of a count, that many; of items, a share of that many distinct ones, or each of them whole.
struct Need {
    std::string resource;
    std::uint64_t count = 0;
    bool whole = false;

    auto operator<=>(const Need&) const = default;
};

// In the order of their names, each resource once.
using Demand = std::vector<Need>;

// "gpu", "gpu=2" or "gpu=1:all".
Expected<Need> parse_need(std::string_view text);
// In place of an earlier need of the same resource. A count of 0 only removes that.
void add_need(Demand& demand, Need need);
std::string to_string(const Need& need);

struct Holding {
    std::string resource;
    std::string item;  // empty for a count
    std::uint64_t shares = 0;

    bool operator==(const Holding&) const = default;
};

using Holdings = std::vector<Holding>;

// For the store.
std::string pack_holdings(const Holdings& holdings);
Holdings unpack_holdings(std::string_view block);
// "disk=2" for a count and "gpu:0" for an item; memory is not listed.
std::vector<std::string> describe(const Holdings& holdings);
// "NAME=items" for each resource that has a variable, empty for one that is not held.
std::vector<std::string> resource_variables(const Resources& resources, const Holdings& holdings);

// How much of each resource is taken.
class Ledger {
public:
    void add(const Holdings& holdings);
    void remove(const Holdings& holdings);

    // The least loaded items for the demand, whether or not they have room. None if it can never be met.
    // Items that have room in `first` come before all others.
    [[nodiscard]] std::optional<Holdings> choose(const Resources& resources, const Demand& demand,
                                                 const Ledger* first = nullptr) const;
    // The same, if all of it has room.
    [[nodiscard]] std::optional<Holdings> fit(const Resources& resources, const Demand& demand) const;

private:
    [[nodiscard]] bool has_room(const Resource& resource, const Holding& holding) const;
    [[nodiscard]] std::uint64_t taken(const std::string& resource, const std::string& item) const;

    std::map<std::pair<std::string, std::string>, std::uint64_t> taken_;
};

// Refuses what would not fit even on an idle machine.
Expected<> check_demand(const Resources& resources, const Demand& demand);

}  // namespace cgjob
