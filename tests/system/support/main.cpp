#include <gmock/gmock.h>

#include <filesystem>
#include <iostream>

int main(int argc, char** argv) {
    ::testing::InitGoogleMock(&argc, argv);
    if (!GTEST_FLAG_GET(list_tests) && !std::filesystem::exists("/etc/testbed")) {
        std::cerr << "These tests erase cgjob's state and kill its processes, so they run only in the "
                     "testbed. Use tests/run.\n";
        return 2;
    }
    return RUN_ALL_TESTS();
}
