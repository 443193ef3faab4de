#include "cgjob/slurm/spool.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <span>

#include "cgjob/core/output_format.hpp"
#include "cgjob/sys/files.hpp"
#include "cgjob/wire/channel.hpp"

namespace cgjob::slurm {
namespace {

constexpr std::size_t longest_news = 256 << 10;
constexpr off_t end_of_log_size = 2000;

using OutputHeader = std::array<char, 8>;

std::string file_name(std::uint32_t index, std::string_view suffix) {
    return fmt::format("{}{}", index, suffix);
}

struct stat status_of(const sys::Fd& file) {
    struct stat status {};
    sys::check(fstat(file.get(), &status), "examine a file in the spool");
    return status;
}

}  // namespace

void OutputWriter::append(std::string_view frames) {
    sys::check(lseek(file_.get(), static_cast<off_t>(sizeof(OutputHeader) + size_), SEEK_SET),
               "write output");
    sys::write_all(file_.get(), frames);
    size_ += frames.size();
}

void OutputWriter::publish() {
    if (published_ == size_) return;
    OutputHeader header{};
    write_little_endian(header.data(), header.size(), size_);
    sys::check(fdatasync(file_.get()), "sync output");
    sys::check(pwrite(file_.get(), header.data(), header.size(), 0), "write output");
    sys::check(fdatasync(file_.get()), "sync output");
    published_ = size_;
}

Folder::Folder(const std::string& path)
    : path_(path), directory_(sys::open(AT_FDCWD, path, O_DIRECTORY | O_NOFOLLOW)) {
    const struct stat status = status_of(directory_);
    if (status.st_uid != geteuid() || (status.st_mode & 077) != 0) {
        fail(Errc::access_denied,
             "{} is not its owner's alone; the spool must keep owners and modes, and does not for root where "
             "it is exported with root_squash",
             path);
    }
}

Folder Folder::make(const std::string& spool, const std::string& token) {
    struct stat status {};
    sys::check(stat(spool.c_str(), &status), "use the spool {}", spool);
    if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0 && (status.st_mode & S_ISVTX) == 0) {
        fail(Errc::access_denied,
             "others could replace a job's files in the spool {}; `chmod +t` prevents that", spool);
    }
    const std::string path = folder_path(spool, token);
    if (mkdir(path.c_str(), 0700) == 0) {
        if (const sys::Fd above = sys::try_open(AT_FDCWD, spool, O_DIRECTORY)) fsync(above.get());
    } else if (errno != EEXIST) {
        sys::check(-1, "make a folder in the spool {}", spool);
    }
    return Folder(path);
}

void Folder::remove(const std::string& path) {
    // It does not follow links.
    std::error_code error;
    std::filesystem::remove_all(path, error);
    if (error) throw sys::SystemFailure(error.value(), "remove " + path);
}

sys::Fd Folder::open(const std::string& name, int flags) const {
    sys::Fd file = sys::try_open(directory_.get(), name, flags | O_NOFOLLOW);
    sys::check(file.get(), "open {}/{}", path_, name);
    return file;
}

void Folder::append(const std::string& name, std::string_view message) const {
    const sys::Fd file = open(name, O_WRONLY | O_APPEND);
    const off_t whole = status_of(file).st_size;
    try {
        sys::write_all(file.get(), wire::framed(message));
        sys::check(fdatasync(file.get()), "sync {}/{}", path_, name);
    } catch (const sys::SystemFailure&) {
        // Half a message would hide all that come after it.
        sys::check(ftruncate(file.get(), whole), "mend {}/{}", path_, name);
        throw;
    }
}

void Folder::prepare(std::uint32_t index, const Launch& launch) const {
    const std::string spec = file_name(index, ".spec");
    if (faccessat(directory_.get(), spec.c_str(), F_OK, 0) == 0) return;
    for (const char* suffix : {".news", ".output"})
        static_cast<void>(open(file_name(index, suffix), O_WRONLY | O_CREAT));
    sys::replace_file(directory_.get(), spec, wire::framed(encode(ToShim(launch))));
}

