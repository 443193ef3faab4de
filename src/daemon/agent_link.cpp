#include "cgjob/daemon/agent_link.hpp"

#include <sys/socket.h>

#include <array>
#include <cstdlib>

#include "cgjob/core/packed.hpp"
#include "cgjob/daemon/accounts.hpp"

namespace cgjob::daemon {
namespace {

// Nothing else is passed on, as SBATCH_* and SQUEUE_* would change what the clients do.
std::string agent_environment(const Login& login) {
    const char* path = std::getenv("PATH");
    std::vector<std::string> variables = {"HOME=" + login.home, "LOGNAME=" + login.user, "USER=" + login.user,
                                          fmt::format("PATH={}", path != nullptr ? path : basic_path)};
    for (const char* name : {"SLURM_CONF", "SLURM_CONF_SERVER"}) {
        if (const char* value = std::getenv(name)) variables.push_back(fmt::format("{}={}", name, value));
    }
    return pack(variables);
}

}  // namespace

AgentLink::AgentLink(sys::EventLoop& loop, KeeperLink& keeper, std::uint32_t uid, bool shared,
                     std::function<void()> on_news)
    : loop_(loop), keeper_(keeper), uid_(uid), shared_(shared), on_news_(std::move(on_news)) {}

void AgentLink::start() {
    wire::StartAgent order{agent_environment(login_of(uid_))};
    if (shared_ && uid_ != 0) order.identity = identity_of(uid_);
    if (order.identity && !order.identity->known)
        fail(Errc::access_denied, "its user, {}, has no account", uid_);
    std::array<int, 2> ends{};
    sys::check(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket");
    sys::Fd own(ends[0]);
    sys::Fd agents(ends[1]);
    fcntl(own.get(), F_SETFL, O_NONBLOCK);
    channel_.emplace(
        loop_, std::move(own), [this](std::string_view bytes) { receive(bytes); }, slurm::largest_answer);
    keeper_.send(order, std::move(agents));
    keeper_.flush();
}

void AgentLink::flush() {
    if (!can_flush()) return;
    const std::string request = std::exchange(unsent_, std::nullopt).value();
    try {
        if (!is_up()) start();
        channel_->send(request);
        channel_->flush();
        asked_ = true;
        return;
    } catch (const sys::SystemFailure& failure) {
        answer_ = {slurm::Answer::Outcome::failed_for_now, failure.what()};
    } catch (const Failure& failure) {
        answer_ = {slurm::Answer::Outcome::failed, failure.what()};
    }
    on_news_();
}

void AgentLink::receive(std::string_view bytes) {
    if (!asked_) return channel_->close();
    try {
        answer_ = slurm::decode_answer(bytes);
    } catch (const Failure&) {
        return channel_->close();
    }
    asked_ = false;
    on_news_();
}

std::optional<slurm::Answer> AgentLink::take_answer() {
    if (!was_lost()) return std::exchange(answer_, std::nullopt);
    asked_ = false;
    return slurm::Answer{slurm::Answer::Outcome::failed_for_now,
                         "cgjob-agent was lost, or cannot be started"};
}

}  // namespace cgjob::daemon
