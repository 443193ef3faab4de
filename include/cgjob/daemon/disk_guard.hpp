#pragma once

#include <cstdint>

#include "cgjob/config/config.hpp"

namespace cgjob::daemon {

// Knows when the state's disk is nearly full, and holds some of it back for results and for `clean`,
// in case something else fills the rest.
class DiskGuard {
public:
    DiskGuard(int state_directory, const config::DiskPolicy& policy);

    void configure(const config::DiskPolicy& policy);
    [[nodiscard]] std::uint64_t keep_free() const { return keep_free_; }

    // Above keep-free, as last measured.
    [[nodiscard]] std::uint64_t spare() const { return spare_; }

    // Whether the disk is nearly full. Gives up the reserve, or takes it again, as is due.
    bool measure();
    void release_reserve();

private:
    void take_reserve();

    int directory_;
    std::uint64_t keep_free_ = 0;
    std::uint64_t reserve_size_ = 0;
    std::uint64_t spare_ = 0;
    bool reserved_;
};

}  // namespace cgjob::daemon
