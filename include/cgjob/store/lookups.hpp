#pragma once

#include <glib.h>

#include <memory>
#include <optional>
#include <string>

#include "cgjob/core/ids.hpp"
#include "cgjob/store/store.hpp"

// What a submission's key or singleton name meets.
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

}  // namespace cgjob::store
