#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

// Lists of C strings as one block, each ended by a NUL, as in /proc/PID/cmdline.
namespace cgjob {

inline std::string pack(std::span<const std::string> words) {
    std::string block;
    for (const auto& word : words) block.append(word).push_back('\0');
    return block;
}

// The last NUL may be missing.
template <class Visit>
void for_each_packed(std::string_view block, Visit visit) {
    while (!block.empty()) {
        const auto word = block.substr(0, block.find('\0'));
        visit(word);
        block.remove_prefix(std::min(block.size(), word.size() + 1));
    }
}

inline std::vector<std::string> unpack(std::string_view block) {
    std::vector<std::string> words;
    for_each_packed(block, [&](std::string_view word) { words.emplace_back(word); });
    return words;
}

}  // namespace cgjob
