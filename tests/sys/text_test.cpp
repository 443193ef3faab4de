#include "cgjob/sys/text.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace cgjob::sys::text_test {

using namespace std::string_literals;

constexpr const char* ordinary = "naïve 日本語 🙂 $%'\"";

// Rich in the bytes that begin and continue characters, so that whole and broken ones both occur.
std::string any_bytes() {
    return *rc::gen::container<std::string>(
        rc::gen::oneOf(rc::gen::arbitrary<char>(), rc::gen::elementOf("\xc2\xe2\xef\xf0\x80\x9b\xae\xbf"s)));
}

TEST(Text, ThatIsOrdinaryPassesEveryFilterUnchanged) {
    EXPECT_EQ(valid_utf8(ordinary), ordinary);
    EXPECT_EQ(bus_text(ordinary), ordinary);
    EXPECT_EQ(printable(ordinary), ordinary);
    EXPECT_TRUE(is_bus_text(ordinary));
    EXPECT_TRUE(is_bus_text(""));
}

TEST(Text, GetsAReplacementCharacterForEachByteThatIsNotUtf8) {
    EXPECT_EQ(valid_utf8("caf\xe9 x"), "caf\uFFFD x");
    EXPECT_EQ(valid_utf8("cut \xe2\x82"), "cut \uFFFD\uFFFD");
    EXPECT_EQ(valid_utf8("overlong \xc0\xaf"), "overlong \uFFFD\uFFFD");
    EXPECT_EQ(valid_utf8("surrogate \xed\xa0\x80"), "surrogate \uFFFD\uFFFD\uFFFD");
    EXPECT_EQ(valid_utf8("too high \xf4\x90\x80\x80"), "too high \uFFFD\uFFFD\uFFFD\uFFFD");
}

TEST(Text, ForTheBusAlsoLosesNulAndNoncharacters) {
    for (const auto& character : {"\0"s, "\uFFFE"s, "\uFDD0"s, "\U0001FFFF"s}) {
        EXPECT_EQ(valid_utf8(character), character);
        EXPECT_FALSE(is_bus_text("a" + character));
        EXPECT_EQ(bus_text("a" + character + "z"), "a\uFFFDz");
    }
}

TEST(Text, ForATerminalShowsControlsAndDisguisesAsEscapes) {
    EXPECT_EQ(printable("a\nb\tc\rd"), R"(a\nb\tc\rd)");
    EXPECT_EQ(printable("\x1b[2J\x7f\0\xe9"s), R"(\x1b[2J\x7f\x00\xe9)");
    EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
    EXPECT_EQ(printable("\u2028"), R"(\xe2\x80\xa8)");
    EXPECT_EQ(printable("\u202e\u202c"), R"(\xe2\x80\xae\xe2\x80\xac)");
}

RC_GTEST_PROP(Text, OnceFilteredPassesTheSameFilter, ()) {
    const std::string bytes = any_bytes();
    RC_ASSERT(valid_utf8(valid_utf8(bytes)) == valid_utf8(bytes));
    RC_ASSERT(is_bus_text(bus_text(bytes)));
    RC_ASSERT(is_bus_text(bytes) == (bus_text(bytes) == bytes));
}

RC_GTEST_PROP(Text, ForATerminalNeverHoldsAControlCharacter, ()) {
    const std::string line = printable(any_bytes());
    RC_ASSERT(is_bus_text(line));
    unsigned char before = 0;
    for (const unsigned char byte : line) {
        RC_ASSERT(byte >= 0x20 && byte != 0x7f && (before != 0xc2 || byte >= 0xa0));
        before = byte;
    }
}

}  // namespace cgjob::sys::text_test
