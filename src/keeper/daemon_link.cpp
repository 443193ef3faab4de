#include "cgjob/keeper/daemon_link.hpp"

#include <unistd.h>

#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/socket.hpp"

namespace cgjob::keeper {

DaemonLink::DaemonLink(sys::EventLoop& loop, const std::string& folder, Receiver receiver)
    : loop_(loop),
      receiver_(std::move(receiver)),
      listener_(sys::listen_socket(folder, sys::keeper_socket_name)),
      listener_watch_(std::in_place, loop, listener_.get(), EPOLLIN, [this] { accept(); }),
      accept_timer_(loop, [this] {
          if (listener_watch_) listener_watch_->set_events(EPOLLIN);
      }) {}

void DaemonLink::accept() {
    sys::Fd socket(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    if (!socket) {
        // Out of fds: the listener would stay readable and spin the loop.
        listener_watch_->set_events(0);
        return accept_timer_.start(100ms);
    }
    if (sys::socket_peer(socket.get()).uid != geteuid()) return;
    auto& channel = channels_.emplace_back();
    channel.emplace(loop_, std::move(socket),
                    [this, &channel](std::string_view bytes) { receive(*channel, bytes); });
}

void DaemonLink::receive(wire::Channel& from, std::string_view bytes) {
    std::optional<wire::ToKeeper> message;
    try {
        message = wire::decode_to_keeper(bytes);
    } catch (const Failure& failure) {
        sys::log(LOG_ERR, "{}", failure.what());
        return from.close();
    }
    if (!message) return;
    if (std::holds_alternative<wire::Hello>(*message) && daemon_ != &from) {
        // What the old one still has to say is dropped: the new one is told only of what was done.
        if (daemon_ != nullptr) daemon_->close();
        daemon_ = &from;
    }
    if (daemon_ != &from) return from.close();
    const bool has_attachment = std::holds_alternative<wire::HoldInput>(*message) ||
                                std::holds_alternative<wire::StartAgent>(*message);
    sys::Fd attachment = has_attachment ? from.take_attachment() : sys::Fd();
    receiver_(std::move(*message), std::move(attachment));
}

void DaemonLink::tell(const wire::FromKeeper& message) {
    if (!connected()) return;
    // News that is repeated anyway must not pile up for a daemon that does not read.
    const bool is_hint =
        std::holds_alternative<wire::OutputGrew>(message) || std::holds_alternative<wire::DiskLow>(message);
    if (!is_hint || !daemon_->backed_up()) daemon_->send(wire::encode(message));
}

bool DaemonLink::tell_now(const wire::FromKeeper& message) {
    return connected() && daemon_->send_now(wire::encode(message));
}

void DaemonLink::end_turn() {
    if (connected()) {
        daemon_->flush();
    } else {
        daemon_ = nullptr;
    }
    channels_.remove_if([](const auto& channel) { return !channel->is_open(); });
}

void DaemonLink::hang_up() {
    listener_watch_.reset();
    listener_ = {};
    for (auto& channel : channels_) channel->close();
}

}  // namespace cgjob::keeper
