#include "cgjob/cli/client.hpp"
#include "cgjob/cli/interrupts.hpp"
#include "cgjob/sys/clock.hpp"

namespace cgjob::cli {
namespace {

// Bounds the news, however busy the runner is.
constexpr int most_signals_a_look = 256;

}  // namespace

void Client::connect() {
    bus_.emplace(instance_);
    ever_connected_ = true;
    if (!following_) return;
    matches_.push_back(
        bus_->match(api::manager, nullptr, [this](sys::Message& signal) { take_signal(signal); }));
    matches_.push_back(bus_->match(
        fmt::format("type='signal',sender='org.freedesktop.DBus',member='NameOwnerChanged',arg0='{}'",
                    api::manager.service),
        [this](sys::Message& signal) {
            const auto [name, old_owner, new_owner] =
                signal.read_all<std::string, std::string, std::string>();
            daemon_changed_ = !new_owner.empty();
            news_.lost_track = true;
        }));
}

void Client::disconnect() {
    bus_.reset();
    matches_.clear();
    daemon_changed_ = !stopped_;
    news_.lost_track = true;
}

void Client::take_signal(sys::Message& signal) {
    // Another daemon's news does not follow from what this client knows.
    if (signal.sender() != daemon_) return;
    const std::string_view name = sd_bus_message_get_member(signal.get());
    if (name == "Events") {
        for (auto& event : signal.read<std::vector<JobEvent>>()) news_.events.push_back(std::move(event));
    } else if (name == "OutputGrew") {
        for (const JobId id : signal.read<std::vector<JobId>>()) news_.output_grew.push_back(id);
    } else if (name == "Stopped") {
        stopped_ = true;
    }
}

void Client::read_signals() {
    if (!bus_) return;
    for (int count = 0; count < most_signals_a_look && bus_->process(); ++count) {
    }
    if (!bus_->is_open()) disconnect();
}

bool Client::take_change_of_daemon() {
    read_signals();
    return std::exchange(daemon_changed_, false);
}

void Client::check_deadline() const {
    if (deadline_ && sys::mono_now() >= *deadline_) throw DeadlinePassed{};
}

void Client::sleep_until(std::optional<MonoTime> until) {
    until = earliest(until, deadline_);
    if (!bus_) return await_fd(-1, 0, until);
    // Messages that arrived during a call have been read from the socket already.
    std::uint64_t queued = 0;
    sd_bus_get_n_queued_read(bus_->get(), &queued);
    const int events = sd_bus_get_events(bus_->get());
    if (queued == 0 && events > 0) await_fd(sd_bus_get_fd(bus_->get()), static_cast<short>(events), until);
}

News Client::await_news(std::optional<MonoTime> until) {
    check_deadline();
    if (news_.empty() && !stopped_) sleep_until(until);
    read_signals();
    return std::exchange(news_, {});
}

}  // namespace cgjob::cli
