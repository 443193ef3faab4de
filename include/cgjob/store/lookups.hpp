#pragma once

#include <optional>
#include <string>

#include "cgjob/core/ids.hpp"
#include "cgjob/store/store.hpp"

// What a submission's key or singleton name meets.
namespace cgjob::store {

std::string digest_commands(const Commands& commands);

struct Keyed {
    Receipt receipt;
    std::string command_digest;
};

std::optional<Keyed> find_keyed(Database& database, std::uint32_t uid, const std::string& key);
// An unfinished job with that name, outside this batch, whose jobs are one run together.
std::optional<JobId> find_singleton(Database& database, std::uint32_t uid, const std::string& name,
                                    std::optional<std::uint64_t> batch = {});

}  // namespace cgjob::store
