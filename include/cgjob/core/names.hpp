#pragma once

#include <fmt/format.h>

#include <cstddef>
#include <string_view>

#include "cgjob/core/error.hpp"

namespace cgjob {

// Specialised with `all`, the public names of an enum's values in their order.
template <class Enum>
struct Names;

template <class Enum>
concept Named = requires {
    Names<Enum>::all;
};

template <Named Enum>
constexpr std::string_view name_of(Enum value) {
    return Names<Enum>::all.at(static_cast<std::size_t>(value));
}

template <Named Enum>
Expected<Enum> parse_name(std::string_view text) {
    const auto& all = Names<Enum>::all;
    for (std::size_t index = 0; index < all.size(); ++index) {
        if (all[index] == text) return static_cast<Enum>(index);
    }
    return invalid("\"{:.80}\" is not one of: {}", text, fmt::join(all, ", "));
}

}  // namespace cgjob
