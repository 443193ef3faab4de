#include <glib.h>
#include <unistd.h>

#include <csignal>

#include "cgjob/cli/verb.hpp"
#include "cgjob/sys/clock.hpp"
#include "cgjob/top/controls.hpp"

namespace cgjob::top {
namespace {

// Returns the exit status.
int watch_runner(sys::Instance instance) {
    sys::EventLoop loop;
    std::optional<int> status;
    const sys::SignalWatch interrupt(loop, SIGINT, [&] { status = 128 + SIGINT; });
    const sys::SignalWatch termination(loop, SIGTERM, [&] { status = 128 + SIGTERM; });

    Terminal terminal;
    Scene scene;
    scene.runner = sys::instance_name(instance);
    scene.reader = g_get_user_name();
    Feed feed(loop, instance, scene);
    Controls controls(scene, feed);

    const sys::SignalWatch resize(loop, SIGWINCH, [&] { terminal.refit(); });
    // The size may have changed while it was suspended.
    const sys::SignalWatch resumption(loop, SIGCONT, [&] { terminal.refit(); });
    const sys::IoWatch keyboard(loop, STDIN_FILENO, EPOLLIN, [&] {
        for (std::optional<Key> key; !status && (key = Terminal::read_key());) {
            if (key == Key::quit) status = 0;
            if (key == Key::redraw) terminal.refit();
            controls.press(*key);
        }
    });
    terminal.refit();
    while (!status) {
        feed.follow(room_for_jobs(scene, terminal.size()));
        terminal.draw(compose(scene, terminal.size(), sys::wall_now()));
        loop.run_turn();
    }
    return *status;
}

}  // namespace
}  // namespace cgjob::top

int main(int argc, char** argv) {
    using namespace cgjob;
    try {
        const auto instance = sys::parse_instance(argc == 2 ? argv[1] : "");
        if (!instance) fail(Errc::invalid_argument, "this program is started by: cgjob top");
        return top::watch_runner(*instance);
    } catch (const std::exception& error) {
        cli::warn(error.what());
        return cli::own_error_status;
    }
}
