#include "cgjob/core/notice_pacer.hpp"

#include <gtest/gtest.h>

namespace cgjob::notice_pacer_test {

TEST(NoticePacer, MakesAStatusWaitItsTurnButNotReadiness) {
    const MonoTime now(1000h);
    NoticePacer pacer({{1}, 1});
    pacer.hear("WATCHDOG=1");
    EXPECT_EQ(pacer.due(), std::nullopt);
    pacer.hear("STATUS=one");
    EXPECT_LE(pacer.due().value(), now);
    EXPECT_EQ(pacer.tell(now).status, "one");

    pacer.hear("STATUS=two");
    pacer.hear("STATUS=three");
    EXPECT_EQ(pacer.due(), now + NoticePacer::status_interval);
    pacer.hear("READY=1");
    EXPECT_LE(pacer.due().value(), now);
    EXPECT_EQ(pacer.tell(now).status, "three");
    pacer.hear("READY=1");
    EXPECT_EQ(pacer.due(), std::nullopt);
}

TEST(NoticePacer, CutsALongStatusBetweenCharacters) {
    NoticePacer pacer({{1}, 1});
    const std::string most(NoticePacer::longest_status - 1, 'x');
    pacer.hear("STATUS=" + most + "é");
    EXPECT_EQ(pacer.said().status, most);
}

}  // namespace cgjob::notice_pacer_test
