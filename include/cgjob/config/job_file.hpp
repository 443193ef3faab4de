#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cgjob/core/option_table.hpp"

namespace cgjob::config {

// A [jobs.NAME] table over the file's [defaults]. Its paths are absolute, and it refers to another job of
// the file as "name:NAME".
struct NamedJob {
    std::string name;
    std::uint32_t line = 0;
    std::vector<std::string> argv;
    OptionTexts options;

    // The words of its after-ok and after-end.
    [[nodiscard]] std::vector<std::string_view> references() const;
};

struct JobFile {
    std::string path;
    std::vector<NamedJob> jobs;  // in the file's order, at least one, and without a cycle
    OptionTexts batch_options;   // those that are about the jobs together

    // Puts "file:line: " before an error that begins with the name of one of its jobs.
    [[nodiscard]] Error locate(Error error) const;
};

// The NAME of "name:NAME".
std::optional<std::string_view> referenced_name(std::string_view reference);

// `folder` is absolute. An error begins with "file:line: ".
Expected<JobFile> parse_job_file(std::string_view text, const std::string& file, const std::string& folder);

}  // namespace cgjob::config
