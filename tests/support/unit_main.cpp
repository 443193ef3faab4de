#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

#include "support/scale.hpp"

int main(int argc, char** argv) {
    // A fixed seed makes a failure repeat. RC_PARAMS from outside wins, to explore other seeds.
    const std::string parameters = "seed=1 max_success=" + std::to_string(cgjob::test::scaled(100));
    setenv("RC_PARAMS", parameters.c_str(), 0);
    ::testing::InitGoogleMock(&argc, argv);
    return RUN_ALL_TESTS();
}
