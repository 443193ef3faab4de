#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "cgjob/sys/event_loop.hpp"
#include "cgjob/sys/fd.hpp"

namespace cgjob::wire {

// A message behind its size, for a program that does its own reading and writing.
std::string framed(std::string_view message);
// Takes the first message off the bytes. None while it is not whole.
std::optional<std::string_view> take_framed(std::string_view& bytes);

// Whole messages over a stream socket, each behind its size. It never blocks: a peer that does not read
// costs only memory.
class Channel {
public:
    using Receiver = std::function<void(std::string_view message)>;

    // Neither handler may destroy the channel; its owner looks at `is_open` when the loop turn ends. A
    // message above `largest` closes it.
    Channel(sys::EventLoop& loop, sys::Fd socket, Receiver receiver, std::size_t largest = SIZE_MAX);

    // Nothing is written before `flush`, so that a turn's messages share one system call.
    void send(std::string_view message, sys::Fd attachment = {});
    void flush();
    // For a short message. True if the peer can now read it, after all before it; if false, it never will.
    bool send_now(std::string_view message);
    [[nodiscard]] bool flushed() const { return outgoing_.empty(); }
    // The peer has left much unread.
    [[nodiscard]] bool backed_up() const { return outgoing_.size() > 16; }

    // The file that came with the message being received; empty if there was no room for it.
    sys::Fd take_attachment();

    // While it does not listen, what arrives waits and wakes nobody.
    void set_listening(bool listening);
    // Receives what has arrived, or else what arrives in this time.
    void receive_within(Duration time);

    void close();
    // The peer has closed it, and all that it sent has been received.
    [[nodiscard]] bool heard_out() const { return heard_out_; }
    [[nodiscard]] bool is_open() const { return open_; }

private:
    struct Chunk {
        std::string bytes;
        sys::Fd attachment;
    };

    bool write_some();
    void read_some();
    void deliver();

    sys::Fd socket_;
    sys::IoWatch watch_;
    Receiver receiver_;
    std::size_t largest_;
    std::deque<Chunk> outgoing_;
    std::string incoming_;
    std::deque<sys::Fd> attachments_;
    bool open_ = true;
    bool listening_ = true;
    bool heard_out_ = false;
};

}  // namespace cgjob::wire
