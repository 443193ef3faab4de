#pragma once

#include <string>

#include "cgjob/daemon/methods.hpp"

namespace cgjob::daemon {

// The a{sv} of a submission: job options, and the keys that are about the request.
struct SubmitOptions {
    OptionTexts texts;
    std::string token;
    sys::Fd input;
    bool watch = false;
};

SubmitOptions read_submit_options(Call& call);

// What the same token was answered before. It stands even during a stop: the jobs are stored, and the caller
// must not think otherwise.
std::optional<store::Receipt> earlier_receipt(Call& call, const SubmitOptions& options);

}  // namespace cgjob::daemon
