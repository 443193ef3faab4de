#include "system/support/fixture.hpp"

namespace cgjob::test {
namespace {

CGJOB_SUITE(Listing, Instance::system);

TEST_P(Listing, JsonHasEveryFieldAndNullForWhatIsUnknown) {
    start(1);
    const Json done = finished(submit("true", {"--name", "first"}));
    submit_running(kForever);
    const Json queued = show(submit("true"));

    for (const char* field :
         {"id",           "name",       "queue",        "batch",     "user",        "state",
          "reason",       "result",     "detail",       "exit_code", "signal",      "attempt",
          "argv",         "cwd",        "cgroup",       "pid",       "resources",   "status_text",
          "submitted_at", "started_at", "signalled_at", "exited_at", "finished_at", "escalated",
          "leftovers",    "cpu_usec",   "memory_peak"}) {
        EXPECT_TRUE(done.contains(field) && queued.contains(field)) << field;
    }
    EXPECT_TRUE(has(done, {{"id", 1},
                           {"name", "first"},
                           {"queue", "default"},
                           {"batch", nullptr},
                           {"attempt", 1},
                           {"reason", nullptr},
                           {"cwd", work_folder().string()},
                           {"signalled_at", nullptr}}));
    EXPECT_TRUE(has(queued, {{"state", "queued"},
                             {"reason", "slots"},
                             {"result", nullptr},
                             {"pid", nullptr},
                             {"cgroup", nullptr},
                             {"started_at", nullptr},
                             {"cpu_usec", nullptr}}));
    EXPECT_THAT(done.at("finished_at").get<std::string>(), MatchesRegex("[0-9-]{10}T[0-9:]{8}\\.[0-9]{6}Z"));
    EXPECT_GE(seconds_between(done, "submitted_at", "started_at"), 0);
    EXPECT_GE(seconds_between(done, "started_at", "exited_at"), 0);
    EXPECT_GE(seconds_between(done, "exited_at", "finished_at"), 0);
    EXPECT_EQ(Json::parse(must({"list", "--json"})).at(0), done);
}

TEST_P(Listing, ShowTellsAPersonWhatHappened) {
    start();
    finished(submit("exit 42", {"--name", "nightly"}));
    EXPECT_THAT(must({"show", "last"}),
                AllOf(HasSubstr("nightly"), HasSubstr("failure"), HasSubstr("exit 42")));
}

TEST_P(Listing, BareCgjobFitsOneScreenHoweverLongTheQueue) {
    start(1);
    finished(submit("exit 1", {"--name", "recent"}));
    submit_running(kForever, {"--name", "active"});
    must({"map", "--detach", "--", "echo"}, numbered_lines(5000));

    const std::string screen = must({});
    EXPECT_LE(lines_of(screen).size(), 24) << screen;
    EXPECT_THAT(screen, AllOf(HasSubstr("recent"), HasSubstr("active"), ContainsRegex("5,?000 queued")));
    EXPECT_GE(lines_of(must({"list", "--all"})).size(), 5002);
    EXPECT_EQ(all_jobs().size(), 5002);
}

TEST_P(Listing, SelectorsNarrowEachOther) {
    start(4, "[queues.other]\nslots = 1");
    submit("true", {"--name", "a"});
    submit("false", {"--name", "a"});
    submit("false", {"--name", "a", "--queue", "other"});
    must({"map", "--", "true"}, "x\ny\n");
    await_all_finished();
    submit_running(kForever, {"--name", "a"});

    const auto ids = [&](const Words& selectors) {
        return column(all_jobs(selectors), "id").get<std::vector<Id>>();
    };
    EXPECT_THAT(ids({"--name", "a"}), ElementsAre(1, 2, 3, 6));
    EXPECT_THAT(ids({"--name", "a", "--result", "failure"}), ElementsAre(2, 3));
    EXPECT_THAT(ids({"--result", "failure", "--queue", "other"}), ElementsAre(3));
    EXPECT_THAT(ids({"--state", "running"}), ElementsAre(6));
    EXPECT_THAT(ids({"--batch", show(4).at("batch").dump()}), ElementsAre(4, 5));
}

TEST_P(Listing, CancelTakesRangesAndSelectors) {
    start(1);
    for (const char* name : {"a", "a", "b", "a", "b"}) submit(kForever, {"--name", name});
    must({"cancel", "2-4", "--name", "a"});
    must({"cancel", "last"});
    EXPECT_EQ(column(all_jobs({"--result", "cancelled"}), "id"), Json({2, 4, 5}));
}

CGJOB_SUITE(EventsCommand, Instance::system);

Json parse_event_lines(const std::string& text) {
    Json events = Json::array();
    for (const auto& line : lines_of(text)) events.push_back(Json::parse(line));
    return events;
}

TEST_P(EventsCommand, TellsAJobsLifeInNumberedSteps) {
    start();
    must({"cancel", str(submit_running(kForever))});
    must({"clean", "1"});

    const Json events = parse_event_lines(must({"events", "--since", "0", "--no-follow", "--json"}));
    ASSERT_EQ(column(events, "kind"), Json({"submitted", "started", "stopping", "finished", "removed"}));
    EXPECT_EQ(column(events, "number"), Json({1, 2, 3, 4, 5}));
    EXPECT_TRUE(
        has(events.at(3), {{"id", 1}, {"attempt", 1}, {"state", "finished"}, {"result", "cancelled"}}));
    EXPECT_EQ(column(parse_event_lines(must({"events", "--since", "3", "--no-follow", "--json"})), "number"),
              Json({4, 5}));
}

TEST_P(EventsCommand, MissesNoneAcrossACrash) {
    start();
    const Process follower = cgjob_in_background({"events", "--since", "0", "--json"});
    submit_running(kUntilGo);
    await("the first events", [&] { return lines_of(follower.out()).size() == 2; });
    crash_daemon();
    go();
    finished(1);
    finished(submit("true"));

    await("the other events", [&] { return lines_of(follower.out()).size() >= 6; });
    EXPECT_EQ(column(parse_event_lines(follower.out()), "number"), Json({1, 2, 3, 4, 5, 6}));
}

}  // namespace
}  // namespace cgjob::test
