#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>

#include "system/support/files.hpp"
#include "system/support/json.hpp"
#include "system/support/process.hpp"

namespace cgjob::test {

// The judge of the reliability proofs. Each job has a number of the test's own, and appends "start"
// and "end" to a file of that name; its output and exit code follow from the number. The ledger's
// own notes are files too, so that it can be opened again after a power cut.
class Ledger {
public:
    enum class Interruptions { forbidden, allowed };

    explicit Ledger(fs::path folder);

    // Takes the next number. Safe to call from several threads, as is `acknowledge`.
    int next();
    // The job's argv. It stays alive for `seconds` between its two marks.
    Words job(int number, const std::string& seconds = "0") const;
    static int exit_code(int number) { return number % 7; }
    static std::string output(int number);

    void acknowledge(int number, Id id);
    std::map<int, Id> acknowledged() const;
    // The job's marks so far, a line each.
    std::string marks(int number) const;

    // Given the records of a runner that has nothing left to do: every acknowledged job is there
    // once, none started twice, and every result agrees with the marks.
    void expect_promises_kept(const Json& jobs, Interruptions interruptions) const;

private:
    fs::path file(const char* kind, int number) const;
    std::set<int> numbers(const std::string& kind) const;

    fs::path folder_;
    std::mutex mutex_;
    int last_ = 0;
};

}  // namespace cgjob::test
