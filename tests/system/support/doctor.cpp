#include "system/support/doctor.hpp"

namespace cgjob::test {
namespace {

const fs::path kSudoRules = "/etc/sudoers.d/doctor";

// JSON's escapes that a cure can have are among those of printf.
constexpr const char* kMendingScript = R"sh(
eval "$1" >&2 || exit 99
report=$(cgjob doctor --json); echo "$?"; echo "$report"
cure=$(grep -oP '"check":"'"$2"'".*?"cure":"?\K(\\.|[^"\\])*' <<<"$report")
cure=$(printf %b "${cure//'\"'/\"}")
eval "$cure" >&2 || exit 98
cgjob doctor --json
)sh";

}  // namespace

DoctorTest::DoctorTest() {
    write_file(kSudoRules, "Defaults !fqdn\nalice,carol ALL=(ALL) NOPASSWD: ALL\n");
}

DoctorTest::~DoctorTest() {
    fs::remove(kSudoRules);
}

Json DoctorTest::findings_in(const std::string& report) {
    Json findings;
    for (const Json& finding : Json::parse(report))
        findings[finding.at("check").get<std::string>()] = finding;
    return findings;
}

::testing::AssertionResult DoctorTest::mends(Command as, const std::string& harm, const std::string& check,
                                             const std::string& verdict) {
    as.argv = as.argv + Words{"bash", "-c", kMendingScript, "bash", harm, check};
    const Outcome outcome = run(as, 2 * patience());
    const Words lines = lines_of(outcome.out);
    if (outcome.status != 0 || lines.size() != 3) return ::testing::AssertionFailure() << outcome;
    const Json after = findings_in(lines[2]);
    const bool found = findings_in(lines[1]).at(check).at("verdict") == verdict &&
                       lines[0] == (verdict == "fault" ? "1" : "0");
    const bool mended = after.at(check).at("verdict") == "ok" && after.at("trial job").at("verdict") == "ok";
    return ::testing::AssertionResult(found && mended) << outcome;
}

}  // namespace cgjob::test
