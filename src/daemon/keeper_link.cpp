#include "cgjob/daemon/keeper_link.hpp"

#include <algorithm>

#include "cgjob/sys/clock.hpp"
#include "cgjob/sys/instance.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/socket.hpp"

namespace cgjob::daemon {
namespace {

constexpr Duration first_keeper_pause = 4ms;
constexpr Duration longest_keeper_pause = 1s;
// A keeper that was just started needs about this long before it is worth starting another.
constexpr Duration keeper_start_time = 32ms;

}  // namespace

KeeperLink::KeeperLink(sys::EventLoop& loop, std::string folder, Handlers handlers)
    : loop_(loop),
      folder_(std::move(folder)),
      handlers_(std::move(handlers)),
      retry_timer_(loop, [this] { connect(); }),
      nap_timer_(loop, [this] {
          if (channel_) channel_->set_listening(true);
      }) {
    resume();
}

void KeeperLink::resume() {
    wanted_ = true;
    retry_timer_.start(retry_pause_);
}

void KeeperLink::connect() {
    if (!wanted_ || channel_ || exit_watch_) return;
    const bool start_due = retry_pause_ == 0s || retry_pause_ >= keeper_start_time;
    retry_pause_ = std::clamp(2 * retry_pause_, first_keeper_pause, longest_keeper_pause);
    sys::Fd socket;
    try {
        socket = sys::connect_socket(folder_, sys::keeper_socket_name);
    } catch (const sys::SystemFailure&) {
        if (start_due) handlers_.start_keeper();
        return retry_timer_.start(retry_pause_);
    }
    process_ = sys::Process::open(sys::socket_peer(socket.get()).pid);
    channel_.emplace(loop_, std::move(socket), [this](std::string_view bytes) { receive(bytes); });
    send(wire::Hello{wire::protocol});
    flush();
}

void KeeperLink::receive(std::string_view bytes) {
    auto message = wire::decode_from_keeper(bytes);
    if (!message || leaving_) return;
    if (const auto* welcome = std::get_if<wire::Welcome>(&*message)) {
        welcomed_ = true;
        retry_pause_ = 0s;
        // If the new one is no better, it is this daemon that is out of date.
        outdated_ = !replaced_once_ && (welcome->program_replaced || welcome->version != CGJOB_VERSION ||
                                        welcome->protocol != wire::protocol);
        held_inputs_ = {};
        for (const JobId job : welcome->greeting.held_inputs) held_inputs_.insert(job);
    }
    handlers_.received(std::move(*message));
}

void KeeperLink::send(const wire::ToKeeper& message, sys::Fd attachment) {
    if (!channel_) return;
    if (const auto* hold = std::get_if<wire::HoldInput>(&message)) held_inputs_.insert(hold->job);
    if (const auto* drop = std::get_if<order::DropInput>(&message)) held_inputs_.take(drop->job);
    channel_->send(wire::encode(message), std::move(attachment));
}

void KeeperLink::flush() {
    if (channel_) channel_->flush();
}

void KeeperLink::end_turn() {
    if (!channel_) return;
    channel_->flush();
    if (leaving_ && channel_->flushed()) channel_->close();
    if (channel_->is_open()) return;
    const bool heard_out = channel_->heard_out();
    channel_.reset();
    if (std::exchange(welcomed_, false)) {
        sys::log(LOG_WARNING, "the keeper is gone; starting another");
        handlers_.lost(heard_out);
    }
    if (std::exchange(leaving_, false)) await_exit();
    if (wanted_) resume();
}

void KeeperLink::ignore_for(Duration time) {
    if (!connected()) return;
    channel_->set_listening(false);
    nap_timer_.start(time);
}

void KeeperLink::catch_up() {
    if (!channel_ || !nap_timer_.armed()) return;
    nap_timer_.set(std::nullopt);
    channel_->set_listening(true);
    channel_->receive_within(0s);
}

void KeeperLink::listen_until(const std::function<bool()>& done, Duration time) {
    const MonoTime deadline = sys::mono_now() + time;
    for (; connected() && !done() && time > 0s; time = deadline - sys::mono_now())
        channel_->receive_within(time);
    end_turn();
}

void KeeperLink::suspend() {
    wanted_ = welcomed_ = false;
    if (channel_) channel_->close();
}

void KeeperLink::ask_to_leave() {
    send(order::Close{});
    leaving_ = channel_.has_value();
    welcomed_ = false;
    end_turn();
}

void KeeperLink::replace() {
    sys::log(LOG_INFO, "replacing the idle keeper of an earlier release");
    replaced_once_ = true;
    ask_to_leave();
}

void KeeperLink::dismiss() {
    wanted_ = false;
    ask_to_leave();
}

void KeeperLink::await_exit() {
    if (!process_) return;
    exit_watch_.emplace(loop_, process_->fd(), EPOLLIN, [this] {
        exit_watch_.reset();
        if (wanted_) resume();
    });
}

}  // namespace cgjob::daemon
