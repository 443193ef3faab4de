#include "cgjob/cli/control.hpp"

#include "cgjob/cli/console.hpp"
#include "cgjob/cli/json.hpp"

namespace cgjob::cli {

int report_count(const Invocation& invocation, const char* done, std::uint64_t count) {
    if (invocation.json) {
        print(numbers_json({{done, count}}) + '\n');
    } else if (count == 0) {
        warn(fmt::format("no selected job could be {}", done));
    }
    return 0;
}

}  // namespace cgjob::cli
