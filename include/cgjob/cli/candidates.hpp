#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cgjob/cli/verb.hpp"

// The words that a shell may offer for a value.
namespace cgjob::cli {

struct Candidate {
    std::string word;
    std::string description;
};

using Candidates = std::vector<Candidate>;

// For what the help calls `placeholder`, such as "ID", "QUEUE" or "fail|kill|wait". Ids and names are asked
// of the runner, which is neither started nor waited for.
Candidates candidates_for(std::string_view placeholder, const Verb& verb, sys::Instance instance);

}  // namespace cgjob::cli
