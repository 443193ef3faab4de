#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cgjob {

// The command of `map`. {} is the input, {.} the input without its extension, {/} its last path
// component, {/.} both, and {#} its number from 1. Doubled braces, as in {{}}, stand for themselves once.
// Without any placeholder the input is appended. What could make an input code is thrown as a Failure.
class CommandTemplate {
public:
    CommandTemplate(std::span<const std::string> words, bool shell);

    [[nodiscard]] std::vector<std::string> expand(std::string_view input, std::uint64_t number) const;

private:
    struct Placeholder;
    // Text, then a placeholder unless this is the end of a word.
    struct Piece {
        std::string text;
        const Placeholder* placeholder = nullptr;
    };
    using Word = std::vector<Piece>;

    static std::span<const Placeholder> placeholders();
    static Word parse(std::string_view text);
    void move_inputs_to_variables();

    std::vector<Word> words_;
    // Under a shell an input is only ever the value of one of these variables, so that no quoting in the
    // command can make it code.
    std::vector<const Placeholder*> variables_;
    std::vector<const Placeholder*> numbers_;
};

}  // namespace cgjob
