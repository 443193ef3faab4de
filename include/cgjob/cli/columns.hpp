#pragma once

#include <optional>
#include <span>
#include <vector>

#include "cgjob/cli/styled.hpp"

// The rules by which cells become aligned lines of a given width.
namespace cgjob::cli {

struct Column {
    const char* heading;
    bool numeric = false;
    // If not 0, its cells may be cut to this width.
    std::size_t least = 0;
    // If not 0, it is left out when all of its cells are faint, or for want of room, the highest first.
    int dispensable = 0;
};

// A cell for each column.
using Row = std::vector<Span>;

class Layout {
public:
    // With no bound on the room, every column is there and nothing is cut.
    Layout(std::span<const Column> columns, std::optional<std::size_t> room);

    // Makes room for these rows too. Returns whether that has moved a column.
    bool admit(std::span<const Row> rows);

    [[nodiscard]] Line headings() const;
    [[nodiscard]] Line line(const Row& row) const;

private:
    [[nodiscard]] std::vector<std::size_t> fitted_widths() const;

    std::span<const Column> columns_;
    std::optional<std::size_t> room_;
    std::vector<std::size_t> wanted_;
    std::vector<bool> telling_;        // some cell is not faint
    std::vector<std::size_t> widths_;  // 0 for one that is left out
};

}  // namespace cgjob::cli
