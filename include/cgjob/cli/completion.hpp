#pragma once

#include <string>
#include <vector>

// `cgjob __complete WORD... TYPED` tells the scripts in completion/ what may follow the words, in place of
// the begun word TYPED. The first line of its answer is one of:
//   words       each further line is a candidate for the whole word, a tab and a description
//   files
//   folders
//   command N   the words after the first N are a command of their own
namespace cgjob::cli {

int print_completions(std::vector<std::string> words);

}  // namespace cgjob::cli
