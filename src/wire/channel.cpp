#include "cgjob/wire/channel.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

namespace cgjob::wire {
namespace {

using MessageSize = std::uint32_t;

constexpr std::size_t chunk_size = 64 << 10;

void append_framed(std::string& bytes, std::string_view message) {
    const auto size = static_cast<MessageSize>(message.size());
    bytes.append(reinterpret_cast<const char*>(&size), sizeof size).append(message);
}

struct Envelope {
    Envelope(void* data, std::size_t size) : part{data, size} {
        header.msg_iov = &part;
        header.msg_iovlen = 1;
    }

    void make_room_for_fd() {
        header.msg_control = control.data();
        header.msg_controllen = control.size();
    }

    iovec part;
    msghdr header{};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
};

}  // namespace

std::string framed(std::string_view message) {
    std::string bytes;
    append_framed(bytes, message);
    return bytes;
}

std::optional<std::string_view> take_framed(std::string_view& bytes) {
    MessageSize size = 0;
    if (bytes.size() < sizeof size) return std::nullopt;
    std::memcpy(&size, bytes.data(), sizeof size);
    if (bytes.size() - sizeof size < size) return std::nullopt;
    const std::string_view message = bytes.substr(sizeof size, size);
    bytes.remove_prefix(sizeof size + size);
    return message;
}

Channel::Channel(sys::EventLoop& loop, sys::Fd socket, Receiver receiver, std::size_t largest)
    : socket_(std::move(socket)),
      watch_(loop, socket_.get(), EPOLLIN,
             [this] {
                 flush();
                 read_some();
             }),
      receiver_(std::move(receiver)),
      largest_(largest) {}

void Channel::send(std::string_view message, sys::Fd attachment) {
    if (!open_) return;
    if (outgoing_.empty() || attachment || outgoing_.back().bytes.size() > chunk_size) {
        outgoing_.emplace_back().attachment = std::move(attachment);
    }
    append_framed(outgoing_.back().bytes, message);
}

// A local socket takes a short write whole or not at all.
bool Channel::send_now(std::string_view message) {
    flush();
    if (!open_ || !flushed()) return false;
    std::string bytes;
    append_framed(bytes, message);
    const ssize_t sent = ::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent > 0 && sent < std::ssize(bytes)) close();
    return sent == std::ssize(bytes);
}

void Channel::set_listening(bool listening) {
    listening_ = listening;
    flush();
}

void Channel::receive_within(Duration time) {
    flush();
    pollfd socket{socket_.get(), static_cast<short>(flushed() ? POLLIN : POLLIN | POLLOUT), 0};
    if (time > 0s)
        poll(&socket, 1, static_cast<int>(std::chrono::ceil<std::chrono::milliseconds>(time).count()));
    if (open_) read_some();
}

void Channel::flush() {
    while (!outgoing_.empty() && write_some()) {
    }
    if (open_) watch_.set_events((listening_ ? EPOLLIN : 0U) | (outgoing_.empty() ? 0U : EPOLLOUT));
}

bool Channel::write_some() {
    Chunk& chunk = outgoing_.front();
    Envelope envelope(chunk.bytes.data(), chunk.bytes.size());
    if (chunk.attachment) {
        envelope.make_room_for_fd();
        cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
        rights->cmsg_len = CMSG_LEN(sizeof(int));
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        const int fd = chunk.attachment.get();
        std::memcpy(CMSG_DATA(rights), &fd, sizeof fd);
    }
    const ssize_t sent = sendmsg(socket_.get(), &envelope.header, MSG_NOSIGNAL);
    if (sent < 0) {
        if (errno != EAGAIN) {
            // What the peer said before it went is still to be read, up to the end that this makes.
            outgoing_.clear();
            shutdown(socket_.get(), SHUT_RDWR);
        }
        return false;
    }
    chunk.attachment = {};
    chunk.bytes.erase(0, sent);
    if (chunk.bytes.empty()) outgoing_.pop_front();
    return true;
}

void Channel::read_some() {
    std::array<char, chunk_size> block;  // NOLINT(*-member-init): filled by recvmsg
    Envelope envelope(block.data(), block.size());
    envelope.make_room_for_fd();
    const ssize_t size = recvmsg(socket_.get(), &envelope.header, MSG_CMSG_CLOEXEC);
    if (size < 0 && errno == EAGAIN) return;
    // A reset only means that the peer left something unread, and comes after all that it sent.
    heard_out_ = open_ && (size == 0 || (size < 0 && errno == ECONNRESET));
    if (size <= 0) return close();
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
        int fd = -1;
        std::memcpy(&fd, CMSG_DATA(rights), sizeof fd);
        attachments_.emplace_back(fd);
    } else if ((envelope.header.msg_flags & MSG_CTRUNC) != 0) {
        attachments_.emplace_back();
    }
    incoming_.append(block.data(), size);
    deliver();
}

void Channel::deliver() {
    std::string_view rest = incoming_;
    while (const auto message = open_ ? take_framed(rest) : std::nullopt) receiver_(*message);
    incoming_.erase(0, incoming_.size() - rest.size());
    if (incoming_.size() > largest_) close();
}

sys::Fd Channel::take_attachment() {
    if (attachments_.empty()) return {};
    sys::Fd attachment = std::move(attachments_.front());
    attachments_.pop_front();
    return attachment;
}

void Channel::close() {
    open_ = false;
    outgoing_.clear();
    watch_.set_events(0);
    shutdown(socket_.get(), SHUT_RDWR);
}

}  // namespace cgjob::wire
