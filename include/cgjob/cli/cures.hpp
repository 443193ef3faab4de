#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cgjob/sys/instance.hpp"

// Commands that mend a fault when this user pastes them into a shell.
namespace cgjob::cli::cure {

std::string as_root(std::string_view command);
// These two are for whoever administers the instance.
std::string systemctl(sys::Instance instance, std::string_view arguments);
std::string cgjob(sys::Instance instance, std::string_view arguments);

std::string read_log(sys::Instance instance);
std::string start_runner(sys::Instance instance);
std::string salvage_store(sys::Instance instance);

// It takes effect at the next boot.
std::string boot_with_cgroup_v2();
// For a standalone runner that is started from this shell.
std::string provide_cgroup();
// For controllers that the top of the cgroup tree has.
std::string delegate(sys::Instance instance, std::span<const std::string> controllers);

}  // namespace cgjob::cli::cure
