// Preloaded into cgjobd, this makes the disk under store.db and its journal misbehave.
//
//   CGJOB_FAULT_COUNTDOWN=FILE     While FILE exists, each write or sync lowers the number in it. The
//                                  one that reaches 0 fails with EIO and removes FILE.
//   CGJOB_FAULT_SYNC_DELAY_USEC=N  Each sync takes this much longer.

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <string>

namespace {

bool belongs_to_store(int fd) {
    std::error_code ignored;
    const std::string name =
        std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(fd), ignored).filename();
    return name.starts_with("store.db") && !name.ends_with("-shm");
}

bool must_fail(int fd) {
    static const char* const countdown = std::getenv("CGJOB_FAULT_COUNTDOWN");
    if (countdown == nullptr || !belongs_to_store(fd)) return false;

    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    int left = 0;
    if (!(std::ifstream(countdown) >> left)) return false;
    if (left > 1) {
        std::ofstream(countdown) << left - 1;
        return false;
    }
    unlink(countdown);
    errno = EIO;
    return true;
}

void delay_sync(int fd) {
    static const char* const delay = std::getenv("CGJOB_FAULT_SYNC_DELAY_USEC");
    if (delay != nullptr && belongs_to_store(fd)) usleep(std::stoi(delay));
}

template <typename Function>
Function* original(const char* name) {
    return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// The C library's declarations name their parameters with reserved words.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

ssize_t pwrite64(int fd, const void* data, size_t size, off64_t offset) {
    static auto* const next = original<ssize_t(int, const void*, size_t, off64_t)>("pwrite64");
    return must_fail(fd) ? -1 : next(fd, data, size, offset);
}

ssize_t pwrite(int fd, const void* data, size_t size, off_t offset) {
    return pwrite64(fd, data, size, offset);
}

int fsync(int fd) {
    static auto* const next = original<int(int)>("fsync");
    delay_sync(fd);
    return must_fail(fd) ? -1 : next(fd);
}

int fdatasync(int fd) {
    static auto* const next = original<int(int)>("fdatasync");
    delay_sync(fd);
    return must_fail(fd) ? -1 : next(fd);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
