#pragma once

#include <string>
#include <string_view>

#include "cgjob/core/error.hpp"

namespace cgjob {

// Follows a script's quotes, to write a variable so that it expands to one word where it stands.
class ShellContext {
public:
    void pass(std::string_view script);

    [[nodiscard]] bool in_arithmetic() const;
    [[nodiscard]] Expected<std::string> reference(std::string_view variable) const;

private:
    // Returns how many more characters it has taken.
    std::size_t pass_character(std::string_view rest);

    // The closing character of each construct that is open, with '+' for the ")" of arithmetic.
    std::string open_ = ")";
    char previous_ = ' ';
    bool after_here_document_ = false;
};

}  // namespace cgjob
