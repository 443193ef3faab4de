#include "cgjob/daemon/disk_guard.hpp"

#include <unistd.h>

#include <algorithm>

#include "cgjob/sys/files.hpp"

namespace cgjob::daemon {
namespace {

constexpr const char* reserve_name = "reserve";
constexpr std::uint64_t usual_keep_free = 128 << 20;
constexpr std::uint64_t usual_reserve = 16 << 20;

}  // namespace

DiskGuard::DiskGuard(int state_directory, const config::DiskPolicy& policy)
    : directory_(state_directory), reserved_(faccessat(state_directory, reserve_name, F_OK, 0) == 0) {
    configure(policy);
    measure();
}

void DiskGuard::configure(const config::DiskPolicy& policy) {
    const std::uint64_t size = sys::disk_space(directory_).size;
    keep_free_ = policy.keep_free ? policy.keep_free->bytes : std::min(usual_keep_free, size / 8);
    reserve_size_ = std::min(usual_reserve, size / 16);
}

bool DiskGuard::measure() {
    const std::uint64_t available = sys::disk_space(directory_).available;
    if (reserved_ && available < reserve_size_ / 4) release_reserve();
    if (!reserved_ && available > keep_free_ + 2 * reserve_size_) take_reserve();
    spare_ = available - std::min(available, keep_free_);
    return available < keep_free_;
}

void DiskGuard::release_reserve() {
    unlinkat(directory_, reserve_name, 0);
    reserved_ = false;
}

void DiskGuard::take_reserve() {
    // One that could not be made is not tried again on every turn.
    reserved_ = true;
    const sys::Fd reserve = sys::try_open(directory_, reserve_name, O_WRONLY | O_CREAT);
    if (reserve) posix_fallocate(reserve.get(), 0, static_cast<off_t>(reserve_size_));
}

}  // namespace cgjob::daemon
