#include "system/support/scheduling.hpp"

namespace cgjob::test {

std::string SchedulingTest::waits(Id id, const std::string& reason) const {
    Json job;
    const bool settled = eventually([&] {
        job = show(id);
        return job.at("reason") == reason || job.at("state") == "finished";
    });
    if (!settled || job.at("state") != "queued")
        throw std::runtime_error(fmt::format("job {} does not wait for {}: {}", id, reason, job.dump()));
    return job.at("waiting_for");
}

Json SchedulingTest::queue(const std::string& name) const {
    for (const Json& each : Json::parse(must({"queue", "list", "--json"}))) {
        if (each.at("name") == name) return each;
    }
    throw std::runtime_error("there is no queue " + name);
}

}  // namespace cgjob::test
