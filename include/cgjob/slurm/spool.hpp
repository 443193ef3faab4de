#pragma once

#include <string>
#include <vector>

#include "cgjob/slurm/protocol.hpp"
#include "cgjob/sys/fd.hpp"

// An array's folder in the spool, which is its owner's alone. For the attempt with the index N it has:
//
//   N.spec    the Launch, and then orders; the agent appends and the shim reads
//   N.news    News, of which the last counts; the shim appends and the agent reads
//   N.output  how many bytes of frames are synced, in eight bytes, and then the frames; likewise
//   N.claim   a file if a shim took the attempt, a folder if the agent sealed it; whoever makes it first wins
//   N.log     what Slurm and the shim print
//
// The first three exist before Slurm hears of the job and are opened anew for each read, since that is what
// NFS keeps coherent. Any call here may hang, so only an agent or a shim makes one.
namespace cgjob::slurm {

inline constexpr std::string_view log_suffix = ".log";

inline std::string folder_path(std::string_view spool, std::string_view token) {
    return fmt::format("{}/{}", spool, token);
}

// Another machine can see a file grow before its bytes are there, so readers go by the published size.
class OutputWriter {
public:
    explicit OutputWriter(sys::Fd file) : file_(std::move(file)) {}

    // After a failure the same frames can be given again.
    void append(std::string_view frames);
    void publish();

private:
    sys::Fd file_;
    std::uint64_t size_ = 0;
    std::uint64_t published_ = 0;
};

class Folder {
public:
    // Each throws unless the folder is this user's alone, and no link.
    explicit Folder(const std::string& path);
    static Folder make(const std::string& spool, const std::string& token);
    static void remove(const std::string& path);

    // For the agent. A spec that is there already stays as it is.
    void prepare(std::uint32_t index, const Launch& launch) const;
    void add_order(std::uint32_t index, const ToShim& order) const;
    // Whether it can never start now.
    [[nodiscard]] bool seal(std::uint32_t index) const;
    [[nodiscard]] News read_news(std::uint32_t index) const;
    // Fills in `output` and `output_size`.
    void read_output(std::uint32_t index, std::uint64_t offset, std::uint64_t most, Sighting& sighting) const;
    [[nodiscard]] std::string end_of_log(std::uint32_t index) const;
    void discard_output(std::uint32_t index) const;

    // For the shim. False if the attempt was taken or sealed before.
    [[nodiscard]] bool claim(std::uint32_t index) const;
    // From `offset` on, which it moves past them.
    std::vector<ToShim> read_spec(std::uint32_t index, off_t& offset) const;
    void add_news(std::uint32_t index, const News& news) const;
    [[nodiscard]] OutputWriter open_output(std::uint32_t index) const;

private:
    [[nodiscard]] sys::Fd open(const std::string& name, int flags) const;
    void append(const std::string& name, std::string_view message) const;

    std::string path_;
    sys::Fd directory_;
};

}  // namespace cgjob::slurm
