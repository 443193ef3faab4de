#pragma once

#include <cstdlib>

namespace cgjob::test {

// Under `tests/run --sanitize`. ASan reserves terabytes of addresses, so a test that caps a program's
// address space has ASan cap its resident memory instead.
inline bool sanitized() {
    return std::getenv("CGJOB_TEST_SANITIZED") != nullptr;
}

}  // namespace cgjob::test
