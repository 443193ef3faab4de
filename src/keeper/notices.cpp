#include "cgjob/keeper/notices.hpp"

#include <unistd.h>

#include "cgjob/core/packed.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/text.hpp"

namespace cgjob::keeper {

Notices::Notices(Host& host, AttemptId id, std::string cgroup, uid_t user)
    : host_(host),
      cgroup_(std::move(cgroup)),
      user_(user),
      pacer_(id),
      timer_(host.loop, [this] { tell(); }),
      socket_(host.loop, [this](const ucred& sender, std::string_view line) {
          if (!may_speak(sender)) return;
          pacer_.hear(sys::bus_text(line.substr(0, 2 * NoticePacer::longest_status)));
          // Through the timer even if it is due, so that the lines of one message are told together.
          timer_.set(pacer_.due());
      }) {}

void Notices::name_in(std::string& environment) const {
    constexpr std::string_view name = "NOTIFY_SOCKET=";
    auto variables = unpack(environment);
    std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(name); });
    variables.push_back(std::string(name) + socket_.address());
    environment = pack(variables);
}

// A process of the job may have changed its user, and one of the job's user may be gone by now.
bool Notices::may_speak(const ucred& sender) const {
    if (sender.uid == user_) return true;
    const auto path = sys::Cgroup::path_of_process(sender.pid);
    return path && (*path + "/").starts_with(cgroup_ + "/");
}

void Notices::tell() {
    if (pacer_.due()) host_.tell(pacer_.tell(sys::mono_now()));
}

report::Notice Notices::conclude() {
    socket_.drain();
    tell();
    return pacer_.said();
}

}  // namespace cgjob::keeper
