#pragma once

#include <cstdlib>
#include <string>

namespace cgjob::test {

// The size of a reliability proof: `size`, times what `tests/run --scale` asked for.
inline int scaled(int size) {
    const char* scale = std::getenv("CGJOB_TEST_SCALE");
    return scale != nullptr ? size * std::stoi(scale) : size;
}

}  // namespace cgjob::test
