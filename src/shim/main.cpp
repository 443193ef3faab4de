#include <sys/prctl.h>
#include <sys/stat.h>

#include <csignal>

#include "cgjob/core/spelling.hpp"
#include "cgjob/shim/shim.hpp"
#include "cgjob/sys/log.hpp"
#include "cgjob/sys/process.hpp"

// It exits as `cgjob wait` would, so that Slurm's own records are true too.
int main(int argc, char** argv) {
    using namespace cgjob;
    try {
        if (argc != 3) fail(Errc::invalid_argument, "Slurm starts this program, as: cgjob-shim FOLDER INDEX");
        sys::reset_signals();
        for (const int number : {SIGPIPE, SIGXFSZ, SIGTERM, SIGCONT, SIGURG}) sys::block_signal(number);
        sys::occupy_standard_fds();
        umask(077);
        sys::check(prctl(PR_SET_CHILD_SUBREAPER, 1), "become a subreaper");
        const slurm::Folder folder(argv[1]);
        const auto index = static_cast<std::uint32_t>(must(parse_integer(argv[2], 0, UINT32_MAX)));
        if (!folder.claim(index)) fail(Errc::wrong_state, "this attempt was started or cancelled before");
        const Ending ending = shim::Shim(folder, index).run();
        return exit_status(judge(ending).result, ending.exit_code, ending.signal);
    } catch (const std::exception& error) {
        sys::log(LOG_ERR, "{}", error.what());
        return 125;
    }
}
