#pragma once

#include <gmock/gmock.h>

#include <optional>
#include <string>

#include "cgjob/core/error.hpp"

namespace cgjob::test {

template <class T>
std::optional<Error> error_of(const Expected<T>& outcome) {
    return outcome ? std::nullopt : std::optional(outcome.error());
}

template <class Work>
std::optional<Error> thrown_by(Work work) {
    try {
        work();
        return std::nullopt;
    } catch (const Failure& failure) {
        return failure.error();
    }
}

inline ::testing::AssertionResult is_error(const std::optional<Error>& error, Errc code,
                                           const std::string& words = "") {
    if (!error) return ::testing::AssertionFailure() << "there was no error";
    if (error->code == code && error->message.find(words) != std::string::npos) {
        return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure()
           << "error " << static_cast<int>(error->code) << ": " << error->message;
}

template <class T>
::testing::AssertionResult is_error(const Expected<T>& outcome, Errc code, const std::string& words = "") {
    return is_error(error_of(outcome), code, words);
}

}  // namespace cgjob::test