void Folder::add_order(std::uint32_t index, const ToShim& order) const {
    append(file_name(index, ".spec"), encode(order));
}

bool Folder::seal(std::uint32_t index) const {
    const std::string name = file_name(index, ".claim");
    if (mkdirat(directory_.get(), name.c_str(), 0700) < 0 && errno != EEXIST)
        sys::check(-1, "make {}/{}", path_, name);
    if (!S_ISDIR(status_of(open(name, O_RDONLY)).st_mode)) return false;
    sys::check(fsync(directory_.get()), "sync {}", path_);
    return true;
}

bool Folder::claim(std::uint32_t index) const {
    const std::string name = file_name(index, ".claim");
    const sys::Fd file = sys::try_open(directory_.get(), name, O_WRONLY | O_CREAT | O_EXCL);
    if (!file && errno == EEXIST) return false;
    sys::check(file.get(), "make {}/{}", path_, name);
    sys::check(fsync(directory_.get()), "sync {}", path_);
    return true;
}

std::vector<ToShim> Folder::read_spec(std::uint32_t index, off_t& offset) const {
    const sys::Fd file = open(file_name(index, ".spec"), O_RDONLY);
    sys::check(lseek(file.get(), offset, SEEK_SET), "read the job's spec");
    const std::string bytes = sys::read_all(file.get());
    std::string_view rest = bytes;
    std::vector<ToShim> messages;
    while (const auto framed = wire::take_framed(rest)) {
        if (auto message = decode_to_shim(*framed)) messages.push_back(std::move(*message));
    }
    offset += static_cast<off_t>(bytes.size() - rest.size());
    return messages;
}

void Folder::add_news(std::uint32_t index, const News& news) const {
    append(file_name(index, ".news"), encode(news));
}

News Folder::read_news(std::uint32_t index) const {
    const std::string bytes = sys::read_all(open(file_name(index, ".news"), O_RDONLY).get(), longest_news);
    News news;
    // A node that lost power may have left a torn end.
    try {
        for (std::string_view rest = bytes; const auto framed = wire::take_framed(rest);)
            news = decode_news(*framed);
    } catch (const Failure&) {
    }
    return news;
}

OutputWriter Folder::open_output(std::uint32_t index) const {
    return OutputWriter(open(file_name(index, ".output"), O_WRONLY));
}

void Folder::read_output(std::uint32_t index, std::uint64_t offset, std::uint64_t most,
                         Sighting& sighting) const {
    const sys::Fd file = open(file_name(index, ".output"), O_RDONLY);
    const auto read_at = [&](std::span<char> buffer, std::uint64_t at) {
        return sys::check(pread(file.get(), buffer.data(), buffer.size(), static_cast<off_t>(at)),
                          "read output in {}", path_);
    };
    OutputHeader header{};
    read_at(header, 0);
    const std::uint64_t size = read_little_endian(header.data(), header.size());
    const std::uint64_t there =
        std::max<std::uint64_t>(status_of(file).st_size, header.size()) - header.size();
    sighting.output_size = size;
    if (there < size) fail(Errc::failed, "the output in {} is cut short", path_);
    sighting.output.resize(std::min(most, size - std::min(offset, size)));
    sighting.output.resize(read_at(sighting.output, header.size() + offset));
}

void Folder::discard_output(std::uint32_t index) const {
    static_cast<void>(open(file_name(index, ".output"), O_WRONLY | O_TRUNC));
}

std::string Folder::end_of_log(std::uint32_t index) const {
    const sys::Fd file = sys::try_open(directory_.get(), file_name(index, log_suffix), O_RDONLY | O_NOFOLLOW);
    if (!file) return "";
    lseek(file.get(), std::max<off_t>(0, status_of(file).st_size - end_of_log_size), SEEK_SET);
    return sys::read_all(file.get(), end_of_log_size).substr(0, end_of_log_size);
}

}  // namespace cgjob::slurm
