#include "cgjob/cli/control.hpp"

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"

namespace cgjob::cli {

std::uint64_t move_jobs(Client& client, const char* method, const OptionTexts& selector) {
    try {
        return client.call(method, selector).read<std::uint64_t>();
    } catch (const Failure& failure) {
        if (failure.code() != Errc::wrong_state || !client.repeated()) throw;
        fail(Errc::wrong_state, "{}. The request was repeated after a restart, so the first may have done it",
             failure.what());
    }
}

int report_count(const Invocation& invocation, const char* done, std::uint64_t count) {
    if (invocation.json) {
        print(numbers_json({{done, count}}) + '\n');
    } else if (count == 0) {
        warn(fmt::format("no selected job could be {}", done));
    }
    return 0;
}

}  // namespace cgjob::cli
