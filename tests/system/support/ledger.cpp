#include "system/support/ledger.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

namespace cgjob::test {
namespace {

constexpr const char* kLedgerScript =
    R"(echo start >>"$2"; seq "$3"; [ "$5" = 0 ] || sleep "$5"; echo end >>"$2"; exit "$4")";
constexpr std::size_t kNumberArgument = 4;

// Every fifth job prints too much for its output to be kept in the store.
int output_lines(int number) {
    return number % 5 == 0 ? 6000 + number : number % 50;
}

}  // namespace

Ledger::Ledger(fs::path folder) : folder_(std::move(folder)) {
    fs::create_directories(folder_);
    fs::permissions(folder_, fs::perms::all);
    const auto taken = numbers("taken");
    if (!taken.empty()) last_ = *taken.rbegin();
}

fs::path Ledger::file(const char* kind, int number) const {
    return folder_ / fmt::format("{}.{}", number, kind);
}

std::set<int> Ledger::numbers(const std::string& kind) const {
    std::set<int> found;
    for (const auto& entry : fs::directory_iterator(folder_)) {
        if (entry.path().extension() == "." + kind) found.insert(std::stoi(entry.path().stem()));
    }
    return found;
}

int Ledger::next() {
    const std::lock_guard lock(mutex_);
    write_file(file("taken", ++last_), "");
    return last_;
}

Words Ledger::job(int number, const std::string& seconds) const {
    return {"sh",
            "-c",
            kLedgerScript,
            "job",
            std::to_string(number),
            file("marks", number),
            std::to_string(output_lines(number)),
            std::to_string(exit_code(number)),
            seconds};
}

std::string Ledger::output(int number) {
    return numbered_lines(output_lines(number));
}

void Ledger::acknowledge(int number, Id id) {
    write_file(file("id", number), std::to_string(id));
}

std::map<int, Id> Ledger::acknowledged() const {
    std::map<int, Id> ids;
    for (const int number : numbers("id")) {
        // A power cut can come between the making of the note and its content.
        const std::string id = read_file(file("id", number));
        if (!id.empty()) ids[number] = std::stoull(id);
    }
    return ids;
}

std::string Ledger::marks(int number) const {
    return read_file(file("marks", number));
}

void Ledger::expect_promises_kept(const Json& jobs, Interruptions interruptions) const {
    std::map<int, Id> stored;
    for (const Json& job : jobs) {
        const int number = std::stoi(job.at("argv").at(kNumberArgument).get<std::string>());
        EXPECT_TRUE(stored.emplace(number, job.at("id").get<Id>()).second) << "stored twice: " << job;
        if (interruptions == Interruptions::allowed && job.at("result") == "interrupted") {
            EXPECT_THAT(marks(number), ::testing::AnyOf("", "start\n", "start\nend\n")) << job;
            continue;
        }
        EXPECT_EQ(marks(number), "start\nend\n") << job;
        const int code = exit_code(number);
        EXPECT_TRUE(has(job, {{"result", code == 0 ? "success" : "failure"}, {"exit_code", code}}));
    }
    for (const auto& [number, id] : acknowledged()) {
        EXPECT_TRUE(stored.contains(number) && stored.at(number) == id) << "job " << id << " was lost";
    }
    for (const int number : numbers("marks")) {
        EXPECT_TRUE(stored.contains(number)) << "number " << number << " ran, but has no record";
    }
}

}  // namespace cgjob::test
