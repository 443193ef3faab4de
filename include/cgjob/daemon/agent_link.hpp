#pragma once

#include <optional>

#include "cgjob/daemon/keeper_link.hpp"
#include "cgjob/slurm/protocol.hpp"

namespace cgjob::daemon {

// One cgjob-agent, which the keeper starts for the first request, and again if it is lost. It exits when this
// is destroyed. It is its user's process, so it is heard only when it was asked.
class AgentLink {
public:
    // `shared` is whether the runner serves several users. `on_news` must do no more than take note.
    AgentLink(sys::EventLoop& loop, KeeperLink& keeper, std::uint32_t uid, bool shared,
              std::function<void()> on_news);
    AgentLink(const AgentLink&) = delete;
    AgentLink& operator=(const AgentLink&) = delete;

    // Once the last one is answered. Nothing is sent before `flush`.
    void ask(const slurm::Request& request) { unsent_ = slurm::encode(request); }
    [[nodiscard]] bool can_flush() const { return unsent_ && (is_up() || keeper_.connected()); }
    void flush();

    // An agent that is lost has failed for now.
    std::optional<slurm::Answer> take_answer();
    [[nodiscard]] bool was_lost() const { return asked_ && !is_up(); }

private:
    [[nodiscard]] bool is_up() const { return channel_ && channel_->is_open(); }
    void start();
    void receive(std::string_view bytes);

    sys::EventLoop& loop_;
    KeeperLink& keeper_;
    std::uint32_t uid_;
    bool shared_;
    std::function<void()> on_news_;
    std::optional<wire::Channel> channel_;
    std::optional<std::string> unsent_;
    bool asked_ = false;
    std::optional<slurm::Answer> answer_;
};

}  // namespace cgjob::daemon
